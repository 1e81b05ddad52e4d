import { ConfigurationError } from "../errors/families.js";
import { phrase } from "../errors/phrase.js";
import { ProcessCommand } from "./commands.js";
import { checkLiteralText, checkWords, labelValue } from "./template.js";

/** One argument of a program. */
type Argument = string | number | bigint;

/**
 * Makes a `ProcessCommand` from a template. Whitespace separates arguments, and quotes in the literal
 * text group them. A value is never split or interpreted; it joins any text that it touches.
 *
 * @param strings - The literal parts.
 * @param values - The values. An array or another `argv` is several arguments, and must stand alone.
 * @returns The command.
 * @throws {ConfigurationError} For an open quote, an array inside a word, or no program.
 */
export function argv(
  strings: TemplateStringsArray,
  ...values: (Argument | readonly Argument[] | ProcessCommand)[]
): ProcessCommand {
  checkLiteralText(strings, values.length);
  const pending = values.map((value, index) => checkWords(value, labelValue(index))).values();
  // NUL is in no valid text, so it can hold each value's place while the words are found.
  const source = strings.join("\0");
  const words = [...source.matchAll(/(?:[^\s"']+|"[^"]*"|'[^']*')+|\S/g)].flatMap(([word]) => {
    if (word === "\0") return pending.next().value as string | string[];
    if (/^["']$/.test(word))
      throw new ConfigurationError(phrase`The template has an unclosed ${word}`);
    return word.replace(/(["'])(.*?)\1/gs, "$2").replaceAll("\0", () => {
      const { value } = pending.next();
      if (typeof value === "string") return value;
      throw new ConfigurationError(phrase`An array must stand alone in argv, outside quotes`);
    });
  });
  return new ProcessCommand(words[0] as string, words.slice(1));
}
