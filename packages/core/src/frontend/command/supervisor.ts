import type { CommandExit, Containment, DriverCommand } from "../../contract/command.js";
import type { Clock, Timer } from "../../contract/runtime.js";
import { phrase, plainError } from "../../errors/phrase.js";
import { toError } from "../../errors/shell-error.js";
import { type Reason, timedOut } from "../../models/reason.js";
import type { Settings } from "../../models/settings.js";
import { after, EXPIRED, within } from "../../time/deadline.js";
import { GracePeriod } from "../../time/grace-period.js";
import { Latch } from "../../time/latch.js";
import { contain } from "../containment.js";

/** The exit of a command whose status never came. */
export const NO_EXIT: CommandExit = { status: { code: null } };

/** How a command that reached execution ended, and what that took. */
export interface Supervision {
  readonly exit: CommandExit;
  readonly softStop: boolean;
  readonly forced: boolean;
  /** What was found, if processes had to be ended. */
  readonly containment: Containment | undefined;
  /** What a driver threw in breach of its contract. */
  readonly driverError: Error | undefined;
}

/** What a supervisor reads of its command. */
export interface Supervised {
  readonly clock: Clock;
  readonly settings: Settings;
  readonly capture: { readonly paused: boolean };
}

/** Hears from a supervisor before the command has ended. */
export interface SupervisorListener {
  /** A deadline has passed. */
  terminate(reason: Reason): unknown;
  /** Force is about to be used. Returns whether the shell should come back, and so is waited for. */
  forcing(): boolean;
}

/** Sees a command through execution: its deadlines, then asking it to stop, then force. */
export class Supervisor {
  readonly #command: Supervised;
  readonly #driverCommand: DriverCommand;
  readonly #listener: SupervisorListener;
  readonly #exited: Latch = new Latch();
  #exit: CommandExit = NO_EXIT;
  #softStop: boolean = false;
  #forced: boolean = false;
  #driverError: Error | undefined;
  #settle!: (supervision: Supervision) => void;
  /** The execution deadline, and after a stop the grace period. */
  #deadline: Timer | undefined;
  #silence: Timer | undefined;

  /**
   * Runs nothing yet.
   *
   * @param command - The command.
   * @param driverCommand - The driver's side of it, prepared.
   * @param listener - Its state machine.
   */
  constructor(command: Supervised, driverCommand: DriverCommand, listener: SupervisorListener) {
    this.#command = command;
    this.#driverCommand = driverCommand;
    this.#listener = listener;
  }

  /** The driver's word on how the command ended, once it has come. */
  get exit(): CommandExit | undefined {
    return this.#exited.isOpen ? this.#exit : undefined;
  }

  /**
   * Executes the command.
   *
   * @returns How it ended, once it has ended or been forced. It never rejects.
   */
  run(): Promise<Supervision> {
    const { clock, settings } = this.#command;
    this.#deadline = after(clock, settings.timeout, () =>
      this.#listener.terminate(timedOut(`timed out after ${settings.timeout} ms`)),
    );
    this.heard();
    return new Promise((resolve) => {
      this.#settle = resolve;
      try {
        this.#driverCommand.execute().then(
          (exit) => this.#ended(exit),
          (thrown) => this.#failed(thrown),
        );
      } catch (thrown) {
        this.#failed(thrown);
      }
    });
  }

  /** Restarts the deadline on silence, if there is one. */
  heard(): void {
    const { clock, settings, capture } = this.#command;
    if (settings.idleTimeout === undefined || this.#exited.isOpen) return;
    this.#silence?.cancel();
    this.#silence = after(clock, settings.idleTimeout, () => {
      // Output that is being held back is not silence.
      if (capture.paused) this.heard();
      else this.#listener.terminate(timedOut(`wrote nothing for ${settings.idleTimeout} ms`));
    });
  }

  /**
   * Asks the command to end, and forces it after a grace period that starts once it has been asked.
   *
   * @param graceMs - The grace period.
   * @returns When the period has started, or is not needed.
   */
  async stop(graceMs: number): Promise<void> {
    const { clock, settings } = this.#command;
    this.#softStop = true;
    this.#cancelTimers();
    try {
      const asking = this.#driverCommand.softStop(graceMs);
      if (asking)
        await within(
          clock,
          settings.timeouts.forceStop,
          Promise.race([asking, this.#exited.opened]),
        );
    } catch (thrown) {
      this.#failed(thrown);
    }
    if (!this.#exited.isOpen && !this.#forced)
      this.#deadline = new GracePeriod(clock, graceMs, () => void this.force());
  }

  /**
   * Kills the command, once. Its exit is then waited for only where the shell should come back.
   *
   * @returns When that is done or has run out of time.
   */
  async force(): Promise<void> {
    if (this.#forced || this.#exited.isOpen) return;
    const { clock, settings } = this.#command;
    const limitMs = settings.timeouts.forceStop;
    this.#forced = true;
    this.#cancelTimers();
    const shellReturns = this.#listener.forcing();
    const containment = await contain(clock, limitMs, () => this.#driverCommand.forceStop());
    if (shellReturns && (await within(clock, limitMs, this.#exited.opened)) === EXPIRED) {
      const message = phrase`the shell was not back ${limitMs} ms after a guarded command was killed`;
      this.#exit = { ...NO_EXIT, sessionLost: plainError(message) };
    }
    this.#report(true, containment);
  }

  /**
   * Takes the driver's word that the command has ended.
   *
   * @param exit - How.
   */
  #ended(exit: CommandExit): void {
    this.#exit = exit;
    this.#exited.open();
    if (this.#forced) return;
    this.#cancelTimers();
    this.#report(exit.forced === true, exit.containment);
  }

  /**
   * Gives up on a driver that broke its contract.
   *
   * @param thrown - Its error.
   */
  #failed(thrown: unknown): void {
    this.#driverError = toError(thrown);
    this.#ended({ ...NO_EXIT, sessionLost: this.#driverError });
  }

  /**
   * Resolves `run`.
   *
   * @param forced - Whether anything was killed.
   * @param containment - What was found afterwards.
   */
  #report(forced: boolean, containment: Containment | undefined): void {
    const [exit, softStop, driverError] = [this.#exit, this.#softStop, this.#driverError];
    this.#settle({ exit, softStop, forced, containment, driverError });
  }

  /** Ends both deadlines. */
  #cancelTimers(): void {
    this.#deadline?.cancel();
    this.#silence?.cancel();
  }
}
