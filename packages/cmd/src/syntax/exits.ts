import { MAX_CMD_LINE } from "@shell-next/native";

/** Where `exit /b` differs: it only returns from a call of a label or of this file, and `for /l` counts on. */
const DIFFERS: RegExp = /\bcall\s*:|%(?:~[a-z]*)?0|\bfor\s+\/l\b/i;

/** The parts of a line that decide where its commands start: quoted text, escapes and operators. */
const TOKEN: RegExp = /"[^"]*"?|\^.?|[&|]+|[^"^&|]+/g;

/** One operand of an `if`. */
const OPERAND: string = String.raw`(?:"[^"]*"|[^\s"=])+`;

/** The condition of an `if`, in each of its forms. */
const CONDITION: string = `(?:errorlevel|exist|defined) +${OPERAND}|${OPERAND}(?: *== *| +(?:equ|neq|lss|leq|gtr|geq) +)${OPERAND}`;

/** A whole command that is `exit`, with a number or a variable, perhaps after `if` or in brackets. */
const EXIT: RegExp = new RegExp(
  String.raw`^([\s@(]*(?:if +(?:/i +)?(?:not +)?(?:${CONDITION}) +[ (]*)?exit)((?: +(?:-?\d+|%\w+%|!\w+!))?[\s)]*)$`,
  "i",
);

/**
 * Rewrites the `exit` commands of one line.
 *
 * @param line - The line.
 * @returns The same line, where it has none or would become too long.
 */
function rewriteLine(line: string): string {
  const commands = [""];
  for (const token of line.match(TOKEN) as string[]) {
    if (/^[&|]/.test(token)) commands.push(token, "");
    else commands[commands.length - 1] += token;
  }
  const rewritten = commands.map((command) => command.replace(EXIT, "$1 /b$2")).join("");
  return Buffer.byteLength(rewritten) + 2 > MAX_CMD_LINE ? line : rewritten;
}

/**
 * Turns a guarded script's `exit` into `exit /b`, which ends it the same way but leaves the shell and
 * its state. One that this does not recognize ends the shell, and the state from before is restored.
 *
 * @param text - The script, with CRLF endings.
 * @returns The script to run.
 */
export function keepShellAtExit(text: string): string {
  if (DIFFERS.test(text)) return text;
  // A line that follows a caret continues the command before it, so it is left alone.
  return text.replace(/(?<=^|(?<!\^)\r\n)[^\r]+/g, (line) =>
    /exit/i.test(line) ? rewriteLine(line) : line,
  );
}
