import { resolve } from "node:path";
import { CommandStartupError, SessionBrokenError } from "@shell-next/core";
import type { Awaitable, CommandRequest, Driver, DriverContext } from "@shell-next/core/driver";
import { phrase, plainError } from "@shell-next/core/internal";
import { createDriver } from "../driver/driver.js";
import { mergeEnvironment } from "../driver/environment.js";
import type { InterpreterProcess } from "../driver/interpreter-process.js";
import { launcherOf, startInterpreter } from "../driver/start.js";
import type { CopyConversation, CopyDialect, ShellState } from "./dialect.js";

/** One interpreter. Its driver is never closed, as that would end the enclosure that all share. */
export interface Shell {
  readonly interpreter: InterpreterProcess;
  readonly conversation: CopyConversation;
  readonly driver: Driver;
}

/** What every shell of a session is started from. */
export interface Origin {
  readonly dialect: CopyDialect;
  readonly context: DriverContext;
  /** The environment with which the session was opened. */
  readonly env: Readonly<Record<string, string>>;
}

/** A session's interpreters: the one that holds its state, its copies, and one for background programs. */
export class Shells {
  readonly dialect: CopyDialect;
  /** The shell that holds the session's state, or the promise of its successor. */
  current: Awaitable<Shell>;
  /** Set once the session closes. No shell starts after that. */
  isClosing: boolean = false;
  readonly #origin: Origin;
  readonly #first: InterpreterProcess;
  /** The later interpreters that run, each with the words that make it exit once it is connected. */
  readonly #running = new Map<InterpreterProcess, string>();
  readonly #starts = new Set<Promise<unknown>>();
  #jobShell: Shell | undefined;

  /**
   * Starts with one shell.
   *
   * @param origin - What to start the others from.
   * @param first - The shell that the session opened with.
   */
  constructor(origin: Origin, first: Shell) {
    this.dialect = origin.dialect;
    this.#origin = origin;
    this.#first = first.interpreter;
    this.current = first;
  }

  /**
   * Hears that a shell died while it ran no command. Only the current one takes the session with it.
   *
   * @param interpreter - Its process.
   * @param cause - How it ended.
   */
  lose(interpreter: InterpreterProcess, cause: Error): void {
    if ((this.current as Shell).interpreter === interpreter) this.#break(cause);
  }

  /**
   * Gives a state the folder and variables that a command asks for.
   *
   * @param state - The session's state.
   * @param request - The command.
   * @returns The state in which it is to run.
   * @throws {CommandStartupError} When there is no such folder.
   */
  async override(state: ShellState, request: CommandRequest): Promise<ShellState> {
    const cwd = resolve(state.cwd, request.cwd ?? ".");
    if (!(await this.#isFolder(cwd))) throw new CommandStartupError(phrase`${cwd} is not a folder`);
    const { caseInsensitiveEnvironment } = this.dialect;
    const env = mergeEnvironment(state.env, request.env ?? {}, caseInsensitiveEnvironment);
    return { ...state, cwd, env };
  }

  /**
   * Starts another shell.
   *
   * @param state - What it is to hold. Without one, it is as a new session's.
   * @param signal - Gives it up.
   * @returns The shell.
   * @throws {CommandStartupError} With the cause, once its process has ended.
   */
  start(state: ShellState | undefined, signal?: AbortSignal): Promise<Shell> {
    const starting = this.#start(state, signal).finally(() => this.#starts.delete(starting));
    this.#starts.add(starting);
    return starting;
  }

  /**
   * Finds the shell that runs background programs. No script runs there, so none can end it.
   *
   * @param signal - Gives up its start.
   * @returns The shell, which is started at its first use.
   */
  async jobShell(signal: AbortSignal): Promise<Shell> {
    if (!this.#jobShell || this.#jobShell.interpreter.loss) {
      this.#jobShell = await this.start(undefined, signal);
    }
    return this.#jobShell;
  }

  /**
   * Hands the session to a new shell. The next operation waits for it, and if it cannot start, the
   * session breaks.
   *
   * @param state - What it is to hold.
   * @returns The shell.
   */
  replace(state: ShellState): Promise<Shell> {
    const successor = this.start(state).then(
      (shell) => (this.current = shell),
      (error) => {
        const reason = phrase`the state from before the command could not be restored: ${error}`;
        const cause = new SessionBrokenError(reason, { cause: error });
        this.#break(cause);
        throw cause;
      },
    );
    successor.catch(() => {});
    this.current = successor;
    return successor;
  }

  /**
   * Ends the shells that were started after the first.
   *
   * @param graceMs - How long they have to exit by themselves.
   * @returns A promise that resolves once they are gone.
   */
  async close(graceMs: number): Promise<void> {
    this.isClosing = true;
    const killAll = (): void => {
      for (const interpreter of this.#running.keys()) void interpreter.child.kill();
    };
    const timer = setTimeout(killAll, Math.min(graceMs, 2 ** 31 - 1));
    for (const [interpreter, farewell] of this.#running) interpreter.dismiss(farewell);
    await Promise.allSettled([
      ...this.#starts,
      ...[...this.#running.keys()].map((each) => each.ended),
    ]);
    clearTimeout(timer);
  }

  /**
   * Starts and greets one interpreter.
   *
   * @param state - What it is to hold.
   * @param signal - Gives it up.
   * @returns The shell.
   * @throws {CommandStartupError} With the cause.
   */
  async #start(state: ShellState | undefined, signal: AbortSignal | undefined): Promise<Shell> {
    const { context, env } = this.#origin;
    const { enclosure, file } = this.#first;
    let started: InterpreterProcess | undefined;
    const abort = (): void => void started?.child.kill();
    const checkWanted = (): void => {
      if (this.isClosing || signal?.aborted) throw plainError(phrase`it is no longer needed`);
    };
    signal?.addEventListener("abort", abort);
    try {
      const cwd = state && (await this.#isFolder(state.cwd)) ? state.cwd : enclosure.folder;
      const launch = await this.dialect.launch(enclosure, env, state);
      checkWanted();
      const interpreter = await startInterpreter(enclosure, {
        file,
        args: launch.args,
        cwd,
        env: launch.env,
      });
      started = interpreter;
      this.#running.set(interpreter, "");
      // Killing what has ended only closes its pipes.
      void interpreter.ended.then(abort).then(() => this.#running.delete(interpreter));
      checkWanted();
      const conversation = await launch.connect(interpreter);
      checkWanted();
      this.#running.set(interpreter, conversation.farewell);
      const lost = (cause: Error): void => this.lose(interpreter, cause);
      return {
        interpreter,
        conversation,
        driver: createDriver(interpreter, conversation, { ...context, lost }),
      };
    } catch (cause) {
      if (!started && cause instanceof SessionBrokenError) throw cause;
      await started?.child.kill();
      const said = `\n${started?.lastWords ?? ""}`.trimEnd();
      throw new CommandStartupError(phrase`a second shell did not start: ${cause}${said}`, {
        cause,
      });
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }

  /**
   * Checks a path.
   *
   * @param path - An absolute path.
   * @returns Whether it is a folder.
   */
  #isFolder(path: string): Awaitable<boolean> {
    return launcherOf(this.#first.enclosure).isFolder(path);
  }

  /**
   * Reports that the session has no shell, unless it is closing anyway.
   *
   * @param cause - Why.
   */
  #break(cause: Error): void {
    if (!this.isClosing) this.#origin.context.lost(cause);
  }
}
