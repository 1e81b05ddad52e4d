import { readExpansion, readGroup } from "./expansion.js";
import { quoteValue, readQuoted } from "./quotes.js";
import type { Reader } from "./reader.js";
import type { Source } from "./source.js";
import { addLiteral, addValue, emptyWord, UNKNOWN, type Word } from "./syntax-tree.js";

/** What separates words within a line. A line continuation leaves nothing behind. */
export const BLANKS = /([ \t]|\\\n)+/y;

/** What follows a whole word. */
const WORD_END = /(\\\n)*([ \t\n;&|()]|[<>](?!\()|$)/y;

/** A value that is a whole word. */
const LONE_SLOT: RegExp = /\0(?=[ \t\n;&|)]|[<>](?!\()|$)/y;

/** What would be syntax if `name[` turned out to be no subscript: a separator, or a lone parenthesis. */
const AMBIGUOUS_IN_SUBSCRIPT = /[#\n;&|]|<<|\((?![^()\]]*\))|(?<!\([^()[]*)\)/y;

/**
 * Moves past a comment.
 *
 * @param source - The template, where a word could start.
 * @returns Whether one stood here.
 */
export function skipComment(source: Source): boolean {
  return source.skip(/#[^\n]*/y, "is in a comment") !== undefined;
}

/**
 * Reads the items of `name=(...)`, and its closing parenthesis.
 *
 * @param reader - The list that the assignment is in.
 * @param word - The assignment, which takes on the items' values.
 */
function readArrayItems(reader: Reader, word: Word): void {
  const { source } = reader;
  while (!source.done && !source.take(/\)/y)) {
    if (source.take(BLANKS) || skipComment(source)) continue;
    if (reader.heredocs.length === 0 && source.take(/\n/y)) continue;
    if (source.peek(WORD_END) === undefined) {
      const items = readArray(reader) ?? [readWord(reader, true)];
      for (const value of items.flatMap(({ values }) => values)) word.values.push(value);
    } else source.refuseRest("an array assignment that holds more than words");
  }
}

/**
 * Reads brackets or parentheses that are part of a word.
 *
 * @param reader - The list that the word is in.
 * @param word - The word so far.
 * @param isItem - Whether the word is an item of `name=(...)`.
 * @returns Whether some stood here.
 */
function readBrackets(reader: Reader, word: Word, isItem: boolean): boolean {
  const { source } = reader;
  const opening = source.take(/[<>]?\(|\[/y);
  if (opening === undefined) return false;
  addLiteral(word, opening === "[" ? "[" : UNKNOWN);
  if (opening.length === 2) reader.readSubstitution(false);
  else if (opening === "[") {
    if (/^\{?[a-z_]\w*$/i.test(word.raw) || (isItem && word.raw === "")) {
      source.forbid("is in an array subscript, which Bash evaluates", () =>
        readGroup(reader, "[]", AMBIGUOUS_IN_SUBSCRIPT),
      );
    }
  } else if (word.raw.endsWith("=")) source.nest(() => readArrayItems(reader, word));
  else {
    source.forbid("is in a pattern group, whose meaning depends on extglob", () =>
      readGroup(reader, "()", /[#\n]|<</y),
    );
  }
  return true;
}

/**
 * Reads an interpolated array that stands alone.
 *
 * @param reader - The list that it is in, where a word could start.
 * @returns A word for each item, or undefined if no such array stands here.
 */
export function readArray(reader: Reader): Word[] | undefined {
  const { source } = reader;
  const index = source.replacements.length;
  const items = source.values[index];
  if (typeof items !== "object" || !source.take(LONE_SLOT)) return undefined;
  // An empty array leaves a space, so that its neighbours cannot join.
  source.replacements.push(items.map((item) => quoteValue(reader, item)).join(" ") || " ");
  return items.map((text) => addValue(emptyWord(), { index, text }));
}

/**
 * Reads one word, and quotes the values in it.
 *
 * @param reader - The list that the word is in.
 * @param isItem - Whether the word is an item of `name=(...)`.
 * @returns The word.
 */
export function readWord(reader: Reader, isItem: boolean = false): Word {
  const { source } = reader;
  const word = emptyWord();
  let unquoted = "";
  let last = "";
  while (source.peek(WORD_END) === undefined || (/[=?*+@!]/.test(last) && source.peek(/\(/y))) {
    if (source.take(/\\\n/y)) continue;
    const start = source.position;
    const plain = source.take(/[^\0 \t\n;&|<>()[$`\\"']+/y);
    if (plain !== undefined) {
      unquoted += plain;
      addLiteral(word, plain.replace(word.raw === "" ? /^~|[*?]/g : /[*?]/g, UNKNOWN));
      word.splits ||= /[*?]/.test(plain);
    } else if (!readBrackets(reader, word, isItem) && !readQuoted(reader, word)) {
      readExpansion(reader, word, "bare");
    }
    word.raw += source.text.slice(start, source.position);
    last = plain?.at(-1) ?? "";
  }
  if (/^[^{]*\{.*(,|\.\.)/s.test(unquoted)) {
    word.hasBraces = word.splits = true;
    word.text = word.text.replaceAll("{", UNKNOWN);
  }
  return word;
}
