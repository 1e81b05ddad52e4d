import { ConfigurationError } from "@shell-next/core";
import type { Template } from "@shell-next/core/internal";
import type { Construct, PlacedValue, Word } from "./syntax-tree.js";

/** Holds a value's place in the text. No valid script or value contains it. */
export const SLOT = "\0";

/** Levels of nested syntax: far above real use, and far below what would overflow the stack. */
const MAX_NESTING: number = 100;

/** A template being read from left to right, and what has been found in it so far. */
export class Source {
  /** The script, with a `SLOT` for each value. It is cut short while a heredoc is read. */
  text: string;
  position = 0;
  readonly values: Template["values"];
  /** What replaces each slot. Its length is the index of the next value. */
  readonly replacements: string[] = [];
  /** For each value, whether it stands in quotes or a heredoc. */
  readonly inQuotes: boolean[] = [];
  /** The commands, at every level of nesting. */
  readonly constructs: Construct[] = [];
  readonly #labels: Template["labels"];
  #nesting = 0;

  /**
   * Starts at the beginning.
   *
   * @param template - Validated parts and values.
   */
  constructor(template: Template) {
    this.text = template.parts.join(SLOT);
    this.values = template.values;
    this.#labels = template.labels;
  }

  /** Whether nothing is left to read. */
  get done(): boolean {
    return this.position >= this.text.length;
  }

  /**
   * Looks ahead.
   *
   * @param pattern - A sticky pattern.
   * @returns The text that it matches here, if any.
   */
  peek(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    return pattern.exec(this.text)?.[0];
  }

  /**
   * Moves past a match.
   *
   * @param pattern - A sticky pattern.
   * @returns The text that it matches here, if any.
   */
  take(pattern: RegExp): string | undefined {
    const match = this.peek(pattern);
    this.position += match?.length ?? 0;
    return match;
  }

  /**
   * Moves past a match in which no value may stand.
   *
   * @param pattern - A sticky pattern.
   * @param where - What to say of a value inside it.
   * @returns The text that it matches here, if any.
   */
  skip(pattern: RegExp, where: string): string | undefined {
    const match = this.take(pattern);
    if (match?.includes(SLOT)) this.refuse(where);
    return match;
  }

  /**
   * Reads a construct in which no value may stand.
   *
   * @param where - What to say of a value inside it.
   * @param read - Reads the construct.
   */
  forbid(where: string, read: () => void): void {
    const first = this.replacements.length;
    read();
    if (this.replacements.length > first) this.refuse(where, first);
  }

  /**
   * Reads a construct that may hold others of its kind.
   *
   * @param read - Reads the construct.
   * @throws {ConfigurationError} Past the limit of nesting.
   */
  nest(read: () => void): void {
    if (++this.#nesting > MAX_NESTING) {
      throw new ConfigurationError(`The template nests past the limit of ${MAX_NESTING} levels`);
    }
    read();
    this.#nesting -= 1;
  }

  /**
   * Replaces the next value, which must be a single one.
   *
   * @param write - Quotes it for its place.
   * @param inQuotes - Whether that is in quotes or a heredoc.
   * @returns The value.
   */
  fill(write: (value: string) => string, inQuotes: boolean = true): string {
    const value = this.values[this.replacements.length];
    if (typeof value !== "string") {
      this.refuse("is an array, which is several words, so it must stand alone, outside quotes");
    }
    this.inQuotes[this.replacements.length] = inQuotes;
    this.replacements.push(write(value));
    return value;
  }

  /**
   * Checks the next value for a heredoc, where some versions of Bash drop the two bytes that they
   * use internally to mark quoted text.
   *
   * @param value - The value.
   * @returns The value.
   */
  checkHeredocBytes(value: string): string {
    const marked = value.includes("\x01") || value.includes("\x7f");
    return marked ? this.refuse("holds U+0001 or U+007F, which a heredoc may drop") : value;
  }

  /**
   * Gives up on text that Bash may read in more than one way, and on all that follows it.
   *
   * @param what - The construct.
   */
  refuseRest(what: string): void {
    const slot = this.text.indexOf(SLOT, this.text.lastIndexOf("\n", this.position - 1) + 1);
    const first =
      slot < 0 ? this.replacements.length : this.text.slice(0, slot).split(SLOT).length - 1;
    if (first < this.values.length) {
      this.refuse(`is beside or after ${what}, so how Bash would read it is not certain`, first);
    }
    this.position = this.text.length;
  }

  /**
   * Refuses a word's first value, if it has one.
   *
   * @param word - The word.
   * @param reason - Completes "Template value 1 ...".
   */
  refuseWord({ values: [first] }: Word, reason: string): void {
    if (first) this.refuse(reason, first.index);
  }

  /**
   * Refuses the first of some values that is not of a safe form.
   *
   * @param values - The values.
   * @param safe - Matches the safe ones.
   * @param reason - Completes "Template value 1 ...".
   */
  require(values: readonly PlacedValue[], safe: RegExp, reason: string): void {
    const unsafe = values.find(({ text }) => !safe.test(text));
    if (unsafe) this.refuse(reason, unsafe.index);
  }

  /**
   * Refuses a value, without showing it.
   *
   * @param reason - Completes "Template value 1 ...".
   * @param index - Which value; the next by default.
   * @throws {ConfigurationError} Always.
   */
  refuse(reason: string, index: number = this.replacements.length): never {
    throw new ConfigurationError(`${this.#labels[index]} ${reason}`);
  }
}
