import { ConfigurationError } from "../errors/families.js";
import { type Command, isCommand } from "./commands.js";
import { checkText, listOf, refuse } from "./validation.js";

/** One item that may be interpolated: text, a number, or a command that a template made. */
type TemplateItem = string | number | bigint | Command;

/** What may be interpolated into `argv` or `script`. An array is several words. */
export type TemplateValue = TemplateItem | readonly TemplateItem[];

/** A checked value in a language that has only text: one word, or several. */
export type Words = string | readonly string[];

/** A tagged template, checked: `parts[i]` stands before `values[i]`, and one more part ends it. */
export interface Template<Value = Words> {
  readonly parts: readonly string[];
  readonly values: readonly Value[];
  /** What a message calls each value, such as "Template value 2". */
  readonly labels: readonly string[];
}

/**
 * Finds the next escape in a template's source, and captures its character if JavaScript would
 * only drop the backslash. `\${` and `$\{` are left alone, as they are the ways to write `${`.
 */
const ESCAPE: RegExp = /\\\$\{|\$\\\{|\\(?:[\\`bfnrtuvx0\n\u2028\u2029]|(.))/gsu;

/**
 * Turns one interpolated value into text.
 *
 * @param value - The value.
 * @param name - Where it stood, for the message.
 * @returns Its text.
 * @throws {ConfigurationError} For `undefined`, `NaN` or an object, which are mistakes as text.
 */
function checkWord(value: unknown, name: string): string {
  if (typeof value === "bigint" || Number.isFinite(value)) return String(value);
  return typeof value === "string"
    ? checkText(value, name)
    : refuse(name, "a string or a number", value);
}

/**
 * Turns an interpolated value into words.
 *
 * @param value - Text, a number, an array of those, or a `ProcessCommand`.
 * @param name - Where it stood, for the message.
 * @returns One word, or a list of them for an array or a command.
 * @throws {ConfigurationError} For any other value.
 */
export function checkWords(value: unknown, name: string): Words {
  if (isCommand(value) && value.kind === "process") return [value.executable, ...value.args];
  return (Array.isArray(value) ? listOf(checkWord) : checkWord)(value, name);
}

/**
 * Checks the literal text that a template tag was given.
 *
 * @param strings - The literal parts.
 * @param valueCount - How many values came with them.
 * @throws {ConfigurationError} When the tag was called as a function, or the text holds a NUL or a
 * backslash that would be lost.
 */
export function checkLiteralText(strings: TemplateStringsArray, valueCount: number): void {
  if (!Array.isArray(strings) || strings.length !== valueCount + 1) {
    throw new ConfigurationError("This is a template tag: write tag`...`, not tag(`...`)");
  }
  for (const [index, part] of strings.entries()) {
    if (part === undefined) {
      throw new ConfigurationError("The template has an invalid escape: write a backslash as \\\\");
    }
    checkText(part, "The template");
    // A program that builds the parts itself has no escapes, and may give no source text.
    const source = strings.raw?.[index] ?? part;
    if (source === part) continue;
    for (const [, character] of source.matchAll(ESCAPE)) {
      if (character === undefined) continue;
      throw new ConfigurationError(
        `The template has \\${character}, whose backslash JavaScript drops: write \\\\${character} to keep it, or ${character} alone`,
      );
    }
  }
}

/**
 * Names a value in a message.
 *
 * @param index - Its place among the tag's values, from 0.
 * @returns The name.
 */
export function labelValue(index: number): string {
  return `Template value ${index + 1}`;
}
