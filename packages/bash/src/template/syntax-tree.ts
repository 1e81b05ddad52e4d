/** Stands in a word's text for a piece that only running the script would tell. No text holds it. */
export const UNKNOWN: string = "\0";

/** One word of a command. An interpolated array gives one for each item. */
export interface Word {
  /** As written, with a NUL for each value, and less line continuations outside quotes. */
  raw: string;
  /** Without quotes, with its values in place, and with `UNKNOWN` for each expansion or wildcard. */
  text: string;
  /** The text without the values. */
  literal: string;
  /** Its values, not counting those that a substitution in it receives. */
  readonly values: PlacedValue[];
  /** Whether an unquoted expansion could make several words of it. */
  splits: boolean;
  /** Whether it has a brace expansion, which deals its values out among several words. */
  hasBraces: boolean;
}

/** A value, or one item of an array. */
export interface PlacedValue {
  /** Its place among the template's values. */
  readonly index: number;
  readonly text: string;
}

/** A piece of syntax that gives its words a meaning. */
export interface Construct {
  /**
   * `command`: the assignments, name and arguments of a simple command. `conditional`: the inside of
   * `[[ ]]`. `loop`: the variable of `for` or `select`, then any `in` and list. `coproc`: its name.
   */
  readonly kind: "command" | "conditional" | "loop" | "coproc";
  readonly words: Word[];
}

/**
 * Starts a word.
 *
 * @returns A word with nothing in it.
 */
export function emptyWord(): Word {
  return { raw: "", text: "", literal: "", values: [], splits: false, hasBraces: false };
}

/**
 * Adds to a word what the template's own text puts there.
 *
 * @param word - The word.
 * @param text - Text without its quotes, or `UNKNOWN`.
 */
export function addLiteral(word: Word, text: string): void {
  word.text += text;
  word.literal += text;
}

/**
 * Adds a value to a word.
 *
 * @param word - The word.
 * @param value - The value.
 * @returns The word.
 */
export function addValue(word: Word, value: PlacedValue): Word {
  word.text += value.text;
  word.values.push(value);
  return word;
}
