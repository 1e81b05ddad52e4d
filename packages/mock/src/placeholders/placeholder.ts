import { tmpdir } from "node:os";
import { oneOf, where } from "@shell-next/core/internal";

/**
 * What a placeholder stands for.
 * - `text`: any text that is not empty.
 * - `id`: ASCII letters and digits.
 * - `uuid`: a UUID.
 * - `time`: a number, or a date or time in ISO 8601 or as `Date` prints it.
 * - `tmpdir`: the host's folder for temporary files.
 * - `tempPath`: something directly in that folder, such as the result of `mkdtemp`.
 */
export type PlaceholderKind = (typeof KINDS)[number];

/** The kinds, as they are written in a placeholder. */
const KINDS = ["text", "id", "uuid", "time", "tmpdir", "tempPath"] as const;

/** Finds placeholders, such as `{{uuid:job}}`. Its one group makes `split` keep them. */
export const PLACEHOLDER: RegExp = new RegExp(`(\\{\\{(?:${KINDS.join("|")}):\\w+\\}\\})`, "g");

/** The source of an expression for a UUID of any version. */
export const UUID: string = String.raw`[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`;

/** The forms of a time: since the epoch, ISO 8601 with the separators that file names use, and `Date`'s own two. */
const TIME_FORMS: readonly string[] = [
  String.raw`\d{10}(?:\d{3}){0,3}(?:\.\d+)?`,
  String.raw`\d{4}-?\d\d-?\d\d(?:[T_ -]?\d\d[:.-]?\d\d(?:[:.-]?\d\d(?:[.,-]?\d{3,9})?)?(?:Z|[+-]\d\d:\d\d)?)?`,
  String.raw`[A-Z][a-z]{2},? (?:\d\d \w{3}|\w{3} \d\d) \d{4} [\d:]{8} GMT(?:[+-]\d{4} \([^()]+\))?`,
];

/** The source of an expression for a time. */
export const TIME: string = `(?:${TIME_FORMS.join("|")})(?!\\d)`;

/**
 * Makes a placeholder, for a value that differs on every run. It matches that value in an expectation's
 * command or input, and stands for the same value from then on, in output too.
 *
 * @param name - Letters, digits and underscores. It tells two placeholders of one kind apart.
 * @param kind - What it may match.
 * @returns Text, such as `{{uuid:job}}`, to put in a command, input or output.
 * @throws {ConfigurationError} When the name or the kind is not valid.
 */
export function placeholder(name: string, kind: PlaceholderKind = "text"): string {
  oneOf(...KINDS)(kind, "kind");
  where(
    "letters, digits and underscores",
    (value) => typeof value === "string" && /^\w+$/.test(value),
  )(name, "name");
  return `{{${kind}:${name}}}`;
}

/**
 * Reads a placeholder's kind.
 *
 * @param token - The placeholder.
 * @returns The kind.
 */
export function kindOf(token: string): PlaceholderKind {
  return token.slice("{{".length, token.indexOf(":")) as PlaceholderKind;
}

/**
 * Looks for placeholders.
 *
 * @param text - The text.
 * @returns Whether it has one.
 */
export function hasPlaceholder(text: string): boolean {
  return text.search(PLACEHOLDER) >= 0;
}

/**
 * Makes text stand for itself in an expression.
 *
 * @param text - The text.
 * @returns The source of an expression that matches it.
 */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/**
 * Says what the values of a kind look like.
 *
 * @param kind - Any kind but `text`, which has no shape.
 * @returns The source of an expression.
 */
export function shapeOf(kind: Exclude<PlaceholderKind, "text">): string {
  // On macOS the real path of the temporary folder starts with /private.
  const folder = (): string => `(?:/private)?${escapeRegExp(tmpdir())}`;
  switch (kind) {
    case "id":
      return "[A-Za-z0-9]+";
    case "uuid":
      return UUID;
    case "time":
      // A fake clock can make the time since the epoch any number.
      return `${TIME}|\\d+`;
    case "tmpdir":
      return folder();
    default:
      return String.raw`${folder()}[\\/][^\\/\s'"]+`;
  }
}
