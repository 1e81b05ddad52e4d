import { readFile } from "node:fs/promises";
import { CommandStartupError } from "@shell-next/core";
import { phrase, verbatim } from "@shell-next/core/internal";
import { quoteArgument } from "./command-line.js";

/** Characters in the longest line that cmd.exe takes, from Microsoft's documentation. */
export const MAX_CMD_LINE: number = 8191;

/**
 * Finds why a batch file cannot be given some words exactly. cmd parses them once to start the file
 * and again wherever it uses them, so quotes are their only protection.
 *
 * @param file - The batch file.
 * @param words - Its path and its arguments.
 * @returns The cause, if there is one.
 */
async function findObstacle(file: string, words: readonly string[]): Promise<string | undefined> {
  const text = words.join(" ");
  if (/[\r\n]/.test(text) || text.includes("\x1a")) return "a line break, where cmd would cut it";
  if (text.includes("%")) return "%, which cmd would expand";
  // cmd does not know \" as an escape, so what follows one is outside its quotes.
  if (text.includes('"') && /[&|<>^()]/.test(text)) {
    return "a double quote together with one of & | < > ^ ( ), which cmd would run";
  }
  if (text.split('"').length % 2 === 0) return "an unpaired double quote, which cmd would misread";
  if (text.includes("!") && /enabledelayedexpansion/i.test(await readFile(file, "latin1"))) {
    return "!, which its delayed expansion would replace";
  }
  return undefined;
}

/**
 * Builds the arguments with which cmd.exe runs a batch file, with no AutoRun command and no echo.
 *
 * @param file - The batch file's absolute path.
 * @param args - Its arguments.
 * @returns What follows `cmd.exe` on the command line.
 * @throws {CommandStartupError} When the file would not get the arguments exactly.
 */
export async function batchCommandLine(file: string, args: readonly string[]): Promise<string> {
  // A batch file also splits its arguments at = , and ; so these are quoted too.
  const words = args.map((word) => (/^[\w+./:@\\-]+$/.test(word) ? word : quoteArgument(word)));
  const line = `/d /q /e:on /v:off /s /c "${[`"${file}"`, ...words].join(" ")}"`;
  const obstacle =
    line.length > MAX_CMD_LINE
      ? `more than the ${MAX_CMD_LINE} characters that cmd takes`
      : await findObstacle(file, [file, ...args]);
  if (obstacle === undefined) return line;
  throw new CommandStartupError(
    phrase`${file} is a batch file, and its command line holds ${verbatim(obstacle)}. Run the program behind it instead`,
  );
}
