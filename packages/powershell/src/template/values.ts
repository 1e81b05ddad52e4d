import { type Command, ConfigurationError, type ProcessCommand } from "@shell-next/core";
import { checkText, isCommand, listOf, refuse } from "@shell-next/core/internal";
import { singleQuote } from "./quoting.js";

/** Data that keeps its type in PowerShell. A field that is `undefined` is left out. */
export type PowerShellData =
  | string
  | number
  | bigint
  | boolean
  | null
  | readonly PowerShellData[]
  | { readonly [name: string]: PowerShellData | undefined };

/** What may be interpolated into PowerShell's `script`. */
export type PowerShellValue = PowerShellData | Command | readonly (PowerShellData | Command)[];

/** Checked data. An object has become a map, so that no field of its own can disguise it. */
export type Data = string | number | bigint | boolean | null | readonly Data[] | Table;

/** The fields of an object. */
export interface Table extends ReadonlyMap<string, Data> {}

/** A checked value. */
export type Value = Data | ProcessCommand;

/** Levels of brackets, or of arrays and objects: far above real use, and it ends a cycle. */
export const MAX_NESTING: number = 100;

/**
 * Tells an object literal from an instance of a class, even one from a test runner's sandbox.
 *
 * @param value - Anything but null.
 * @returns Whether it has at most one prototype.
 */
function isPlainObject(value: unknown): boolean {
  if (typeof value !== "object") return false;
  const prototype: object | null = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/**
 * Checks and copies data.
 *
 * @param value - What should be data.
 * @param name - Where it stood, for the message.
 * @param depth - How many arrays and objects it is in.
 * @returns The copy.
 * @throws {ConfigurationError} When it is not data, or nests too deeply.
 */
function checkData(value: unknown, name: string, depth: number): Data {
  if (typeof value === "string") return checkText(value, name);
  const type = typeof value;
  if (value === null || type === "boolean" || type === "bigint" || Number.isFinite(value)) {
    return value as Data;
  }
  if (depth >= MAX_NESTING) {
    throw new ConfigurationError(
      `A template value holds itself, or nests past the limit of ${MAX_NESTING} levels`,
    );
  }
  const checkItem = (item: unknown, label: string): Data => checkData(item, label, depth + 1);
  if (Array.isArray(value)) return listOf(checkItem)(value, name);
  if (!isPlainObject(value)) {
    refuse(name, "a string or a number, a boolean, null, an array or a plain object", value);
  }
  const fields = Object.entries(value as object).filter(([, field]) => field !== undefined);
  return new Map(
    fields.map(([key, field]) => [checkText(key, name), checkItem(field, `${name}.${key}`)]),
  );
}

/**
 * Checks one interpolated value.
 *
 * @param value - The value.
 * @param name - Where it stood, for the message.
 * @returns A `ProcessCommand` as it is, or a copy of the data.
 * @throws {ConfigurationError} For `undefined`, `NaN`, a function or an instance of a class.
 */
export function checkValue(value: unknown, name: string): Value {
  return isCommand(value) && value.kind === "process" ? value : checkData(value, name, 0);
}

/**
 * Lists the strings in a value.
 *
 * @param value - The value.
 * @returns Every one, at any depth, but for the keys of tables.
 */
export function textsIn(value: Value): string[] {
  if (typeof value === "string") return [value];
  if (isCommand(value)) return [value.executable, ...value.args];
  return typeof value === "object" && value ? [...value.values()].flatMap(textsIn) : [];
}

/**
 * Writes data as one literal, which means the same in an expression and among arguments.
 *
 * @param data - The data.
 * @returns The literal.
 */
export function writeLiteral(data: Data): string {
  if (typeof data === "string") return singleQuote(data);
  if (data === null || typeof data === "boolean") return `$${data}`;
  // Without parentheses a program would get the n, and a function would get -5 as a string.
  if (typeof data === "bigint") return `(${data}n)`;
  if (typeof data === "number") return data < 0 ? `(${data})` : `${data}`;
  if (data instanceof Map) {
    const fields = [...data].map(([key, field]) => `${singleQuote(key)} = ${writeLiteral(field)}`);
    return `@{${fields.join("; ")}}`;
  }
  const items = data as readonly Data[];
  // @( ) would unwrap an array that is its only item.
  const comma = items.length === 1 && Array.isArray(items[0]) ? "," : "";
  return `@(${comma}${items.map(writeLiteral).join(", ")})`;
}
