import { call } from "../protocol/routines.js";

/** `source` or `.`, and a file name that can be expanded twice: it runs nothing, and assigns nothing. */
const SOURCED =
  /(?<![^\s;&|({])(?:source|\.)[ \t]+((?:[\w./~+@:-]|\$\w+|\$\{\w+\}|"(?:[^"\\$`\n]|\$\w+|\$\{\w+\})*"|'[^'\n]*'){1,300})(?![^\s;&|)])/g;

/** A word that could name a function. */
const NAME = /[A-Za-z_][\w:.-]{0,100}/g;

/** The name in a function's definition. */
const DEFINED = /(?<![\w:.-])[A-Za-z_][\w:.-]{0,100}(?= ?\(\))|(?<=\bfunction )[\w:.-]{1,101}/g;

/**
 * Has the shell look through the code that a script will run and does not hold: the files that it sources,
 * and the functions that it names. Only the shell can read those, and it does so before the script begins.
 *
 * @param text - The script.
 * @param checksFunctions - Whether any code that has entered the shell had a reason to refuse `errtrace`.
 * @returns Code that ends the loan of `errtrace` if there is such a reason now. It is mostly empty.
 */
export function checkingUnseenCode(text: string, checksFunctions: boolean): string {
  const paths = Array.from(text.matchAll(SOURCED), ([, word]) => word);
  if (paths.length === 0 && !checksFunctions) return "";
  const names = new Set(checksFunctions ? text.match(NAME) : []);
  // The shell still has the old text of a function that the script is about to define.
  for (const [name] of text.matchAll(DEFINED)) names.delete(name);
  return `sn_paths=(${paths.join(" ")}) sn_callees=(${[...names].join(" ")});${call("sn_review_loan")};`;
}
