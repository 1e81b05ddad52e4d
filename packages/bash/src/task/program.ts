import { CommandStartupError, type ProcessCommand } from "@shell-next/core";
import type { Awaitable, CommandExit } from "@shell-next/core/driver";
import type { Transport } from "@shell-next/native";
import type { Shell } from "../session/shell.js";
import { quote } from "../syntax/quote.js";
import { ExecWatch, type OutputObserver } from "./exec-watch.js";
import type { Task } from "./task.js";

/** The statuses of a subshell whose program is missing, or cannot be run. */
const EXEC_FAILURES: readonly unknown[] = [126, 127];

/** A program, which a fork of the shell becomes. */
export class ProgramTask implements Task {
  readonly output: ExecWatch;
  readonly #shell: Shell;
  readonly #command: ProcessCommand;

  /**
   * Starts watching the output for the shell's complaint.
   *
   * @param shell - Any of the session's shells.
   * @param command - The program and its arguments.
   * @param observer - Gets the program's output.
   */
  constructor(shell: Shell, command: ProcessCommand, observer: OutputObserver) {
    this.output = new ExecWatch(observer, shell.interpreter.enclosure.folder);
    this.#shell = shell;
    this.#command = command;
  }

  /**
   * Writes the subshell. `exec` passes over functions and builtins, and `+h` over remembered paths.
   *
   * @param shell - The shell that is to run it.
   * @param enter - Enters the command's folder and variables.
   * @returns The code.
   */
  code(shell: Shell, enter: string): string {
    const { executable, args } = this.#command;
    const words = [executable, ...args].map(quote).join(" ");
    const { context } = shell;
    // A child Bash would inherit `+h` through SHELLOPTS, so there the remembered paths are forgotten instead.
    const forget = context.exportsOptions ? "\\builtin hash -r;" : "\\builtin set +h;";
    const search = executable.includes("/") ? "" : forget;
    // Its complaints start with BASH_SOURCE, by which `ExecWatch` knows them.
    return `(${enter}sn_no_frames=("$sn_file");${search}${context.beforeProgram()}\\builtin exec -- ${words})`;
  }

  /**
   * Tells a program that could not be started from one that failed.
   *
   * @param exit - How the subshell ended.
   * @param transport - Carries the shell's complaint, if it made one.
   * @returns How the command ended.
   */
  conclude(exit: CommandExit, transport: Transport): Awaitable<CommandExit> {
    if (!EXEC_FAILURES.includes(exit.status.code)) return exit;
    return Promise.resolve(transport.flush?.()).then(() => {
      const { complaint } = this.output;
      if (complaint === undefined) return exit;
      const cause = this.#shell.requests.explain(complaint).replace(/^exec: /, "");
      return { ...exit, status: { code: null }, startupError: new CommandStartupError(cause) };
    });
  }
}
