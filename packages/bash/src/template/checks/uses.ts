import { IN_ARITHMETIC } from "../expansion.js";
import type { Source } from "../source.js";
import { type Construct, UNKNOWN, type Word } from "../syntax-tree.js";
import { assignRoles } from "./arguments.js";
import { BUILTINS, DECLARES, TAKES_TEXT, USAGES, type Usage } from "./builtins.js";
import { checkDeclaration } from "./declarations.js";
import { EXPANDED, nameIn, PLAIN, VariableChecks } from "./variables.js";

/** A word that is an assignment if it comes before a command's name. */
const ASSIGNMENT: RegExp = /^[a-z_]\w*(\[.*\])?\+?=/is;

/** The operators of `[[ ]]` that evaluate both operands as arithmetic. */
const COMPARISON: RegExp = /^-(eq|ne|lt|le|gt|ge)$/;

/** The operators of `test` and `[[ ]]` that take a variable's name. */
const TESTS_VARIABLE: RegExp = /^-[vR]$/;

/**
 * Finds a command's name, behind any `command` and `builtin` and their options.
 *
 * @param words - The command, without its assignments.
 * @returns The name and its arguments; nothing for `command -v`, which runs nothing.
 */
function skipWrappers(words: readonly Word[]): readonly Word[] {
  const start = words.findIndex(
    ({ text }, index) =>
      !/^(command|builtin)$/.test(text) && !(index > 0 && /^-(p+|-)$/.test(text)),
  );
  return start < 0 || (start > 0 && /^-p*[vV]/.test((words[start] as Word).text))
    ? []
    : words.slice(start);
}

/**
 * Refuses values that are safely quoted, but that Bash could still evaluate. A builtin gets a value
 * only in a place that is known to be safe, so a use that nobody thought of is refused.
 */
class UseChecks {
  readonly #source: Source;
  readonly #variables: VariableChecks;

  /**
   * Starts the checks of one template.
   *
   * @param source - The template, read to its end.
   */
  constructor(source: Source) {
    this.#source = source;
    this.#variables = new VariableChecks(source);
  }

  /** Checks every construct. */
  run(): void {
    const checks: Record<Construct["kind"], (words: Word[]) => void> = {
      command: (words) => this.#checkCommand(words),
      conditional: (words) => this.#checkConditional(words),
      loop: (words) => this.#checkLoop(words),
      coproc: ([name]) => this.#variables.checkName(name as Word),
    };
    for (const { kind, words } of this.#source.constructs) checks[kind](words);
    this.#variables.finish();
  }

  /**
   * Checks `for` or `select`.
   *
   * @param words - The variable, then any `in` and list.
   */
  #checkLoop([variable, ...list]: readonly Word[]): void {
    const { text } = variable as Word;
    // With no list, the loop takes the positional parameters, which `set` may have made of values.
    if (list.length === 0) this.#variables.fill(text);
    for (const word of list) this.#variables.checkStored(text, word.values);
  }

  /**
   * Checks `[[ ]]`, whose operators are never the result of an expansion or a value.
   *
   * @param words - Its words.
   */
  #checkConditional(words: readonly Word[]): void {
    for (const [index, word] of words.entries()) {
      const [before, after] = [words[index - 1]?.raw ?? "", words[index + 1]?.raw ?? ""];
      if (COMPARISON.test(before) || COMPARISON.test(after)) {
        this.#source.refuseWord(word, IN_ARITHMETIC);
      }
      if (TESTS_VARIABLE.test(before)) this.#variables.checkName(word);
    }
  }

  /**
   * Checks a simple command.
   *
   * @param words - Its assignments, name and arguments.
   */
  #checkCommand(words: readonly Word[]): void {
    const found = words.findIndex(({ raw }) => !ASSIGNMENT.test(raw));
    const start = found < 0 ? words.length : found;
    for (const word of words.slice(0, start)) this.#variables.checkAssignment(word);
    const command = skipWrappers(words.slice(start));
    const [first, ...rest] = command;
    if (first === undefined) return;
    const name = first.text;
    // A name with a slash is a file's, whatever its expansions hold.
    if (first.hasBraces || (!name.includes("/") && /\0|.\[|\[./s.test(name))) {
      const reason =
        'is not a plain word, and its command is named by an expansion, which could be a builtin that runs it: write env "$name", or pass it in a variable';
      for (const word of first.hasBraces ? command : rest)
        this.#source.require(word.values, PLAIN, reason);
    } else if (name === "env" || name === "sudo") {
      // They pass variables on to a Bash that they may start.
      const passed = rest.filter(({ text }) => EXPANDED.test(nameIn(text)));
      for (const word of passed) this.#variables.checkAssignment(word);
    } else if (BUILTINS.has(name) && !TAKES_TEXT.has(name)) this.#checkBuiltin(name, rest);
  }

  /**
   * Checks a builtin that evaluates some arguments.
   *
   * @param name - The builtin.
   * @param words - Its arguments.
   */
  #checkBuiltin(name: string, words: readonly Word[]): void {
    const usage = USAGES.get(name);
    if (DECLARES.has(name)) checkDeclaration(this.#source, this.#variables, name, words);
    else if (name === "test" || name === "[") this.#checkTest(words);
    else if (usage) this.#checkArguments(name, words, usage);
    else for (const word of words) this.#refuseCode(name, word);
    for (const { values } of words.filter((word) => word.hasBraces)) {
      this.#source.require(values, PLAIN, `is in braces, which hide what ${name} is given`);
    }
  }

  /**
   * Checks `test` or `[`, where any word may turn out to be an operator.
   *
   * @param words - The arguments.
   */
  #checkTest(words: readonly Word[]): void {
    for (const [index, word] of words.entries()) {
      const before = words[index - 1]?.text ?? "";
      if (TESTS_VARIABLE.test(before) && words[index - 1]?.values.length === 0) {
        this.#variables.checkName(word);
      } else if (TESTS_VARIABLE.test(before) || before.includes(UNKNOWN) || word.splits) {
        this.#variables.checkPossibleName(word);
      }
    }
  }

  /**
   * Checks each argument of a builtin by what the builtin does with it.
   *
   * @param name - The builtin.
   * @param words - Its arguments.
   * @param usage - How it reads them.
   */
  #checkArguments(name: string, words: readonly Word[], usage: Usage): void {
    const canRun = Object.values(usage.options).includes("code");
    // All that follows `jobs -x` is a command.
    const runsAll = name === "jobs" && words.some(({ text }) => /^-\w*x|\0/.test(text));
    const outputs = new Set<string>();
    for (const { word, role, text, isCertain } of assignRoles(words, usage)) {
      if (role === "code" || runsAll || (canRun && !isCertain)) this.#refuseCode(name, word);
      if (role === "plain") {
        this.#source.require(word.values, PLAIN, `is not a plain word, and ${name} may expand it`);
      }
      if (role === "name" || role === "output") this.#variables.checkName(word);
      if (!isCertain) this.#variables.checkPossibleName(word);
      if (role === "output" || (!isCertain && /^\w+$/.test(text))) outputs.add(text);
    }
    const values = words.flatMap((word) => word.values);
    for (const output of outputs) {
      // Only printf says what it stores. The others take it from their input or their parameters.
      if (name === "printf") this.#variables.checkStored(nameIn(output), values);
      else this.#variables.fill(output);
    }
  }

  /**
   * Refuses a word's values.
   *
   * @param name - The builtin that could run them.
   * @param word - The word.
   */
  #refuseCode(name: string, word: Word): void {
    this.#source.refuseWord(
      word,
      `is given to ${name}, which runs it or could: pass it in a variable instead`,
    );
  }
}

/**
 * Checks what the commands of a template do with its values.
 *
 * @param source - The template, read to its end.
 * @throws {ConfigurationError} For a value that Bash could evaluate.
 */
export function checkUses(source: Source): void {
  new UseChecks(source).run();
}
