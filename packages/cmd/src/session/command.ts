import type { CommandExit, CommandRequest } from "@shell-next/core/driver";
import { toError } from "@shell-next/core/internal";
import type { DialectCommand, LaunchState, StreamPaths } from "@shell-next/native";
import { Overrides } from "./overrides.js";
import type { CmdShell } from "./shell.js";

/** What running a program and running a script share. */
export abstract class CmdCommand implements DialectCommand {
  protected readonly shell: CmdShell;
  protected readonly request: CommandRequest;
  #overrides!: Overrides;
  #phase: "waiting" | "cancelled" | "running" | "over" = "waiting";

  /**
   * Leaves the shell alone until `prepare`.
   *
   * @param shell - The shell that is to run the command.
   * @param request - The command.
   */
  constructor(shell: CmdShell, request: CommandRequest) {
    this.shell = shell;
    this.request = request;
  }

  /**
   * Gets ready, and leaves the shell as it is.
   *
   * @returns A promise that rejects when the command cannot start.
   */
  async prepare(): Promise<void> {
    this.shell.beginCommand(this.request.command.kind === "process");
    this.#overrides = new Overrides(this.shell, this.request);
    await this.plan(this.#overrides.during);
  }

  /**
   * Runs the command in its own folder and variables, then puts the session's back.
   *
   * @param paths - Its streams.
   * @returns How it ended.
   */
  async execute(paths: StreamPaths): Promise<CommandExit> {
    const startupError = await this.#overrides.apply();
    if (startupError) return { status: { code: null }, startupError };
    const stdin = paths.stdin ?? this.shell.interpreter.enclosure.nullDevice;
    const line = `${await this.stage()} >${paths.stdout} 2>${paths.stderr ?? "&1"} <${stdin}`;
    let exit: CommandExit = { status: { code: null }, containment: { contained: true } };
    if (this.#phase === "waiting") {
      this.#phase = "running";
      exit = await this.run(line);
    }
    this.#phase = "over";
    // A script may have deleted the folder to go back to, or a variable that the protocol needs.
    return this.#overrides.restore().then(
      () => exit,
      (error) => ({ ...exit, sessionLost: toError(error) }),
    );
  }

  /** Ends the command, or keeps it from starting. Windows has no way to ask a program to end. */
  softStop(): void {
    if (this.#phase === "waiting") this.#phase = "cancelled";
    if (this.#phase === "running") this.interrupt();
  }

  /**
   * Does the I/O that the command needs before it starts.
   *
   * @param state - The folder and environment that it will have.
   * @returns A promise that rejects when it cannot start.
   */
  protected abstract plan(state: LaunchState): Promise<void>;

  /**
   * Gets the shell ready.
   *
   * @returns What to run.
   */
  protected abstract stage(): Promise<string> | string;

  /**
   * Runs it.
   *
   * @param line - What `stage` gave, with the redirections.
   * @returns How it ended.
   */
  protected abstract run(line: string): Promise<CommandExit>;

  /** Ends it while `run` is pending. */
  protected abstract interrupt(): void;
}
