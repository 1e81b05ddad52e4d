import { fileURLToPath } from "node:url";
import { ConfigurationError } from "../errors/families.js";
import { phrase, verbatim } from "../errors/phrase.js";

/** Returns a valid value in its stored form, or throws a `ConfigurationError` that names it. */
export type Check<Value> = (value: unknown, name: string) => Value;

/**
 * Refuses a value. Text is described and never quoted, since it may be a secret.
 *
 * @param name - The option or argument.
 * @param expectation - What it must be.
 * @param value - What it was.
 * @throws {ConfigurationError} Always.
 */
export function refuse(name: string, expectation: string, value: unknown): never {
  const plain = value == null || typeof value === "number" || typeof value === "boolean";
  const type = Array.isArray(value) ? "array" : typeof value;
  const found = plain ? String(value) : `${value === "" ? "an empty" : "this"} ${type}`;
  throw new ConfigurationError(verbatim(`${name} must be ${expectation}, not ${found}`));
}

/**
 * Makes a check from a test.
 *
 * @param expectation - What a valid value is, for the message.
 * @param test - Whether a value is valid.
 * @returns A check that stores the value as it is.
 */
export function where<Value>(expectation: string, test: (value: never) => boolean): Check<Value> {
  return (value, name) =>
    test(value as never) ? (value as Value) : refuse(name, expectation, value);
}

/**
 * Makes a check for a fixed set of words.
 *
 * @param choices - The valid words.
 * @returns The check.
 */
export function oneOf<const Choice extends string>(...choices: Choice[]): Check<Choice> {
  const listed = choices.map((choice) => `"${choice}"`).join(" or ");
  return where(listed, (value) => choices.includes(value));
}

/**
 * Makes a check for a whole number in a range.
 *
 * @param least - The lowest valid value.
 * @param most - The highest valid value.
 * @returns The check.
 */
export function integer(least: number, most: number): Check<number> {
  const expectation = `a whole number from ${least} to ${most}`;
  return where(
    expectation,
    (value: number) => Number.isInteger(value) && value >= least && value <= most,
  );
}

/**
 * Makes a check for an array.
 *
 * @param check - The check for each item.
 * @returns A check that stores a frozen copy.
 */
export function listOf<Item>(check: Check<Item>): Check<readonly Item[]> {
  return (value, name) =>
    Array.isArray(value)
      ? Object.freeze(Array.from(value, (item, index) => check(item, `${name}[${index}]`)))
      : refuse(name, "an array", value);
}

/**
 * Lists an object's fields.
 *
 * @param value - What should be an object. A `Map` or promise would pass for an empty one.
 * @param name - Its name, for the message.
 * @returns Its own entries.
 * @throws {ConfigurationError} When it is anything else.
 */
export function entriesOf(value: unknown, name: string): [string, unknown][] {
  const isObject = Object.prototype.toString.call(value) === "[object Object]";
  return isObject ? Object.entries(value as object) : refuse(name, "an object", value);
}

/**
 * Makes a check for an object with known fields, all optional.
 *
 * @param checks - The check for each field.
 * @returns A check that stores a frozen copy without `undefined` fields, and refuses unknown ones.
 */
export function fieldsOf<Shape>(
  checks: { [Key in keyof Shape]-?: Check<Shape[Key]> },
): Check<Shape> {
  const known = new Map<string, Check<unknown>>(Object.entries(checks));
  return (value, name) => {
    const copy: Record<string, unknown> = {};
    for (const [key, field] of entriesOf(value, name)) {
      const check = known.get(key);
      if (!check) {
        const options = [...known.keys()].join(", ");
        throw new ConfigurationError(
          phrase`Unknown option ${verbatim(name)}.${key}; the known ones are ${verbatim(options)}`,
        );
      }
      if (field !== undefined) copy[key] = check(field, `${name}.${key}`);
    }
    return Object.freeze(copy) as Shape;
  };
}

/**
 * Checks text that is bound for a shell or the operating system.
 *
 * @param value - What should be a string.
 * @param name - Its name, for the message.
 * @returns The string.
 * @throws {ConfigurationError} When it is not one, or could not arrive exactly.
 */
export function checkText(value: unknown, name: string): string {
  if (typeof value !== "string") refuse(name, "a string", value);
  if (value.includes("\0")) {
    throw new ConfigurationError(
      verbatim(`${name} contains a NUL character, which no shell can carry`),
    );
  }
  if (!value.isWellFormed()) {
    throw new ConfigurationError(
      verbatim(`${name} contains a lone surrogate, which UTF-8 cannot encode`),
    );
  }
  return value;
}

/**
 * Checks a path or a name.
 *
 * @param value - What should be text that is not empty.
 * @param name - Its name, for the message.
 * @returns The string.
 * @throws {ConfigurationError} When it is not valid.
 */
export function checkName(value: unknown, name: string): string {
  return checkText(value, name) || refuse(name, "a string that is not empty", value);
}

/**
 * Checks the path of a file or folder.
 *
 * @param value - What should be a path, or a file URL as an object or as text.
 * @param name - Its name, for the message.
 * @returns The path.
 * @throws {ConfigurationError} When it is not valid.
 */
export function checkPath(value: unknown, name: string): string {
  const isUrl = value instanceof URL || (typeof value === "string" && value.startsWith("file://"));
  try {
    return checkName(isUrl ? fileURLToPath(value) : value, name);
  } catch (cause) {
    if (cause instanceof ConfigurationError) throw cause;
    throw new ConfigurationError(phrase`${verbatim(name)} must be a path or a file URL: ${cause}`);
  }
}

/** Accepts `true` and `false` alone, so that `"false"` is not taken for true. */
export const checkBoolean: Check<boolean> = where(
  "true or false",
  (value) => typeof value === "boolean",
);

/** Accepts milliseconds. `Infinity` lifts a deadline that a default had set. */
export const checkDuration: Check<number> = where(
  "0 or more milliseconds",
  (value) => typeof value === "number" && value >= 0,
);

/** Accepts the standard cancellation signal. */
export const checkSignal: Check<AbortSignal> = where(
  "an AbortSignal",
  (value: object) => value instanceof AbortSignal,
);
