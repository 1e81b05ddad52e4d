import { isCommand } from "@shell-next/core/internal";
import type { Mode } from "./modes.js";
import { DELIMITERS, escapeVerbatim, singleQuote } from "./quoting.js";
import { SLOT, type Source } from "./source.js";
import { type Data, writeLiteral } from "./values.js";

/** A value that is a whole word. */
const LONE_VALUE: RegExp = new RegExp(`\\0(?![^${DELIMITERS}])`, "y");

/** A value that follows `=`, `-Name:` or a cast, or is in a list, and so must be one expression. */
const OPERAND: RegExp = /(?<=[=\]]|\w:[ \t]*|,\s*)\0|\0[ \t]*,/y;

/** A range with a value at either end. */
const RANGE: RegExp = new RegExp(`(?:\\0|-?\\d+)\\.\\.(?:\\0|-?\\d+)(?![^${DELIMITERS}])`, "y");

/** A word of values and of characters that mean nothing to PowerShell in an argument. */
const JOINED_WORD: RegExp = new RegExp(
  `(?!@)[\\p{L}\\p{N}_./\\\\:=@%\\0-]+(?![^${DELIMITERS}]|\\()`,
  "uy",
);

/** A name that can follow the dash of a parameter. */
const PARAMETER: RegExp = /^[\p{L}_][\p{L}\p{Nd}_]*$/u;

/**
 * Writes the next value, which is a whole word.
 *
 * @param source - The template.
 * @param mode - How PowerShell reads that word.
 * @returns One literal or, for an array, an object or a command among arguments, several.
 */
function writeLoneValue(source: Source, mode: Mode): string {
  const isOperand = source.peek(OPERAND) !== "" || mode === "start" || mode === "expression";
  const [next] = source.upcoming(1);
  const isParameters = next instanceof Map && !isOperand && mode !== "parameter";
  if (isParameters && ![...next.keys()].every((key) => PARAMETER.test(key))) {
    source.refuse("has a key that is no parameter's name: put it in ( ) to pass a hash table");
  }
  source.take(LONE_VALUE);
  const value = source.takeValue();
  if (isCommand(value)) {
    const words = [value.executable, ...value.args].map(singleQuote).join(" ");
    if (!isOperand) return words;
    return mode === "start" ? `& ${words}` : `(& ${words})`;
  }
  if (isParameters) {
    return [...next].map(([key, field]) => `-${key}:${writeLiteral(field)}`).join(" ");
  }
  // A program's arguments are not made an array, as PowerShell would expand its items' wildcards.
  const items: readonly Data[] = Array.isArray(value) && !isOperand ? value : [value];
  return items.map(writeLiteral).join(" ");
}

/**
 * Reads a value that stands outside quotes, with any plain text that it touches.
 *
 * @param source - The template, where an operand may start.
 * @param mode - How PowerShell reads the word.
 * @param isName - Whether a command's name may stand here.
 * @returns Its text, which is empty if no such value comes next.
 * @throws {ConfigurationError} When the word looks meant to be run, but would only be printed.
 */
export function readBareValue(source: Source, mode: Mode, isName: boolean): string {
  if (source.peek(LONE_VALUE)) return writeLoneValue(source, mode);
  const ends = source.upcoming(source.peek(RANGE).split(SLOT).length - 1);
  if (ends.length > 0 && ends.every(Number.isSafeInteger)) {
    return source.fill(source.take(RANGE), String);
  }
  if (!source.peek(JOINED_WORD).includes(SLOT)) return "";
  if (isName) source.refuse("is part of a command's name: put & before it, or quotes around it");
  return source.fill(singleQuote(source.take(JOINED_WORD)), escapeVerbatim, false);
}

/**
 * Reads an index that is one value, as in `$table[${key}]`.
 *
 * @param source - The template, inside a word.
 * @returns The index with its brackets, or an empty string if none comes next.
 */
export function readIndex(source: Source): string {
  if (!source.peek(/(?<=[\w\])])\[\0\]/y)) return "";
  const [next] = source.upcoming(1);
  const text = source.take(/.../sy);
  return source.fill(text, typeof next === "number" ? String : singleQuote, false);
}
