/**
 * How PowerShell reads the next word of a statement.
 *
 * - `start`: it decides between a command and an expression.
 * - `expression`: it is an operand or an operator.
 * - `arguments`: it is an argument of a command.
 * - `parameter`: it is an argument that follows `-Name`.
 */
export type Mode = "start" | "expression" | "arguments" | "parameter";

/** Keywords that a pipeline or a bracket follows. */
const KEYWORD: RegExp =
  /^(?:return|throw|exit|if|elseif|else|while|do|until|for|foreach|switch|param|try|catch|finally)$/i;

/** The start of a word that is a value, a string, a variable, a cast, a number or a unary operator. */
const OPERAND: RegExp = /^(?:[\0$@[!+'"\u2018-\u201e-]|[\d.]*\d(?![a-z]))/i;

/** A word through the `=` of its assignment. */
const ASSIGNMENT: RegExp = /^(?:[^'"=]|'[^']*'|"[^"]*")*=/;

/**
 * Follows a statement past one word. A wrong answer makes an array or an object take its other
 * form, and both forms keep their values as text.
 *
 * @param mode - How the word was read.
 * @param word - The word, as the template has it.
 * @param isKey - Whether the word starts an entry of a hash table.
 * @returns How the next word is read.
 */
export function modeAfter(mode: Mode, word: string, isKey: boolean): Mode {
  if (mode === "arguments" || mode === "parameter") {
    return /^-\w+:?$/.test(word) ? "parameter" : "arguments";
  }
  if (word === "" || (mode === "start" && !isKey && KEYWORD.test(word))) return mode;
  if (mode === "start" && !isKey && !OPERAND.test(word)) return "arguments";
  const assigned = word.replace(ASSIGNMENT, "");
  if (assigned === "" || /^in$/i.test(word)) return "start";
  return assigned === word || OPERAND.test(assigned) ? "expression" : "arguments";
}
