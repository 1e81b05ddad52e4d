import { CommandStartupError } from "@shell-next/core";
import type { CommandExit, Containment } from "@shell-next/core/driver";
import { phrase } from "@shell-next/core/internal";
import type { OutputChannel } from "@shell-next/core/platform";
import type { StreamPaths, TerminalTransport } from "@shell-next/native";
import { ENTER_IN_SUBSHELL, overrideWords } from "../protocol/overrides.js";
import type { Runner, RunSite } from "../runner/runner.js";
import type { Shell } from "../session/shell.js";
import { readState } from "../session/state-transfer.js";
import { keepingStatus } from "../syntax/status.js";
import type { Task } from "../task/task.js";
import { inForeground } from "./codegen.js";
import { TerminalStop } from "./terminal-stop.js";

/**
 * Runs a command with a controlling terminal. An OS session can have only one, and on macOS only once, so
 * each such command gets a Bash of its own with a copy of the state. The session's shell is free from then on.
 */
export class TerminalRunner implements Runner {
  job: Runner["job"];
  readonly #site: RunSite;
  readonly #task: Task;
  readonly #terminal: TerminalTransport;
  /** Resolves to the command's own shell. */
  #starting: Promise<Shell> | undefined;
  /** Is written to once the command is in the terminal's foreground, so that keys may be typed. */
  #ready: OutputChannel | undefined;

  /**
   * Starts nothing until `run`.
   *
   * @param site - The command.
   * @param task - What it runs.
   * @param terminal - Its terminal.
   */
  constructor(site: RunSite, task: Task, terminal: TerminalTransport) {
    this.#site = site;
    this.#task = task;
    this.#terminal = terminal;
  }

  /**
   * Runs the command.
   *
   * @param paths - The device.
   * @returns How it ended.
   */
  async run(paths: StreamPaths): Promise<CommandExit> {
    const { session, request, control, observer } = this.#site;
    this.#starting = this.#startShell(paths.stdout);
    const shell = await this.#starting;
    if (control.isStopped) return control.finish(null);
    const overrides = overrideWords(request);
    const compound = this.#task.code(shell, overrides ? ENTER_IN_SUBSHELL : "");
    const ends = { device: paths.stdout, ready: (this.#ready as OutputChannel).path };
    const scope = shell.watch();
    control.attach(scope, () => new TerminalStop(scope, session.enclosure.machine));
    const code = keepingStatus(inForeground(compound, ends, request.env ?? {}));
    const running = shell.runCompound(code, { overrides });
    if (request.background) void this.detach().then(() => observer.detached());
    let exit: CommandExit;
    try {
      exit = await control.finish(await running);
    } catch (error) {
      const { loss } = shell.interpreter;
      if (!loss) throw error;
      // The shell was the command's own, so losing it during a stop must not cost the session.
      exit = { ...(await control.lose({ status: { code: loss.code } })), forced: false };
    }
    if (!this.job) this.#site.shell.context.status = Number(exit.status.code);
    return { ...exit, stateKept: false };
  }

  /** Frees the session's shell, as soon as its state has been copied. */
  async detach(): Promise<void> {
    await Promise.allSettled([this.#starting]);
    this.job = { kill: () => this.#kill() };
  }

  /**
   * Kills the command with its own shell.
   *
   * @returns What a check then found, or undefined if the command is not one that may keep the session.
   */
  killAlone(): Promise<Containment> | undefined {
    return this.#site.request.guarded ? this.#kill() : undefined;
  }

  /** Closes the command's shell, now that the terminal is hung up. */
  async release(): Promise<void> {
    const [starting] = await Promise.allSettled([this.#starting]);
    await this.#ready?.release();
    if (starting.status === "fulfilled" && starting.value)
      await this.#site.session.closeShell(starting.value);
  }

  /**
   * Starts the command's shell. As in a subshell, it has none of the session's traps.
   *
   * @param device - Its terminal.
   * @returns The shell.
   * @throws A `CommandStartupError` if it cannot be started.
   */
  async #startShell(device: string): Promise<Shell> {
    const { session, shell } = this.#site;
    const start = (): void => this.#terminal.start();
    try {
      this.#ready = await session.enclosure.openOutput({ data: start, end: start });
      return await session.startShell({ ...(await readState(shell)), traps: [] }, device);
    } catch (cause) {
      throw new CommandStartupError(phrase`${cause}`, { cause });
    }
  }

  /**
   * Kills the command's processes and its shell.
   *
   * @returns What a check then found.
   */
  async #kill(): Promise<Containment> {
    return (await this.#site.control.scope?.killWithInterpreter()) ?? { contained: true };
  }
}
