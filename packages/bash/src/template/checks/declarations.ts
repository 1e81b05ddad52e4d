import type { Source } from "../source.js";
import { UNKNOWN, type Word } from "../syntax-tree.js";
import { mayBeAnyOption } from "./arguments.js";
import { NO_EXPANSION, PLAIN, type VariableChecks } from "./variables.js";

/**
 * Checks that no value is in text that would be parsed again as an array's `(...)`. Bash does that
 * with `-a` or `-A`, and for a variable that is an array already.
 *
 * @param source - The template.
 * @param builtin - `declare`, or one like it.
 * @param word - An argument that assigns.
 * @param options - The letters of the options, with `UNKNOWN` if they could be any.
 */
function checkArrayText(source: Source, builtin: string, word: Word, options: string): void {
  if (/^\w+\+?=\(.*\)$/s.test(word.raw)) return;
  const reason = `could be read by ${builtin} as an array: write name=(...), or assign it on its own`;
  const assigned = word.text.slice(word.text.indexOf("=") + 1);
  if (/[aA]/.test(options)) source.refuseWord(word, reason);
  if (builtin === "export" && !options.includes(UNKNOWN)) return;
  if (/^\0*\(/.test(assigned)) source.refuseWord(word, reason);
  if (/^(\0.*)?[\0)]$/s.test(assigned)) source.require(word.values, NO_EXPANSION, reason);
}

/**
 * Checks the arguments of `declare`, `typeset`, `local`, `readonly` or `export`.
 *
 * @param source - The template.
 * @param variables - The checks of its variables.
 * @param builtin - Which builtin.
 * @param words - The arguments.
 */
export function checkDeclaration(
  source: Source,
  variables: VariableChecks,
  builtin: string,
  words: readonly Word[],
): void {
  const letters = words.flatMap((word) => {
    if (mayBeAnyOption(word) && !word.text.includes("=")) return UNKNOWN;
    return word.text.startsWith("-") ? [...word.text] : [];
  });
  const options = [...new Set(letters)].join("");
  const setsAttributes = builtin !== "export";
  for (const word of words) {
    const { text, values } = word;
    if (setsAttributes && /[in]/.test(options)) {
      source.refuseWord(word, `is given to ${builtin} -i or -n, which evaluates it`);
      variables.declare(text, options.includes("i") ? "integer" : "reference");
    }
    if (text.includes("=")) checkArrayText(source, builtin, word, options);
    else if (/[aA]/.test(options)) {
      source.require(values, PLAIN, `could be read by ${builtin} as an array`);
    }
    if (/^[^=]*\[/.test(text) || !text.includes("=")) variables.checkName(word);
    if (setsAttributes && options.includes(UNKNOWN)) {
      source.require(
        values,
        NO_EXPANSION,
        `follows an expansion that could be ${builtin} -i or -n`,
      );
    }
    // After `command` or `builtin`, an expansion with a blank starts another argument.
    if (word.splits && /^[^\0]*\0.*\]\+?=/s.test(text)) variables.checkName(word);
    variables.checkAssignment(word);
  }
}
