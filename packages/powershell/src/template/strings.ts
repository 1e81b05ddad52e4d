import { DOUBLE, escapeExpandable, escapeVerbatim, SINGLE, singleQuote } from "./quoting.js";
import { SLOT, type Source } from "./source.js";

/** The start of a here-string of either kind, through the end of its line. */
export const HERE_HEADER: RegExp = new RegExp(
  `@[${SINGLE}${DOUBLE}](?:[^\\S\\r\\n]|\u0085)*(?:\\r\\n?|\\n)`,
  "y",
);

/** The parts of strings, as PowerShell's tokenizer reads them. One left open runs to the end. */
const SINGLE_STRING: RegExp = new RegExp(`[${SINGLE}][^${SINGLE}]*[${SINGLE}]?`, "y");
const DOUBLE_QUOTE: RegExp = new RegExp(`[${DOUBLE}]`, "y");
const DOUBLE_END: RegExp = new RegExp(`[${DOUBLE}](?![${DOUBLE}])`, "y");
const DOUBLE_HERE_END: RegExp = new RegExp(`(?<=[\\r\\n])[${DOUBLE}]@`, "y");
const SINGLE_HERE_BODY: RegExp = new RegExp(`.*?(?<=[\\r\\n])[${SINGLE}]@|.*`, "sy");
const SINGLE_HERE_END: RegExp = new RegExp(`(?:\\r\\n?|\\n)[${SINGLE}]@$`);
const PLAIN_TEXT: RegExp = new RegExp(`[${DOUBLE}]{2}|[^${DOUBLE}\`$]+|\\$\\$|.`, "sy");

/** A backtick with the character it escapes, and a variable whose name is in braces. */
const ESCAPE: RegExp = /`.?/sy;
const BRACED_VARIABLE: RegExp = /\$\{(?:`.|[^}])*\}?/sy;

/** A dollar sign, perhaps with a name, that the value which follows would add to. */
const OPEN_VARIABLE: RegExp = /\$[\p{L}\p{Nd}_?:]*(?=\0)/uy;

/**
 * Reads syntax that works alike in code and in double quotes, and that can hold no value.
 *
 * @param source - The template.
 * @returns An escape or a braced variable, or an empty string if neither comes next.
 * @throws {ConfigurationError} When a value stands in it.
 */
export function readEscape(source: Source): string {
  return (
    source.literal(source.take(ESCAPE), "after a backtick") ||
    source.literal(source.take(BRACED_VARIABLE), "in a variable's name")
  );
}

/**
 * Reads a `$( )` inside a string or word. PowerShell finds its end by counting parentheses, even
 * those in quotes, so no quoting is safe there.
 *
 * @param source - The template.
 * @returns The subexpression, or an empty string if none comes next.
 * @throws {ConfigurationError} When a value stands in it.
 */
export function readSubexpression(source: Source): string {
  let text = source.take(/\$\(/y);
  for (let depth = text ? 1 : 0; depth > 0; ) {
    const piece = source.take(/[^()]*[()]?/y);
    depth += piece.endsWith("(") ? 1 : -1;
    text += piece;
  }
  return source.literal(text, "in a $( ) within a string or word");
}

/**
 * Reads the rest of a double-quoted string or here-string.
 *
 * @param source - The template, just past the opening.
 * @param end - What closes the string.
 * @returns The rest, with its values.
 */
function readExpandable(source: Source, end: RegExp): string {
  let text = "";
  while (!source.filled && !source.peek(end)) {
    const variable = source.take(OPEN_VARIABLE);
    if (variable) text += variable === "$" ? "`$" : `${variable}$()`;
    text +=
      readEscape(source) ||
      readSubexpression(source) ||
      source.fill(source.take(PLAIN_TEXT), escapeExpandable);
  }
  return text + source.take(end);
}

/**
 * Reads a here-string. A single-quoted one has no escapes, so one that holds a value is turned into
 * the ordinary string with the same text.
 *
 * @param source - The template, at a here-string's header.
 * @returns The string, with its values.
 * @throws {ConfigurationError} When a value stands in one that is never closed.
 */
export function readHereString(source: Source): string {
  const header = source.take(HERE_HEADER);
  if (new RegExp(`[${DOUBLE}]`).test(header)) {
    return header + readExpandable(source, DOUBLE_HERE_END);
  }
  const body = source.take(SINGLE_HERE_BODY);
  if (!body.includes(SLOT)) return header + body;
  if (!SINGLE_HERE_END.test(body)) source.refuse("stands in a here-string that is never closed");
  return source.fill(singleQuote(body.replace(SINGLE_HERE_END, "")), escapeVerbatim);
}

/**
 * Reads a quoted string. A doubled single quote reads as two strings, which comes to the same.
 *
 * @param source - The template.
 * @returns The string with its values, or an empty string if none comes next.
 */
export function readQuoted(source: Source): string {
  const opening = source.take(DOUBLE_QUOTE);
  return opening
    ? opening + readExpandable(source, DOUBLE_END)
    : source.fill(source.take(SINGLE_STRING), escapeVerbatim);
}
