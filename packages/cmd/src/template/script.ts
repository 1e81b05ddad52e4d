import { ConfigurationError, type SessionScript, type TemplateValue } from "@shell-next/core";
import {
  buildScript,
  checkText,
  checkWords,
  type Template,
  type TemplateLanguage,
  type Words,
} from "@shell-next/core/internal";
import { escapeSpecials } from "../syntax/escape.js";
import { findHazard, findTraits, isFreeText, isPath } from "./hazards.js";
import { findPositions, type Position } from "./positions.js";

/** A word that needs no quotes, unless it is one of the words that steer `if` and `for`. */
const PLAIN: RegExp =
  /^(?!(?:not|exist|defined|errorlevel|cmdextversion|else|in|do|\/i)$)[\w+./:\\-]+$/i;

/** Commands that read their own text, and to which a backslash before a quote means nothing. */
const BUILTIN: RegExp =
  /^(?:cd|chdir|copy|del|dir|echo|erase|for|if|md|mkdir|mklink|move|pushd|rd|ren|rename|rmdir|set|title|type)(?![\w-]|\.(?:exe|com))/i;

/**
 * Splits off the backslashes at the end of a text.
 *
 * @param text - The text.
 * @returns What precedes them, and the backslashes.
 */
function splitBackslashes(text: string): [string, string] {
  let end = text.length;
  while (text[end - 1] === "\\") end--;
  return [text.slice(0, end), text.slice(end)];
}

/**
 * Writes one value, which has no hazard, into the script.
 *
 * @param before - The literal text since the last value.
 * @param value - The value.
 * @param position - Where it stands.
 * @returns Both, or undefined when the value needs quotes that would touch others.
 */
function place(before: string, value: string, position: Position): string | undefined {
  const { command, after } = position;
  // To cmd's own commands a / starts a switch anywhere, and a \ is the same separator.
  const text = (isPath(position) ? value.replaceAll("/", "\\") : value).replaceAll("%", "%%");
  if (position.quoted) {
    // A program reads backslashes before a quote in pairs.
    const doubled = after.startsWith('"') && !BUILTIN.test(command);
    return before + text + (doubled ? splitBackslashes(before + text)[1] : "");
  }
  // A digit just before a redirection would name a handle.
  const redirected = /^[<>]/.test(after);
  if (isFreeText(position)) {
    const escaped = escapeSpecials(text);
    return before + (redirected ? escaped.replace(/\d$/, "^$&") : escaped);
  }
  const touching = /^\\*["\0]/.test(after);
  // Outside quotes, copy joins files at a +, and call ends its file's name at a /.
  const isSyntax = /^copy\b/i.test(command)
    ? /\+/.test(text)
    : /^call\s+$/i.test(command) && /\//.test(text);
  const safe = command !== "" && !redirected && !isSyntax && !(touching && text.endsWith("\\"));
  if (safe && PLAIN.test(value)) return before + text;
  if (touching || /["\0]\\*$/.test(command)) return undefined;
  // No backslash may stand just before either quote, where a program would take it for an escape.
  const [head, leading] = splitBackslashes(before);
  const [body, trailing] = splitBackslashes(leading + text);
  return `${head}"${body}"${trailing}`;
}

/**
 * Writes a template's values into its text.
 *
 * @param template - The checked template.
 * @returns The script's text.
 */
function write(template: Template): string {
  const { parts, values, labels } = template;
  const traits = findTraits(parts.join(" "));
  const pieces = findPositions(parts).map((position, index) => {
    const refuse = (cause: string): never => {
      throw new ConfigurationError(
        `${labels[index]} cannot stay text in cmd: ${cause}. A ProcessCommand or setEnv takes it as it is`,
      );
    };
    const value = values[index] as Words;
    if (position.captured) refuse("it follows a ^, or a % reference would take it in");
    if (typeof value !== "string" && position.quoted) refuse("it is an array inside quotes");
    const words = [value].flat().map((word, nth) => {
      const hazard = findHazard(word, position, traits);
      if (hazard) refuse(hazard);
      return (
        place(nth === 0 ? (parts[index] as string) : " ", word, position) ??
        refuse("it touches a quote or another value: put the whole word in quotes")
      );
    });
    return words.length > 0 ? words.join("") : parts[index];
  });
  return pieces.join("") + parts.at(-1);
}

/** cmd's rules for templates. */
const CMD: TemplateLanguage<Words> = {
  name: "cmd",
  checkValue: checkWords,
  readPlain: ({ text }) => text.replace(/^\ufeff/, ""),
  findQuoted: (parts) => findPositions(parts).map(({ quoted }) => quoted),
  write,
};

/**
 * Makes a batch script from a template, in which a value stays text. Bare, it is one argument, or
 * exact text after `echo` and `set`; in quotes, it is part of the quoted text.
 *
 * @param strings - The literal parts.
 * @param values - The values. An array is several arguments, outside quotes. Another `script` or an
 * `argv` is code outside quotes, and its own values stay text.
 * @returns The script.
 * @throws {ConfigurationError} When cmd offers no way to keep a value as text where it stands.
 */
export function script(strings: TemplateStringsArray, ...values: TemplateValue[]): SessionScript {
  return buildScript(CMD, strings, values);
}

/**
 * Quotes text as one argument of a program, for a line of a script that cmd parses once. Unlike
 * `script`, it cannot see a `call`, a pipe or delayed expansion, which parse the line again.
 *
 * @param text - The text.
 * @returns The argument, to be placed outside any other quotes.
 * @throws {ConfigurationError} When it holds a `"` or a line break, which no quoting protects.
 */
export function quote(text: string): string {
  const label = "The text to quote";
  return write({ parts: ['"', '"'], values: [checkText(text, label)], labels: [label] });
}
