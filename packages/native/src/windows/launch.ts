import { CommandStartupError } from "@shell-next/core";
import { phrase } from "@shell-next/core/internal";
import { batchCommandLine } from "./batch-arguments.js";
import { joinArguments } from "./command-line.js";
import { findProgram, type LaunchState } from "./lookup.js";
import { systemProgram } from "./variables.js";

/** What to hand to `CreateProcess`. */
export interface WindowsLaunch {
  /** The absolute path of an executable. */
  readonly file: string;
  /** What follows its name on the command line, to be passed as it is. */
  readonly commandLine: string;
}

/**
 * Works out how to start a program with exact arguments. A batch file gets a cmd.exe of its own.
 *
 * @param program - A name or a path, with or without its extension.
 * @param args - The arguments.
 * @param state - Where it is to run.
 * @returns The executable and its command line.
 * @throws {CommandStartupError} When there is no such program, or it would not get these arguments or this folder.
 */
export async function planWindowsLaunch(
  program: string,
  args: readonly string[],
  state: LaunchState,
): Promise<WindowsLaunch> {
  const file = await findProgram(program, state);
  if (file === undefined) {
    throw new CommandStartupError(
      phrase`the program ${program} was not found through PATH and PATHEXT`,
    );
  }
  if (/^[\\/]{2}/.test(state.cwd) && /\.(?:bat|cmd)$|\\cmd\.exe$/i.test(file)) {
    throw new CommandStartupError(
      phrase`${file} cannot run in ${state.cwd}: cmd.exe leaves a UNC folder for the Windows folder. Map a drive, or set option cwd`,
    );
  }
  return /\.(?:bat|cmd)$/i.test(file)
    ? { file: systemProgram("cmd.exe"), commandLine: await batchCommandLine(file, args) }
    : { file, commandLine: joinArguments(args) };
}
