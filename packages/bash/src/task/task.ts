import type { Awaitable, CommandExit } from "@shell-next/core/driver";
import type { Transport } from "@shell-next/native";
import type { Shell } from "../session/shell.js";
import type { OutputObserver } from "./exec-watch.js";

/**
 * What a command runs, when that leaves the shell as it was: a program, a script in a copy of the state,
 * or sudo's steps. A runner decides where: in the foreground, as a job, or in a terminal.
 */
export interface Task {
  /** Takes the command's output in place of the observer. */
  readonly output?: OutputObserver;
  /** Writes the files, or opens the pipes, that its code names. */
  prepare?(): Awaitable<void>;
  /**
   * Writes a subshell or a group, without redirections.
   *
   * @param shell - The shell that is to run it.
   * @param enter - Code for the start of a subshell, which enters the command's folder and variables.
   */
  code(shell: Shell, enter: string): string;
  /** Sees how it ended, and may say that it never began. */
  conclude?(exit: CommandExit, transport: Transport): Awaitable<CommandExit>;
  release?(): Awaitable<void>;
}
