import type { SessionScript, TemplateValue } from "@shell-next/core";
import {
  buildScript,
  checkText,
  checkWords,
  labelValue,
  type Template,
  type TemplateLanguage,
  type Words,
} from "@shell-next/core/internal";
import { codeOf } from "../syntax/saved-text.js";
import { checkUses } from "./checks/uses.js";
import { singleQuote } from "./quotes.js";
import { Reader } from "./reader.js";
import { Source } from "./source.js";

/**
 * Reads a template to its end.
 *
 * @param template - The template.
 * @returns What was found, with each value quoted for its place.
 */
function read(template: Template): Source {
  const source = new Source(template);
  new Reader(source, "script").readCommands();
  return source;
}

/** Bash's rules for templates. */
const BASH: TemplateLanguage<Words> = {
  name: "Bash",
  checkValue: checkWords,
  readPlain: codeOf,
  findQuoted(parts) {
    const values = parts.slice(1).map(() => "");
    const labels = values.map((_, index) => labelValue(index));
    return read({ parts, values, labels }).inQuotes;
  },
  write(template) {
    const source = read(template);
    checkUses(source);
    return template.parts.map((part, index) => part + (source.replacements[index] ?? "")).join("");
  },
};

/**
 * Makes a Bash `SessionScript` from a template. Each value stays text wherever it stands: bare, in
 * any quotes, in a heredoc or in `$(...)`.
 *
 * @param strings - The literal parts, which are Bash code.
 * @param values - The values. An array is several words, and must stand alone, outside quotes.
 * Another `script` or an `argv` is code outside quotes, and its own values stay text.
 * @returns The script.
 * @throws {ConfigurationError} For a value in a place where Bash could evaluate or change it.
 */
export function script(strings: TemplateStringsArray, ...values: TemplateValue[]): SessionScript {
  return buildScript(BASH, strings, values);
}

/**
 * Quotes text as one word for Bash or any POSIX shell. Unlike `script`, it cannot check what the
 * word is given to.
 *
 * @param text - The text.
 * @returns The word, to be placed outside any other quotes.
 * @throws {ConfigurationError} When it is not a string, or holds a NUL.
 */
export function quote(text: string): string {
  return singleQuote(checkText(text, "The text to quote"));
}
