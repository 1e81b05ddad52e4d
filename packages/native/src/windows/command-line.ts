import { ConfigurationError } from "@shell-next/core";
import { phrase } from "@shell-next/core/internal";

/** UTF-16 units in the longest command line that `CreateProcessW` takes, less its final NUL. */
const MAX_COMMAND_LINE: number = 32_766;

/**
 * Quotes one argument by the rules of Microsoft's C runtime. A quote is written `\"`, because
 * runtimes disagree on what `""` means.
 *
 * @param argument - Any text.
 * @returns The text that a program reads back as that one argument.
 */
export function quoteArgument(argument: string): string {
  const escaped = argument.replace(/\\+"?|"/g, (run, at: number) => {
    if (run.endsWith('"')) return `${run.slice(0, -1).repeat(2)}\\"`;
    return at + run.length === argument.length ? run.repeat(2) : run;
  });
  return `"${escaped}"`;
}

/**
 * Joins arguments into what follows the program's name on a command line. Words of plain characters
 * stay bare, as some programs do not recognise a switch in quotes.
 *
 * @param args - The arguments.
 * @returns The text.
 */
export function joinArguments(args: readonly string[]): string {
  return args
    .map((word) => (/^[\w+,./:=@\\-]+$/.test(word) ? word : quoteArgument(word)))
    .join(" ");
}

/**
 * Checks that Windows can start a program with these arguments.
 *
 * @param program - Its name or path.
 * @param args - Its arguments.
 * @throws {ConfigurationError} When the command line is too long.
 */
export function checkCommandLine(program: string, args: readonly string[]): void {
  const { length } = `"${program}" ${joinArguments(args)}`;
  if (length > MAX_COMMAND_LINE) {
    throw new ConfigurationError(
      phrase`The argument list is too long: ${length} characters, and Windows takes ${MAX_COMMAND_LINE}`,
    );
  }
}
