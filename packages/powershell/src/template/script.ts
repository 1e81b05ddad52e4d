import { ConfigurationError, type SessionScript } from "@shell-next/core";
import {
  buildScript,
  checkText,
  labelValue,
  type TemplateLanguage,
} from "@shell-next/core/internal";
import { codeOf } from "../commands/saved-text.js";
import { type Mode, modeAfter } from "./modes.js";
import { singleQuote } from "./quoting.js";
import { Source } from "./source.js";
import { checkValue, MAX_NESTING, type PowerShellValue, type Value } from "./values.js";
import { BRACKET, readWord } from "./words.js";

/** What may stand between words: blanks, a continued line, a comment, a bracket or a separator. */
const BLANKS: RegExp = /[ \t]+|`(?:\r\n?|\n)/y;
const COMMENT: RegExp = /#[^\r\n]*|<#.*?(?:#>|$)/sy;
const PUNCTUATION: RegExp = new RegExp(`${BRACKET.source}|&&|,\\s*|[)};|&\r\n]`, "y");

/** The punctuation that a command's name may follow. A line that ends in a comma goes on. */
const BEFORE_COMMAND: RegExp = /[({]|^[;|\r\n]|&&/;

/** The cmdlet that runs its argument as code. */
const EVALUATOR: RegExp = /^(?:\$[\w:]+=)?(?:iex|(?:[\w.]+\\)?Invoke-Expression)$/i;

/** An open bracket, and how the statement around it goes on once it closes. */
interface Bracket {
  readonly opening: string;
  readonly resumes: Mode;
  /** Whether `Invoke-Expression` is given what it holds, and what follows it. */
  readonly isEvaluated: boolean;
}

/**
 * Follows the statements past one mark of punctuation.
 *
 * @param source - The template.
 * @param mark - The mark.
 * @param mode - The mode before it.
 * @param brackets - The open brackets, which it updates.
 * @returns The mode after it.
 * @throws {ConfigurationError} Past the limit of nesting.
 */
function modeAfterMark(source: Source, mark: string, mode: Mode, brackets: Bracket[]): Mode {
  if (/[({]/.test(mark)) {
    const resumes = mode === "start" || mode === "expression" ? "expression" : "arguments";
    if (brackets.push({ opening: mark, resumes, isEvaluated: source.isEvaluated }) > MAX_NESTING) {
      throw new ConfigurationError(`The template nests past the limit of ${MAX_NESTING} levels`);
    }
  }
  const closed = /[)}]/.test(mark) ? brackets.pop() : undefined;
  if (closed) source.isEvaluated = closed.isEvaluated;
  else if (/^(?:[;|\r\n]|&&)/.test(mark)) source.isEvaluated = false;
  if (/[)}]/.test(mark)) return closed?.resumes ?? "expression";
  if (BEFORE_COMMAND.test(mark)) return "start";
  return mark === "&" ? "arguments" : mode;
}

/**
 * Reads a template as far as its last value.
 *
 * @param source - The template.
 * @returns All its text, with the values in place.
 */
function read(source: Source): string {
  const brackets: Bracket[] = [];
  let text = "";
  let first = true;
  let mode: Mode = "start";
  while (!source.filled) {
    const filler = source.take(BLANKS) || source.literal(source.take(COMMENT), "in a comment");
    const mark = filler ? "" : source.take(PUNCTUATION);
    text += filler || mark;
    if (mark) mode = modeAfterMark(source, mark, mode, brackets);
    else if (!filler) {
      const isKey = first && brackets.at(-1)?.opening === "@{";
      const start = source.position;
      text += readWord(source, { first, isKey, mode });
      const word = source.since(start);
      const next = modeAfter(mode, word, isKey);
      // In `iex (irm $url)`, the values are another command's, and only its output is run.
      const isName = next === "arguments" && (mode === "start" || mode === "expression");
      if (isName) source.isEvaluated = EVALUATOR.test(word);
      mode = next;
    }
    if (!filler) first = BEFORE_COMMAND.test(mark);
  }
  return text + source.rest;
}

/** PowerShell's rules for templates. */
const POWERSHELL: TemplateLanguage<Value> = {
  name: "PowerShell",
  checkValue,
  readPlain: codeOf,
  findQuoted(parts) {
    const values = parts.slice(1).map(() => 0);
    const source = new Source({ parts, values, labels: values.map((_, at) => labelValue(at)) });
    read(source);
    return source.inQuotes;
  },
  write: (template) => read(new Source(template)),
};

/**
 * Makes a PowerShell `SessionScript` from a template. A string stays text wherever it stands: bare, in
 * either kind of quotes, or in a here-string. A bare one joins the plain text that it touches.
 *
 * @param strings - The literal parts, which are PowerShell.
 * @param values - The values. Numbers, booleans and null keep their type. An array is a PowerShell
 * array, or several arguments; a plain object is a hash table, or named parameters. Another `script`
 * or an `argv` is code outside quotes, and its own values stay text.
 * @returns The command.
 * @throws {ConfigurationError} When a value stands where it could not stay text.
 */
export function script(strings: TemplateStringsArray, ...values: PowerShellValue[]): SessionScript {
  return buildScript(POWERSHELL, strings, values);
}

/**
 * Quotes text as one PowerShell string. Unlike `script`, it cannot keep the string from a program
 * that PowerShell passes arguments to unescaped, such as a batch file.
 *
 * @param text - The text.
 * @returns The string, to be placed outside any other quotes.
 * @throws {ConfigurationError} When it is not a string, or holds a NUL.
 */
export function quote(text: string): string {
  return singleQuote(checkText(text, "The text to quote"));
}
