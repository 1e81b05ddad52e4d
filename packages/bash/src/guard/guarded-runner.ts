import { SessionBrokenError } from "@shell-next/core";
import type { CommandExit, Containment } from "@shell-next/core/driver";
import { phrase, toError } from "@shell-next/core/internal";
import type { StreamPaths } from "@shell-next/native";
import type { Runner, RunSite } from "../runner/runner.js";
import type { Shell } from "../session/shell.js";
import { Guard } from "./guard.js";

/**
 * Runs a command that must not cost the session, or that may be detached. It runs as usual, beside a
 * standby. If its shell dies, or goes on as a job, a new shell takes over with the earlier state.
 */
export class GuardedRunner implements Runner {
  job: Runner["job"];
  readonly #site: RunSite;
  readonly #inner: Runner;
  readonly #isInShell: boolean;
  readonly #guard: Guard;
  /** Resolves once there is a standby. */
  #arming: Promise<void> | undefined;
  #running: Promise<CommandExit> | undefined;
  /** Set once a new shell is to take over. It resolves to that shell. */
  #takeover: Promise<Shell> | undefined;
  #killing: Promise<Containment> | undefined;
  /** `ending` once the command is over and cannot be detached, `kept` once its shell is the session's again. */
  #phase: "running" | "ending" | "kept" = "running";

  /**
   * Sends nothing until `run`.
   *
   * @param site - The command.
   * @param inner - Runs it in the foreground.
   * @param isInShell - Whether it is a script in the shell itself.
   */
  constructor(site: RunSite, inner: Runner, isInShell: boolean) {
    this.#site = site;
    this.#inner = inner;
    this.#isInShell = isInShell;
    this.#guard = new Guard(site.session, site.shell);
  }

  /**
   * Runs the command.
   *
   * @param paths - Its streams.
   * @returns How it ended, once the session has a shell again or, for a job, once its shell is closed.
   */
  run(paths: StreamPaths): Promise<CommandExit> {
    this.#arming = this.#guard.arm(this.#isInShell);
    this.#running = this.#arming.then(() => this.#runArmed(paths));
    return this.#running;
  }

  /** Leaves the command its shell, and gives the session a new one. */
  async detach(): Promise<void> {
    const [arming] = await Promise.allSettled([this.#arming]);
    if (arming.status === "fulfilled" && this.#phase === "running") {
      await this.#takeOver();
      this.job = { kill: () => this.#kill() };
      return;
    }
    // The command is over, and its end must be heard of first.
    await Promise.allSettled([this.#running]);
    await new Promise(setImmediate);
  }

  /**
   * Kills the command with its shell.
   *
   * @returns What a check then found, or undefined if the command is not one that may keep the session.
   */
  killAlone(): Promise<Containment> | undefined {
    return this.#site.request.guarded ? this.#kill() : undefined;
  }

  /** Lets the standby end. */
  async release(): Promise<void> {
    await this.#guard.release();
  }

  /**
   * Runs the command beside the standby, and sees which shell goes on.
   *
   * @param paths - Its streams.
   * @returns How it ended.
   * @throws A `CommandStartupError` if it could not begin.
   */
  async #runArmed(paths: StreamPaths): Promise<CommandExit> {
    const { session, shell, control } = this.#site;
    session.main.suspend();
    const [outcome] = await Promise.allSettled([this.#inner.run(paths)]);
    this.#phase = "ending";
    const { loss } = shell.interpreter;
    const mayKeep = (): boolean => !(this.#takeover || this.#killing || shell.interpreter.loss);
    const [disarming] = await Promise.allSettled([mayKeep() && this.#guard.disarm()]);
    if (mayKeep() && disarming.status === "fulfilled") {
      this.#phase = "kept";
      session.resume(shell);
      if (outcome.status === "rejected") throw outcome.reason;
      // A stop may have come while the options and traps were being put back.
      return control.settle({ ...outcome.value, stateKept: true });
    }
    const exit =
      outcome.status === "fulfilled"
        ? outcome.value
        : await control.lose({ status: { code: loss?.code ?? null } });
    await this.#killing;
    await session.closeShell(shell);
    try {
      const successor = await this.#takeOver();
      if (!this.job) successor.context.status = exit.status.code ?? 1;
      return { ...exit, stateKept: false };
    } catch (error) {
      return { ...exit, stateKept: false, sessionLost: toError(error) };
    }
  }

  /**
   * Gives the session a new shell, once.
   *
   * @returns The shell.
   * @throws A `SessionBrokenError` if the earlier state cannot be had.
   */
  #takeOver(): Promise<Shell> {
    this.#takeover ??= this.#guard.startSuccessor().then(
      (successor) => {
        this.#site.session.resume(successor);
        return successor;
      },
      (cause) => {
        const message = phrase`the state from before the command was lost: ${cause}`;
        throw new SessionBrokenError(message, { cause });
      },
    );
    return this.#takeover;
  }

  /**
   * Kills the command's processes and, unless the session has it back, its shell.
   *
   * @returns What a check then found.
   */
  #kill(): Promise<Containment> {
    const { shell, control } = this.#site;
    const scope = control.scope ?? shell.watch();
    if (this.#phase === "kept") return scope.kill();
    this.#killing ??= scope.killWithInterpreter();
    return this.#killing;
  }
}
