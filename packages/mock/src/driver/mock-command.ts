import {
  CapabilityError,
  CommandStartupError,
  SessionBrokenError,
  type SignalName,
  type TerminalSize,
} from "@shell-next/core";
import type {
  CommandExit,
  CommandObserver,
  CommandRequest,
  Containment,
  DriverCommand,
} from "@shell-next/core/driver";
import type { Timer } from "@shell-next/core/internal";
import { phrase } from "@shell-next/core/internal";
import type { CommandQuery } from "../matching/query.js";
import { Bindings } from "../placeholders/bindings.js";
import { type Coroutine, startCoroutine } from "../playback/coroutine.js";
import { playLateOutput, replayLateOutput } from "../playback/late-output.js";
import { type ShellExit, StepPlayer, toCrlf } from "../playback/step-player.js";
import { hintsOf } from "../recording/hints.js";
import type { ChosenBehavior } from "../scenario/scenario-state.js";
import { authenticate } from "./authentication.js";
import type { MockShell } from "./mock-shell.js";
import { exitCodeOnSignal, INTERRUPTED } from "./signals.js";

/** The bytes that a terminal turns into an interrupt and into EOF: Ctrl-C and Ctrl-D. */
const KEYS = { interrupt: 3, eof: 4 } as const;

/** One command, played from its expectation. */
export class MockCommand implements DriverCommand {
  readonly #shell: MockShell;
  readonly #request: CommandRequest;
  readonly #observer: CommandObserver;
  readonly #player: StepPlayer;
  readonly #query: CommandQuery;
  #behavior: ChosenBehavior = {};
  #coroutine: Timer | undefined;
  #resolve: ((exit: CommandExit) => void) | undefined;
  #stopping = false;
  #detached = false;

  /**
   * Copies the session's state. The expectation is chosen in `prepare`.
   *
   * @param shell - The session.
   * @param request - The command.
   * @param observer - Where it reports.
   */
  constructor(shell: MockShell, request: CommandRequest, observer: CommandObserver) {
    this.#shell = shell;
    this.#request = request;
    this.#observer = observer;
    const bindings = new Bindings(shell.session.bindings);
    this.#player = new StepPlayer(shell, request, observer, bindings);
    this.#query = {
      context: this.#player.context,
      session: shell.session,
      bindings,
      hints: hintsOf(request),
    };
  }

  /**
   * Uses up the command's expectation.
   *
   * @throws {CommandStartupError} When its folder is missing, or the scenario says it cannot start.
   * @throws {MockExpectationError} When it has no expectation, or a predicate throws.
   */
  prepare(): void {
    const { cwd, terminal } = this.#request;
    if (cwd !== undefined) this.#shell.enter(this.#player.state, cwd, CommandStartupError);
    try {
      this.#behavior = this.#shell.scenario.behaviorFor(this.#query);
    } catch (thrown) {
      throw this.#shell.scenario.reportThrown(thrown);
    }
    const { startupFailure, rawTerminal } = this.#behavior;
    if (startupFailure !== undefined)
      throw new CommandStartupError(this.#query.bindings.fill(startupFailure));
    this.#player.cooked = terminal !== undefined && !rawTerminal;
  }

  /**
   * Authenticates if need be, and plays the expectation.
   *
   * @returns How the command ended.
   */
  execute(): Promise<CommandExit> {
    const { elevation, background } = this.#request;
    const begin = (): void => {
      if (this.#stopping || !this.#resolve) return;
      if (elevation) this.#observer.authenticated();
      this.#start(this.#play());
      if (background) this.#observer.detached();
    };
    return new Promise((resolve) => {
      this.#resolve = resolve;
      if (!elevation) begin();
      else {
        authenticate(this.#shell, elevation, this.#behavior.privilege).then(
          begin,
          (startupError) => {
            if (!this.#stopping) this.#finish({ status: { code: null }, startupError });
          },
        );
      }
    });
  }

  /**
   * Takes input. A terminal echoes it, unless it is secret as at a password prompt.
   *
   * @param data - The bytes.
   * @param secret - Whether nothing may show them.
   * @returns How many were taken.
   */
  async write(data: Uint8Array, secret: boolean): Promise<number> {
    const { cooked, pipe } = this.#player;
    const key = cooked && data.length === 1 ? data[0] : undefined;
    if (key === KEYS.interrupt) this.#interrupt();
    else if (key === KEYS.eof) pipe.end();
    else {
      if (cooked && !secret) this.#observer.output("terminal", toCrlf(data));
      return pipe.write(data, secret);
    }
    return data.length;
  }

  /** Sends EOF. */
  closeStdin(): void {
    this.#player.pipe.end();
  }

  /**
   * Holds output back, or lets it flow.
   *
   * @param paused - Which.
   */
  setPaused(paused: boolean): void {
    this.#player.writer.setPaused(paused);
  }

  /**
   * Changes the size that the scenario's functions see.
   *
   * @param size - The new size.
   */
  resize(size: TerminalSize): void {
    this.#player.context.terminal = size;
  }

  /** Asks the command to end, which it does as its `onStop` says. */
  softStop(): void {
    this.#stopping = true;
    this.#interrupt();
  }

  /**
   * Ends the command at once.
   *
   * @returns Whether its processes count as gone.
   */
  async forceStop(): Promise<Containment> {
    const { onStop, status } = this.#behavior;
    const exit = { status: { code: onStop?.code ?? null, ...status }, stateKept: false };
    this.#finish(exit, this.#request.guarded && onStop?.breaksSession);
    return this.#contain();
  }

  /**
   * Makes the command a job, whose changes to the state are its own.
   *
   * @returns A promise for when that is done.
   * @throws {CapabilityError} When the scenario declines.
   */
  async detach(): Promise<void> {
    const { detachFailure } = this.#behavior;
    this.#player.reader.controls.add("detach");
    if (detachFailure !== undefined) throw new CapabilityError(detachFailure);
    this.#detached = true;
  }

  /**
   * Passes a signal to the step that waits for it, or lets it take its default action.
   *
   * @param name - The signal.
   */
  signal(name: SignalName): void {
    const code = exitCodeOnSignal(this.#behavior, name);
    if (code === undefined) this.#player.reader.controls.add(name);
    else this.#finish({ status: { code } });
  }

  /** Drops whatever is left of the command itself, and starts its late output. */
  release(): void {
    const { afterExit, late } = this.#behavior;
    this.#halt();
    if (late) replayLateOutput(this.#query, this.#request, this.#observer, late);
    if (afterExit)
      playLateOutput(this.#shell, this.#request, this.#observer, afterExit, this.#query.bindings);
  }

  /** Stops playing. */
  #halt(): void {
    this.#resolve = undefined;
    this.#coroutine?.cancel();
    this.#player.pipe.close();
  }

  /**
   * Plays the expectation from start to end.
   *
   * @returns The coroutine.
   */
  *#play(): Coroutine {
    if (this.#behavior.needsInput) {
      const input = (yield* this.#player.reader.nextSend())?.data ?? Buffer.alloc(0);
      this.#behavior = this.#shell.scenario.behaviorFor({ ...this.#query, input });
    }
    const { steps, stdout = "", stderr = "", code = 0, status, success } = this.#behavior;
    const shellExit = yield* this.#player.play(steps);
    if (!shellExit) {
      yield* this.#player.emit(stdout, "stdout");
      yield* this.#player.emit(stderr, "stderr");
      yield* this.#player.reader.finish();
    }
    this.#finish({ status: { code, ...status }, success }, this.#costsSession(shellExit));
  }

  /** Abandons the steps for those of `onStop`, unless the command ignores the request. */
  #interrupt(): void {
    if (!this.#behavior.onStop?.ignore || !this.#coroutine) this.#start(this.#playStop());
  }

  /**
   * Plays the command's reaction to a request to end.
   *
   * @returns The coroutine.
   */
  *#playStop(): Coroutine {
    const { steps, code = INTERRUPTED, breaksSession } = this.#behavior.onStop ?? {};
    const shellExit = yield* this.#player.play(steps);
    const { background, guarded } = this.#request;
    const reachesShell = this.#stopping && !(background || guarded || this.#detached);
    const killsShell = reachesShell && !this.#shell.capabilities.sessionSurvivalAfterInterruption;
    this.#finish(
      { status: { code, ...this.#behavior.status } },
      killsShell || breaksSession || this.#costsSession(shellExit),
    );
  }

  /**
   * Decides whether the session outlives a step that ends the shell.
   *
   * @param step - That step, if one was reached.
   * @returns True when it does not.
   */
  #costsSession(step: ShellExit | undefined): boolean | undefined {
    return step && (step.evenIfGuarded || !(this.#request.guarded || this.#detached));
  }

  /**
   * Replaces what is playing.
   *
   * @param coroutine - What to play, once the app has had its turn.
   */
  #start(coroutine: Coroutine): void {
    this.#coroutine?.cancel();
    this.#coroutine = startCoroutine(this.#player.turn, coroutine, (thrown) =>
      this.#finish({
        status: { code: null },
        inputError: this.#shell.scenario.reportThrown(thrown),
      }),
    );
  }

  /**
   * Ends the command, once.
   *
   * @param exit - How.
   * @param endsShell - Whether the shell ends with it.
   */
  #finish(exit: CommandExit, endsShell?: boolean): void {
    const resolve = this.#resolve;
    if (!resolve) return;
    const { command, isolated, background, terminal, elevation } = this.#request;
    const inCopy = isolated || background || terminal || elevation || this.#detached;
    // A program has no changes to lose, and its steps change only its own copy.
    const isProgram = command.kind === "process";
    const lasts = isProgram || (!inCopy && this.#shell.capabilities.persistentSessionState);
    const stateKept = !endsShell && (exit.stateKept ?? this.#behavior.stateKept ?? lasts);
    if (stateKept && !isProgram) this.#player.keepState();
    this.#halt();
    this.#player.writer.end();
    resolve({
      ...exit,
      stateKept,
      ...(endsShell && {
        sessionLost: new SessionBrokenError(phrase`the scenario ended the shell`),
      }),
      ...(this.#stopping && { containment: this.#contain() }),
    });
  }

  /**
   * Gives the scenario's verdict on a stopped command's processes.
   *
   * @returns Whether they count as gone.
   */
  #contain(): Containment {
    const { contained = true } = this.#behavior.onStop ?? {};
    this.#shell.contained &&= contained;
    return { contained };
  }
}
