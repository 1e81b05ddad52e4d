import { MASKED } from "@shell-next/core/internal";
import { escapeRegExp, kindOf, PLACEHOLDER, shapeOf } from "./placeholder.js";

/** Finds placeholders, and the `***` that stands for a secret in a recording. */
const PLACEHOLDER_OR_SECRET: RegExp = new RegExp(
  `(${PLACEHOLDER.source.slice(1, -1)}|${escapeRegExp(MASKED)})`,
);

/** Characters of the text after a placeholder that decide where its value ends: few, to keep the expression small. */
const LOOKAHEAD: number = 32;

/** How to read the placeholders of a template. */
export interface TemplateRules {
  /** Whether `***` stands for any text. */
  readonly wildcards: boolean | undefined;
  /** Gives the value that a placeholder must have, if it has one already. */
  fixed(token: string): string | undefined;
  /** Gives a value that it may have although that lacks the shape of its kind. */
  fallback(token: string): string;
}

/** A place that takes any text, and the range that it has been tried with. */
interface Gap {
  readonly index: number;
  readonly start: number;
  end: number;
}

/**
 * Finds where the value of a placeholder ends.
 *
 * @param shape - The source of an expression for the value.
 * @param actual - The text.
 * @param start - Where the value starts.
 * @param following - What must come after it.
 * @returns The offset, or -1.
 */
function findEnd(shape: string, actual: string, start: number, following: string): number {
  const value = new RegExp(`(?:${shape})(?=${escapeRegExp(following.slice(0, LOOKAHEAD))})`, "y");
  value.lastIndex = start;
  return value.test(actual) ? value.lastIndex : -1;
}

/**
 * Compares text with a template. As in glob matching, a failure only ever lengthens the latest place
 * that takes any text, so no template can make the search exponential.
 *
 * @param template - Text with placeholders.
 * @param actual - The text.
 * @param rules - How to read the placeholders.
 * @returns The value of each placeholder, or undefined when the text does not fit.
 */
export function matchTemplate(
  template: string,
  actual: string,
  rules: TemplateRules,
): Map<string, string> | undefined {
  // Literal text is at the even indexes, and placeholders at the odd ones.
  const parts = template.split(rules.wildcards ? PLACEHOLDER_OR_SECRET : PLACEHOLDER);
  if (!actual.startsWith(parts[0] as string)) return undefined;
  const found = new Map<string, { index: number; value: string }>();
  let [index, at] = [1, (parts[0] as string).length];
  let gap: Gap | undefined;
  while (index < parts.length || at < actual.length) {
    const [token, following = ""] = [parts[index], parts[index + 1]];
    let end = -1;
    if (token === MASKED) gap = { index, start: at, end: at - 1 };
    else if (token) {
      const earlier = found.get(token);
      const value = earlier && earlier.index < index ? earlier.value : rules.fixed(token);
      const kind = kindOf(token);
      if (value !== undefined) end = actual.startsWith(value, at) ? at + value.length : -1;
      else if (kind === "text") gap = { index, start: at, end: at };
      else
        end = findEnd(
          `${shapeOf(kind)}|${escapeRegExp(rules.fallback(token))}`,
          actual,
          at,
          following,
        );
    }
    if (end < 0 || !actual.startsWith(following, end)) {
      if (!gap || gap.end >= actual.length) return undefined;
      [index, at] = [gap.index, gap.start];
      const next = parts[index + 1] as string;
      const earliest = index + 2 === parts.length ? actual.length - next.length : 0;
      end = gap.end = actual.indexOf(next, Math.max(gap.end + 1, earliest));
      if (end < 0) return undefined;
    }
    const taker = parts[index] as string;
    if (taker !== MASKED && (found.get(taker)?.index ?? index) >= index)
      found.set(taker, { index, value: actual.slice(at, end) });
    at = end + (parts[index + 1] as string).length;
    index += 2;
  }
  return new Map([...found].map(([token, { value }]) => [token, value]));
}
