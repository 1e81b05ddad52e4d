import { tmpdir } from "node:os";
import {
  escapeRegExp,
  PLACEHOLDER,
  type PlaceholderKind,
  placeholder,
  shapeOf,
  TIME,
  UUID,
} from "./placeholder.js";

/** Milliseconds from now within which a time is taken for a reading of the clock: enough for "a month ago". */
const RECENT_MS: number = 35 * 24 * 60 * 60 * 1000;

/** Finds the random end of a name: the six characters that `mkdtemp` adds, or the ten of `mktemp`. */
const RANDOM_END: RegExp = /(?:(?<=tmp\.)[A-Za-z0-9]{10}|[A-Za-z0-9]{6})(?![A-Za-z0-9])/g;

/** One kind of value that differs from run to run, and those of the kind that the app has used. */
interface Detector {
  readonly kind: PlaceholderKind;
  readonly pattern: RegExp;
  /** Tells such a value from a constant that looks like one. `before` is all the text before it. */
  readonly accepts: (value: string, before: string) => boolean;
  /** The placeholder for each value. */
  readonly tokens: Map<string, string>;
}

/**
 * Tells a reading of the clock from a fixed date, or a number of the same length.
 *
 * @param text - Something in the form of a time.
 * @returns Whether it is near the present.
 */
function isRecent(text: string): boolean {
  const readings = [
    Number(text.slice(0, 10)) * 1000,
    Date.parse(text.replace(/^(\d{4})-?(\d\d)-?(\d\d).*/, "$1-$2-$3")),
  ];
  return readings.some((time) => Math.abs(time - Date.now()) < RECENT_MS);
}

/** Finds the ids, times and temporary paths that an app sent, and writes placeholders in their place. */
export class PlaceholderDetector {
  /** The value of each placeholder that `apply` has put in. */
  readonly used: Record<string, string> = {};
  /** The length of the longest value. */
  longest = 0;
  readonly #detectors: readonly Detector[];
  /** What came before each random end in its name, so that the same letters elsewhere are left alone. */
  readonly #prefixes = new Map<string, string>();
  /** Placeholders that the run itself wrote as plain text. */
  readonly #reserved = new Set<string>();
  #count = 0;

  /**
   * Sets up the kinds of value to look for.
   *
   * @param patterns - The app's own kinds of value, or false to detect none of any kind.
   */
  constructor(patterns: readonly RegExp[] | false) {
    const always = (): boolean => true;
    const kinds: [PlaceholderKind, RegExp, Detector["accepts"]][] = [
      ...(patterns || []).map((pattern): (typeof kinds)[number] => [
        "text",
        new RegExp(pattern, `${pattern.flags.replace(/[gy]/g, "")}g`),
        (value) => value !== "",
      ]),
      ["tmpdir", new RegExp(`(?<![\\w.~-])${shapeOf("tmpdir")}(?![\\w.-])`, "g"), always],
      ["uuid", new RegExp(UUID, "g"), always],
      ["time", new RegExp(`(?<!\\d)${TIME}`, "g"), isRecent],
      // Longer ones are hashes, which depend on content and so are worth checking.
      ["id", /(?<![A-Za-z\d])[\da-f]{8,32}(?![A-Za-z\d])/g, (value) => /\d\D|\D\d/.test(value)],
      ["id", RANDOM_END, (value, before) => this.#isRandomEnd(value, before)],
    ];
    this.#detectors = (patterns ? kinds : []).map(([kind, pattern, accepts]) => ({
      kind,
      pattern,
      accepts,
      tokens: new Map(),
    }));
  }

  /**
   * Keeps new placeholders apart from text that already looks like one.
   *
   * @param text - Any text of the run.
   */
  reserve(text: string): void {
    for (const [token] of text.matchAll(PLACEHOLDER)) this.#reserved.add(token);
  }

  /**
   * Makes a placeholder for each new value in what the app sent.
   *
   * @param text - A command's word, input, a folder or a variable's value.
   */
  learn(text: string): void {
    this.#findTempNames(text);
    let rest = text;
    for (const detector of this.#detectors) {
      rest = this.#replace(rest, detector, (value, known) => {
        let token = known;
        while (!token || this.#reserved.has(token))
          token = placeholder(String(++this.#count), detector.kind);
        detector.tokens.set(value, token);
        this.longest = Math.max(this.longest, value.length);
        return token;
      });
    }
  }

  /**
   * Puts in the placeholders that have been learnt.
   *
   * @param text - Any text of the recording.
   * @returns The template for it.
   */
  apply(text: string): string {
    return this.#replaceKnown(text, (value, token) => {
      this.used[token] = value;
      return token;
    });
  }

  /**
   * Puts in only those that `apply` has used, whose values the recording would have shown anyway.
   *
   * @param text - Text that the recording must not show, such as a variable's value.
   * @returns The template for it.
   */
  applyUsed(text: string): string {
    return this.#replaceKnown(text, (value, token) => (token in this.used ? token : value));
  }

  /**
   * Replaces the values that have a placeholder.
   *
   * @param text - The text.
   * @param replace - Gives the replacement for one.
   * @returns The new text.
   */
  #replaceKnown(text: string, replace: (value: string, token: string) => string): string {
    return this.#detectors
      .filter(({ tokens }) => tokens.size > 0)
      .reduce(
        (rest, detector) =>
          this.#replace(rest, detector, (value, token) => (token ? replace(value, token) : value)),
        text,
      );
  }

  /**
   * Replaces the values of one kind, outside the placeholders that are already there.
   *
   * @param text - The text.
   * @param detector - The kind.
   * @param replace - Gives the replacement for a value, from its placeholder if it has one.
   * @returns The new text.
   */
  #replace(
    text: string,
    detector: Detector,
    replace: (value: string, token: string | undefined) => string,
  ): string {
    const replaceIn = (literal: string): string =>
      literal.replace(detector.pattern, (value, ...rest) => {
        const offset = rest.find((item) => typeof item === "number");
        if (!detector.accepts(value, literal.slice(0, offset))) return value;
        return replace(value, detector.tokens.get(value));
      });
    return text
      .split(PLACEHOLDER)
      .map((part, index) => (index % 2 ? part : replaceIn(part)))
      .join("");
  }

  /**
   * Notes the names under the temporary folder that look as if `mkdtemp` made them.
   *
   * @param text - What the app sent.
   */
  #findTempNames(text: string): void {
    const paths = new RegExp(String.raw`(?:${escapeRegExp(tmpdir())}|/tmp)([\\/][^\s'":;,]+)`, "g");
    for (const [, path] of text.matchAll(paths)) {
      for (const name of (path as string).split(/[\\/]/)) {
        for (const { 0: end, index } of name.matchAll(RANDOM_END)) {
          const prefix = name.slice(0, index);
          const isLast = index + end.length === name.length;
          // Only the characters next to it are kept, as the rest may become another placeholder.
          if ((isLast && /[-._]$/.test(prefix)) || /[a-z\d][A-Z]|[A-Z]{2}[a-z]/.test(end))
            this.#prefixes.set(end, prefix.slice(-1));
        }
      }
    }
  }

  /**
   * Recognizes the random end of a name that has been noted.
   *
   * @param value - The last characters of a word.
   * @param before - The text before them.
   * @returns Whether they are one.
   */
  #isRandomEnd(value: string, before: string): boolean {
    const prefix = this.#prefixes.get(value);
    return prefix !== undefined && before.endsWith(prefix);
  }
}
