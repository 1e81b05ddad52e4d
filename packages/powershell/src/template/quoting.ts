/**
 * The characters that PowerShell takes for a single and for a double quote, as the inside of a
 * character class. The typographic ones open and close strings just as the plain ones do.
 */
export const SINGLE: string = "'\u2018-\u201b";
export const DOUBLE: string = '"\u201c-\u201e';

/** What ends a word in a command's arguments and in an expression alike, as a character class. */
export const DELIMITERS: string = " \\t\\r\\n(){},;|&";

/** What must be escaped in each kind of string. `@` could complete the end of a here-string. */
const VERBATIM_SPECIAL: RegExp = new RegExp(`[${SINGLE}]`, "g");
const EXPANDABLE_SPECIAL: RegExp = new RegExp(`[${DOUBLE}\`$@]`, "g");

/**
 * Escapes text for the inside of a single-quoted string.
 *
 * @param text - Any text.
 * @returns The text with each quote doubled.
 */
export function escapeVerbatim(text: string): string {
  return text.replace(VERBATIM_SPECIAL, "$&$&");
}

/**
 * Escapes text for the inside of a double-quoted string or here-string.
 *
 * @param text - Any text.
 * @returns One line that is never empty, so that it cannot join the text around it into syntax.
 */
export function escapeExpandable(text: string): string {
  const escaped = text.replace(EXPANDABLE_SPECIAL, "`$&");
  return escaped.replaceAll("\r", "`r").replaceAll("\n", "`n") || "$()";
}

/**
 * Makes text a string of its own.
 *
 * @param text - Any text.
 * @returns A single-quoted string.
 */
export function singleQuote(text: string): string {
  return `'${escapeVerbatim(text)}'`;
}
