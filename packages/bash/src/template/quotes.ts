import { readExpansion } from "./expansion.js";
import type { Reader } from "./reader.js";
import { addLiteral, addValue, type Word } from "./syntax-tree.js";

/**
 * Puts text in single quotes.
 *
 * @param text - Anything but NUL.
 * @returns One word. A quote in it is not written with a backslash, which Bash 5.2 overlooks in
 * `$(name=(...))`.
 */
export function singleQuote(text: string): string {
  return `'${text.replaceAll("'", `'"'"'`)}'`;
}

/**
 * Quotes one value as a whole word.
 *
 * @param reader - The list that the value is in.
 * @param value - The value.
 * @returns The word, which starts and ends with a quote.
 */
export function quoteValue(reader: Reader, value: string): string {
  if (reader.nesting === "heredoc") reader.source.checkHeredocBytes(value);
  const quoted = singleQuote(value);
  // A heredoc around a substitution is cut into lines before any quote in it is read.
  return reader.nesting === "script" ? quoted : quoted.replaceAll("\n", () => "'$'\\n''");
}

/**
 * Quotes the value that stands here, if one does, by stepping out of the quotes around it.
 *
 * @param reader - The list that the word is in.
 * @param word - The word so far.
 * @param opening - What opened those quotes; empty for none.
 * @returns Whether a value stood here.
 */
function readValue(reader: Reader, word: Word, opening: string): boolean {
  const { source } = reader;
  if (!source.take(/\0/y)) return false;
  const index = source.replacements.length;
  const write = (value: string): string => opening.slice(-1) + quoteValue(reader, value) + opening;
  addValue(word, { index, text: source.fill(write, opening !== "") });
  return true;
}

/**
 * Reads a bare value, or quoted text and the values in it.
 *
 * @param reader - The list that the word is in.
 * @param word - The word so far.
 * @returns Whether either stood here.
 */
export function readQuoted(reader: Reader, word: Word): boolean {
  const { source } = reader;
  const opening = source.take(/\$?'|"/y);
  if (opening === undefined) return readValue(reader, word, "");
  const closing = opening === '"' ? /"/y : /'/y;
  const plain = opening === '"' ? /[^\0"$`\\]+/y : opening === "'" ? /[^\0']+/y : /[^\0'\\]+/y;
  while (!source.done && !source.take(closing)) {
    const text = source.take(plain);
    if (text !== undefined) addLiteral(word, text);
    else if (!readValue(reader, word, opening)) {
      readExpansion(reader, word, opening === "$'" ? "ansi-c" : "quoted");
    }
  }
  return true;
}
