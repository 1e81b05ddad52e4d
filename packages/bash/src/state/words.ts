import { quote } from "../syntax/quote.js";
import type { Bytes } from "./model.js";

/** What the letters after a backslash stand for in `$'...'`. */
const ESCAPES: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  E: "\x1b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** The next piece of a word: the start of `"..."` or `$'...'`, `'...'`, an escape, or plain text. */
const PIECE = /("|\$')|'([^']*)'|\\(.)|([^ \n"'$\\\])]+)/sy;

/** Bytes that are written as escapes, since the locale or Bash's own markers could change them. */
const UNPRINTABLE = /[^\t\n -~]/;

/**
 * Encodes text as Bash holds it.
 *
 * @param text - Any text.
 * @returns Its UTF-8.
 */
export function toBytes(text: string): Bytes {
  return Buffer.from(text).toString("latin1");
}

/**
 * Decodes what Bash holds.
 *
 * @param bytes - UTF-8.
 * @returns The text.
 */
export function fromBytes(bytes: Bytes): string {
  return Buffer.from(bytes, "latin1").toString();
}

/**
 * Makes bytes one Bash word that stands for itself.
 *
 * @param bytes - Any but NUL.
 * @returns The word, in ASCII.
 */
export function quoteBytes(bytes: Bytes): string {
  if (!UNPRINTABLE.test(bytes)) return quote(bytes);
  const escaped = bytes.replace(
    /[^ -~]|['\\]/g,
    (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
  return `$'${escaped}'`;
}

/** Reads the listings in which Bash quotes its own values, such as those of `declare -p` and `trap -p`. */
export class ListingReader {
  readonly #text: Bytes;
  #position = 0;

  /**
   * Starts at the first byte.
   *
   * @param text - The listing.
   */
  constructor(text: Bytes) {
    this.#text = text;
  }

  /**
   * Passes over a pattern, if it comes next.
   *
   * @param pattern - One with the sticky flag.
   * @returns The match, or null.
   */
  take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#position;
    const match = pattern.exec(this.#text);
    if (match) this.#position = pattern.lastIndex;
    return match;
  }

  /**
   * Reads up to the next unquoted space, line end, `]` or `)`.
   *
   * @returns The word, without its quoting.
   */
  word(): Bytes {
    let word = "";
    for (let piece = this.take(PIECE); piece; piece = this.take(PIECE)) {
      const [, opening, single, escaped, plain] = piece;
      if (opening === '"') word += this.#quoted(/([^"\\]+)|\\(.)/sy, (byte) => byte);
      else if (opening) word += this.#quoted(/([^'\\]+)|\\([0-7]{3}|.)/sy, unescapeByte);
      else word += single ?? escaped ?? plain;
    }
    return word;
  }

  /**
   * Reads up to a closing quote, and passes over it.
   *
   * @param part - Matches plain text, or else an escape.
   * @param resolve - Gives the byte for what follows a backslash.
   * @returns The bytes.
   */
  #quoted(part: RegExp, resolve: (escaped: string) => Bytes): Bytes {
    let bytes = "";
    for (let match = this.take(part); match; match = this.take(part)) {
      bytes += match[1] ?? resolve(match[2] as string);
    }
    this.#position += 1;
    return bytes;
  }
}

/**
 * Reads one escape of `$'...'`.
 *
 * @param escaped - A letter, or three octal digits.
 * @returns The byte.
 */
function unescapeByte(escaped: string): Bytes {
  if (escaped.length > 1) return String.fromCharCode(Number.parseInt(escaped, 8));
  return ESCAPES[escaped] ?? escaped;
}
