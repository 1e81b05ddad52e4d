// biome-ignore-all lint/suspicious/noControlCharactersInRegex: escape sequences are made of them
import { stripVTControlCharacters } from "node:util";

/**
 * The sequences of which Node's function leaves a part behind, or takes a letter too many: titles and
 * other strings, controls with private or colon parameters or an intermediate byte, saving and restoring
 * the cursor, and the bell, shift and padding characters.
 */
const MISSED_BY_NODE: RegExp =
  /\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\[(?:[\d;?]*[:<=>][0-?]*[ -/]*[@-~]|[\d;?]*(?:[ -/]+[@-~]|[@Xbde`]))|\x1b[78]|[\0\x07\x0e\x0f]/g;

/** What moves the cursor within a line or erases it: CR, backspace, right, left, to a column, and erase. */
const EDIT: RegExp = /(\r|\x08|\x1b\[(?:\d*[CDG]|[012]?K|0?J))/;

/** The furthest column that a move past the text can reach. Programs ask for 999 to find the margin. */
const MAX_COLUMN: number = 256;

/** An escape sequence that the text ends in the middle of. The bounds let a stray ESC through at last. */
export const UNFINISHED_ESCAPE: RegExp =
  /\x1b(?:\[[0-?]{0,64}[ -/]?|[\]PX^_][^\x07\x1b\n]{0,2048}\x1b?|[ -/])?$/;

/**
 * Removes escape sequences.
 *
 * @param text - A line, or a part of one.
 * @returns The text, without even the ESC of a sequence that was cut short.
 */
function strip(text: string): string {
  return stripVTControlCharacters(text).replaceAll("\x1b", "");
}

/**
 * Moves the cursor.
 *
 * @param column - Where it is, from 0.
 * @param move - A match of `EDIT` that erases nothing.
 * @returns Where that sends it, which may be off the line.
 */
function moveCursor(column: number, move: string): number {
  const count = Number(move.slice("\x1b[".length, -1)) || 1;
  if (move === "\r") return 0;
  if (move.endsWith("G")) return count - 1;
  return move.endsWith("C") ? column + count : column - count;
}

/**
 * Plays one line as a terminal would.
 *
 * @param line - The line, without its ending.
 * @returns What is left showing.
 */
function playLine(line: string): string {
  if (!EDIT.test(line)) return strip(line);
  const cells: string[] = [];
  let column = 0;
  for (const [index, piece] of line.split(EDIT).entries()) {
    if (index % 2 === 0) {
      for (const character of strip(piece)) {
        while (cells.length < column) cells.push(" ");
        cells[column++] = character;
      }
    } else if (!/[JK]$/.test(piece)) {
      const limit = Math.max(cells.length, MAX_COLUMN);
      column = Math.max(0, Math.min(moveCursor(column, piece), limit));
    } else if (/[12]/.test(piece)) cells.length = column = 0;
    else cells.length = Math.min(cells.length, column);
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
