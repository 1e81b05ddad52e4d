import { inspect } from "node:util";
import { phrase } from "../errors/phrase.js";
import { type Mask, NO_MASK } from "./mask.js";

/** What a value shows of itself. */
export interface Description {
  readonly label: string;
  readonly fields: object;
  /** Applies to the fields, nested ones included. */
  readonly mask?: Mask;
}

/** Characters of a text, items of a collection and levels of nesting shown: about one screen in all. */
const SHOWN = { characters: 160, items: 24, levels: 4 } as const;

/** The fields that hold our own words and ids. Masking those would give a short secret away. */
const OWN_WORDS: RegExp =
  /^(?:outcome|kind|type|backend|state|mode|end|stream|requirement|concurrency|closePolicy|overload|stdin|terminal|sessionId|commandId|activeCommandId)$/;

/** The fields in which the user names the keys, so that nothing in them is ours. */
const USER_RECORDS: RegExp = /^(?:tags|env)$/;

/**
 * Tells our own words from the user's text.
 *
 * @param parent - The name of the field that holds the record.
 * @param key - The name of a field in it.
 * @param value - That field's value.
 * @returns Whether it must be shown unmasked.
 */
function isOwnWord(parent: string, key: string, value: unknown): boolean {
  if (typeof value !== "string" || USER_RECORDS.test(parent)) return false;
  return OWN_WORDS.test(key) || (parent === "backend" && key === "name");
}

/**
 * Masks the user's text in parsed JSON, in place.
 *
 * @param record - An object or an array.
 * @param mask - Hides secrets.
 * @param parent - The name of the field that holds it.
 * @returns The same record.
 */
export function maskFields(
  record: Record<string, unknown>,
  mask: Mask,
  parent: string = "",
): Record<string, unknown> {
  for (const [key, value] of Object.entries(record)) {
    if (typeof value === "object" && value) maskFields(value as typeof record, mask, key);
    else if (typeof value === "string" && !isOwnWord(parent, key, value)) record[key] = mask(value);
  }
  return record;
}

/** Keys the method that gives a `Description`. A symbol keeps it out of users' completion lists. */
export const DESCRIBE: unique symbol = Symbol("describe");

/** A value whose `util.inspect` output is bounded and redacted. */
export abstract class Described {
  /**
   * Picks what to show, from stored state alone.
   *
   * @returns The label and fields.
   */
  abstract [DESCRIBE](): Description;

  /**
   * Formats the value for `util.inspect` and `console.log`.
   *
   * @returns The text.
   */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return format(this, NO_MASK, 0);
  }
}

/**
 * Shortens a text.
 *
 * @param text - Text that is already masked, since a cut could split a secret.
 * @param limit - The most characters to keep.
 * @returns Its start, with an ellipsis if there was more.
 */
export function shorten(text: string, limit: number = SHOWN.characters): string {
  return text.length > limit ? `${text.slice(0, limit)}…` : text;
}

/**
 * Formats the items of an array or the fields of an object.
 *
 * @param value - The collection.
 * @param mask - Hides secrets.
 * @param level - How deeply it is nested.
 * @param parent - The name of the field that holds it.
 * @returns The text, in its brackets.
 */
function formatCollection(value: object, mask: Mask, level: number, parent: string = ""): string {
  const isArray = Array.isArray(value);
  const entries = Object.entries(value).filter(([, item]) => isArray || item !== undefined);
  const shown = entries.slice(0, level < SHOWN.levels ? SHOWN.items : 0).map(([key, item]) => {
    const text = format(item, isOwnWord(parent, key, item) ? NO_MASK : mask, level + 1, key);
    return isArray ? text : `${shorten(USER_RECORDS.test(parent) ? mask(key) : key)}: ${text}`;
  });
  if (shown.length < entries.length) shown.push(`… ${entries.length - shown.length} more`);
  const [open, close] = isArray ? "[]" : "{}";
  const line = shown.join(", ");
  if (line.length <= SHOWN.characters / 2)
    return line ? `${open} ${line} ${close}` : `${open}${close}`;
  return `${open}\n${shown.join(",\n").replace(/^/gm, "  ")}\n${close}`;
}

/**
 * Formats any value.
 *
 * @param value - The value.
 * @param mask - Hides secrets.
 * @param level - How deeply it is nested.
 * @param parent - The name of the field that holds it.
 * @returns The text.
 */
function format(value: unknown, mask: Mask, level: number, parent: string = ""): string {
  if (typeof value === "string") return inspect(shorten(mask(value)), { breakLength: Infinity });
  if (typeof value !== "object" || value === null) return inspect(value);
  if (value instanceof Uint8Array) {
    return `<${value.length} bytes ${format(new TextDecoder().decode(value), mask, level)}>`;
  }
  if (value instanceof Error)
    return `[${value.name}: ${shorten(String(phrase`${value}`.masked(mask)))}]`;
  if (value instanceof RegExp) return `[${shorten(mask(String(value)))}]`;
  if (!(value instanceof Described)) return formatCollection(value, mask, level, parent);
  const { label, fields, mask: own = NO_MASK } = value[DESCRIBE]();
  return `${label} ${formatCollection(fields, (text) => mask(own(text)), level)}`;
}

/**
 * Formats a record as shell-next's own values are: strings, bytes, collections and nesting are cut
 * short with an ellipsis, and bytes show their full size.
 *
 * @param label - The record's type.
 * @param fields - The fields to show.
 * @param mask - Hides secrets.
 * @returns The text.
 */
export function boundedInspect(label: string, fields: object, mask: Mask = NO_MASK): string {
  return `${label} ${formatCollection(fields, mask, 0)}`;
}
