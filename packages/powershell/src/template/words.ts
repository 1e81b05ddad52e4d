import { readBareValue, readIndex } from "./bare-values.js";
import type { Mode } from "./modes.js";
import { DELIMITERS, DOUBLE, SINGLE } from "./quoting.js";
import type { Source } from "./source.js";
import {
  HERE_HEADER,
  readEscape,
  readHereString,
  readQuoted,
  readSubexpression,
} from "./strings.js";

/** Where a word stands. */
export interface WordPlace {
  /** Whether it starts a statement, or an element of a pipeline. */
  readonly first: boolean;
  /** Whether it starts an entry of a hash table. */
  readonly isKey: boolean;
  readonly mode: Mode;
}

/** An opening bracket of any kind that holds code. */
export const BRACKET: RegExp = /[@$]?\(|@?\{/y;

/** Any character of a word. */
const WORD_CHARACTER: RegExp = new RegExp(`[^${DELIMITERS}]`, "y");

/** Starts of words that an operand may follow: an assignment, a redirection, `-Name:`, a cast. */
const OPERATOR: RegExp =
  /(?:\[[\w.[\]]+\])*\$[\w:.]+[-+]?=(?:\[[\w.[\]]+\])*|[\d*]?>>?|-\w+:(?=\0)|(?:\[[\w.[\]]+\])+/y;

/** The same in a hash table, where a key may come first. */
const KEY: RegExp = /\w+=/y;

/**
 * Text that is a comment, a here-string or verbatim in one of PowerShell's parsing modes but not in
 * the other, and that goes on to something which makes the difference matter.
 */
const AMBIGUOUS: RegExp = new RegExp(
  `<#|${HERE_HEADER.source}|(?:#|[-\u2013-\u2015]{2}%)[^\\r\\n]*?(?:[${SINGLE}${DOUBLE}\`\\0]|<#|\\$[({])`,
  "y",
);

/** A subexpression that has the same end whether or not its quotes and comments are respected. */
const SIMPLE_SUBEXPRESSION: RegExp = new RegExp(
  `^(?:[^${SINGLE}${DOUBLE}#\`%{]|'[^${SINGLE}()]*')*$`,
);

/**
 * Reads one piece of a word that is not a bare value.
 *
 * @param source - The template, inside a word.
 * @returns The piece, with its values.
 * @throws {ConfigurationError} When a value cannot be placed with certainty.
 */
function readPiece(source: Source): string {
  if (source.peek(/\0/y)) {
    source.refuse("touches other syntax: put the word in double quotes, or an operator in spaces");
  }
  const subexpression = readSubexpression(source);
  if (subexpression ? !SIMPLE_SUBEXPRESSION.test(subexpression) : source.peek(AMBIGUOUS)) {
    source.refuse("follows a #, --%, @' or $( that PowerShell may read in two ways: quote it");
  }
  return (
    subexpression ||
    readIndex(source) ||
    readEscape(source) ||
    readQuoted(source) ||
    source.take(/\$\$|./sy)
  );
}

/**
 * Reads a word: everything up to the next space, bracket or separator outside quotes.
 *
 * @param source - The template, at a word's first character.
 * @param place - Where the word stands.
 * @returns The word, with its values.
 */
export function readWord(source: Source, place: WordPlace): string {
  const { first, isKey, mode } = place;
  let text = source.take(isKey && source.peek(KEY) ? KEY : OPERATOR);
  // Among a command's arguments, an assignment or a cast is only the start of a word.
  if (first || /^$|>$/.test(text)) {
    // An operand that opens with a bracket is ordinary code, which the caller reads on.
    if (source.peek(BRACKET)) return text;
    if (source.peek(HERE_HEADER)) return text + readHereString(source);
  }
  text += readBareValue(source, mode, first && !text);
  while (!source.filled && source.peek(WORD_CHARACTER)) text += readPiece(source);
  return text;
}
