import type { Source } from "../source.js";
import { type PlacedValue, UNKNOWN, type Word } from "../syntax-tree.js";

/** Text with no character that means something to Bash, even if it is read again. */
export const PLAIN: RegExp = /^[\p{L}\p{N}_./:@%+=,-]*$/u;

/** Text that can start no expansion, subscript or process substitution if it is expanded again. */
export const NO_EXPANSION: RegExp = /^(?!.*[<>]\()[^$`[\\]*$/s;

/** A number, which stands for itself in arithmetic too. */
const NUMBER: RegExp = /^(-?\d+(\.\d+)?)?$/;

/** Bash's own variables whose text it expands when it uses them. */
export const EXPANDED: RegExp = /^(PS[0-4]|BASH_ENV|ENV|MAILPATH)$/;

/**
 * The rest of Bash's own variables, less those that are known to be only text, such as `PATH`. Most
 * evaluate what they are given as arithmetic, and some run it.
 */
const EVALUATED: RegExp =
  /^(BASH(PID|_(?!ARGV0$|LOADABLES_PATH$)\w+)|S?RANDOM|SECONDS|EPOCH(SECONDS|REALTIME)|LINENO|OPTIND|HISTCMD|MAILCHECK|E?UID|PPID|PROMPT_COMMAND|FCEDIT)$/;

/** The variables in which Bash stores text without being given their names, as `read` does in `REPLY`. */
const FILLED_BY_BASH: RegExp = /^(_|REPLY|MAPFILE|OPTARG|BASH_REMATCH|(OLD)?PWD|DIRSTACK)$/;

/** A word that could be an array's name and subscript, perhaps after an option's letters. */
const SUBSCRIPTED: RegExp = /^[-\w\0]+\[/;

/** Why a value cannot be in a variable's name. */
const AS_NAME: string = "would name a variable, and Bash evaluates a subscript there";

/** What may be stored in a variable, and the reason to give for anything else. */
interface Restriction {
  readonly accepts: RegExp;
  readonly reason: string;
}

/** Checks values that name variables, or are stored in them. */
export class VariableChecks {
  readonly #source: Source;
  /** The names that the template itself declares as integers, or as references to unknown variables. */
  readonly #declared = new Map<string, "integer" | "reference">();
  /** The variable that each reference is declared to stand for, where the template names it. */
  readonly #targets = new Map<string, string>();
  /** The values that variables will hold. They are checked once every declaration has been seen. */
  readonly #stored: [name: string, values: readonly PlacedValue[]][] = [];
  /** The variables that get text from a place that may be any value, as `read` does. */
  readonly #filled = new Set<string>();

  /**
   * Starts with no variable known.
   *
   * @param source - The template, read to its end.
   */
  constructor(source: Source) {
    this.#source = source;
  }

  /**
   * Notes a variable that gets `-i` or `-n`.
   *
   * @param text - The argument of `declare`.
   * @param kind - Which of the two.
   */
  declare(text: string, kind: "integer" | "reference"): void {
    const name = nameIn(text);
    const target = text.slice(name.length + 1);
    if (kind === "reference" && /^\w+$/.test(target)) this.#targets.set(name, target);
    else this.#declared.set(name, kind);
    if (FILLED_BY_BASH.test(name)) this.fill(name);
  }

  /**
   * Checks a word that is a variable's name.
   *
   * @param word - The word.
   */
  checkName(word: Word): void {
    if (word.text.includes("[")) this.#source.refuseWord(word, AS_NAME);
    this.#source.require(word.values, PLAIN, AS_NAME);
  }

  /**
   * Checks a word that is a name only if an expansion before it turns out to be an option.
   *
   * @param word - The word.
   */
  checkPossibleName(word: Word): void {
    if (SUBSCRIPTED.test(word.text)) this.#source.refuseWord(word, AS_NAME);
  }

  /**
   * Checks `name=text`, as an assignment or as an argument of `declare`.
   *
   * @param word - The word.
   */
  checkAssignment(word: Word): void {
    const name = nameIn(word.text);
    if (EXPANDED.test(name) && /\$[({[]|`/.test(word.text)) {
      this.#source.refuseWord(word, `would be stored in ${name} as part of code, which Bash runs`);
    }
    // One value may hold the name too, as in export ${"name=text"}.
    const values = word.values.map(({ index, text }) => ({
      index,
      text: text.replace(`${name}=`, ""),
    }));
    this.checkStored(name, values);
  }

  /**
   * Checks values that a variable will hold.
   *
   * @param name - The variable.
   * @param values - The values.
   */
  checkStored(name: string, values: readonly PlacedValue[]): void {
    this.#stored.push([name, values]);
  }

  /**
   * Notes a variable whose text may come from any value of the template.
   *
   * @param name - The variable, perhaps with a subscript.
   */
  fill(name: string): void {
    this.#filled.add(nameIn(name));
  }

  /** Runs the checks that had to wait for the whole template. */
  finish(): void {
    for (const [name, target] of this.#targets) {
      const isRestricted = this.#targets.has(target) || this.#restrictionOf(target);
      if (isRestricted) this.#declared.set(name, "reference");
    }
    for (const [name, values] of this.#stored) {
      const restriction = this.#restrictionOf(name);
      if (restriction === undefined) continue;
      // A value may also be the variable's name.
      const others = values.filter(({ text }) => text !== name);
      this.#source.require(others, restriction.accepts, restriction.reason);
    }
    const restrictions = [...this.#filled].flatMap((name) => this.#restrictionOf(name) ?? []);
    for (const [accepts, reason] of new Map(restrictions.map((it) => [it.accepts, it.reason]))) {
      const values = this.#source.values.flatMap((value, index) =>
        [value].flat().map((text) => ({ index, text })),
      );
      this.#source.require(values, accepts, reason);
    }
  }

  /**
   * Finds what a variable can safely hold.
   *
   * @param name - The variable.
   * @returns The restriction, or undefined for a variable that holds any text.
   */
  #restrictionOf(name: string): Restriction | undefined {
    const declared = this.#declared.get(name);
    if (EXPANDED.test(name)) {
      return { accepts: NO_EXPANSION, reason: `could be stored in ${name}, which Bash expands` };
    }
    if (declared === "integer" || EVALUATED.test(name)) {
      // The name is not shown, as it may itself be a value.
      const reason = "could be stored in a variable that Bash evaluates, so it must be a number";
      return { accepts: NUMBER, reason };
    }
    if (declared === undefined && !name.includes(UNKNOWN)) return undefined;
    const reason = "could be stored in any variable, and Bash evaluates some: name the variable";
    return { accepts: NO_EXPANSION, reason };
  }
}

/**
 * Finds the variable that a word is about.
 *
 * @param text - A name, perhaps with a subscript or an assignment.
 * @returns The name alone.
 */
export function nameIn(text: string): string {
  return text.replace(/(\[|\+?=).*/s, "");
}
