// biome-ignore-all lint/suspicious/noControlCharactersInRegex: escape sequences are made of them
import { stripVTControlCharacters } from "node:util";

/**
 * The sequences of which Node's function leaves a part behind, or takes a letter too many: titles and
 * other strings, controls with private or colon parameters or an intermediate byte, saving and restoring
 * the cursor, and the bell, shift and padding characters.
 */
const MISSED_BY_NODE: RegExp =
  /\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\[(?:[\d;?]*[:<=>][0-?]*[ -/]*[@-~]|[\d;?]*(?:[ -/]+[@-~]|[@Xbde`]))|\x1b[78]|[\0\x07\x0e\x0f]/g;

/** What moves the cursor within a line or erases it: CR, backspace, "go to column 1" and "erase in line". */
const EDIT: RegExp = /(\r|\x08|\x1b\[[01]?G|\x1b\[[012]?K)/;

/** An escape sequence that the text ends in the middle of. The bounds let a stray ESC through at last. */
export const UNFINISHED_ESCAPE: RegExp =
  /\x1b(?:\[[0-?]{0,64}[ -/]?|[\]PX^_][^\x07\x1b\n]{0,2048}\x1b?|[ -/])?$/;

/**
 * Plays one line as a terminal would.
 *
 * @param line - The line, without its ending.
 * @returns What is left showing.
 */
function playLine(line: string): string {
  if (!EDIT.test(line)) return stripVTControlCharacters(line);
  const cells: string[] = [];
  let column = 0;
  for (const [index, piece] of line.split(EDIT).entries()) {
    if (index % 2 === 0) {
      for (const character of stripVTControlCharacters(piece)) cells[column++] = character;
    } else if (piece === "\b") column = Math.max(0, column - 1);
    else if (!piece.endsWith("K")) column = 0;
    else if (/[12]/.test(piece)) cells.length = column = 0;
    else cells.length = column;
  }
  return cells.join("");
}

/**
 * Makes output fit for a log or a model: no colour or other escape sequence, LF for CRLF, and of a
 * line that was redrawn, such as a progress bar, only what was left showing.
 *
 * @param text - Decoded output.
 * @returns The plain text.
 */
export function toPlainText(text: string): string {
  return text.replace(MISSED_BY_NODE, "").split(/\r?\n/).map(playLine).join("\n");
}
