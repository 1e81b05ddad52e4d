import { COLOUR } from "./colour.js";

/** A line that is worth hiding alone. Masking the `{` and `},` of a JSON key would wreck other output. */
const TELLING_LINE: RegExp = /[\p{L}\p{N}]|.{4}/u;

/** The control characters that Bash's `$'…'` writes as a letter. It writes the others in octal. */
const BASH_LETTERS: Readonly<Record<string, string>> = {
  "\x07": "\\a",
  "\b": "\\b",
  "\t": "\\t",
  "\n": "\\n",
  "\v": "\\v",
  "\f": "\\f",
  "\r": "\\r",
  "\x1b": "\\E",
};

/**
 * Escapes one character as Bash does in `$'…'`.
 *
 * @param character - A character that Bash does not count as printable.
 * @returns Its escape.
 */
function escapeForBash(character: string): string {
  const octal = [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`);
  return BASH_LETTERS[character] ?? octal.join("");
}

/** The ways in which quoting rewrites a text, beyond putting quoting characters into it. */
const REWRITES: readonly ((text: string) => string)[] = [
  (text) => text,
  // `set -x`, `printf %q` and `declare -p`, in a UTF-8 locale and then in the C locale.
  (text) => text.replace(/[\p{Cc}\p{Cn}\p{Zl}\p{Zp}]/gu, escapeForBash),
  (text) => text.replace(/[^ -~]/gu, escapeForBash),
  // A trace of several words, in which Bash before 5.3 leaves some control characters as they are.
  (text) => text.replace(/\P{ASCII}/gu, escapeForBash),
  // Bash's template in `$(…)`, and PowerShell's in double quotes, escape only line breaks.
  (text) => text.replaceAll("\n", "\\n"),
  (text) => text.replace(/[\r\n]/g, escapeForBash),
  // Bash's template in a heredoc parts some characters with an empty expansion.
  (text) => text.replace(/(?<=\n)|(?<=\\)(?=\n)|(?<=[^\0-~])(?=[\\$`])/g, () => "${0:0:0}"),
  // PowerShell takes typographic quotes for plain ones, so they are doubled too.
  (text) => text.replace(/[\u2018-\u201b]/g, "$&$&"),
  // cmd's template writes a path for a builtin with backslashes.
  (text) => text.replaceAll("/", "\\"),
  (text) => JSON.stringify(text).slice(1, -1),
];

/**
 * Lists the texts that give a secret away.
 *
 * @param secret - The secret. Line breaks around it are no part of it.
 * @returns The whole and each of its lines, as they are and as quoting rewrites them. None is empty.
 */
export function formsOf(secret: string): string[] {
  const lines = secret.split(/\r\n?|\n/).map((line) => line.trim());
  const whole = secret.replace(/^[\r\n]+|(?<![\r\n])[\r\n]+$/g, "");
  const parts = [whole, ...lines.filter((line) => TELLING_LINE.test(line))];
  // An unquoted expansion is split into words, which `echo` joins with single spaces.
  const unquoted = parts.map((part) => part.trim().replace(/[ \t\n]+/g, " "));
  const forms = [...new Set([...parts, ...unquoted])].flatMap((part) =>
    REWRITES.map((rewrite) => rewrite(part)),
  );
  // The search passes over colour codes.
  return [...new Set(forms.map((form) => form.replace(COLOUR, "")))].filter(Boolean);
}
