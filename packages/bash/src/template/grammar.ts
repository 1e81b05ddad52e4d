import type { Source } from "./source.js";
import type { Construct, Word } from "./syntax-tree.js";

/** Keywords after which a command, or another keyword, may come. */
const BEFORE_COMMAND: RegExp = /^([!{}]|if|then|elif|else|fi|while|until|do|done|esac)$/;

/** Keywords that open a compound command, which is what may follow the name of a coprocess. */
const OPENS_COMPOUND: RegExp = /^(\{|\[\[|if|while|until|for|select|case)$/;

/** What the next word is. */
type Expecting =
  | "command"
  | "time option"
  | "function name"
  | "coproc word"
  | "after coproc word"
  | "loop variable"
  | "loop keyword"
  | "case word"
  | "case keyword"
  | "conditional"
  | "argument";

/**
 * Groups the words of one list of commands into constructs, and adds those to the source. It skips
 * keywords, so that the checks find each command's name whatever stands before it.
 */
export class Grammar {
  readonly #source: Source;
  readonly #inSubstitution: boolean;
  #expecting: Expecting = "command";
  /** The words of the construct that is being read. */
  #words: Word[] = [];
  /** Parentheses that are open within `[[ ]]`. */
  #groups = 0;

  /**
   * Starts before the first command of a list.
   *
   * @param source - The template.
   * @param inSubstitution - Whether a `)` can end the list.
   */
  constructor(source: Source, inSubstitution: boolean) {
    this.#source = source;
    this.#inSubstitution = inSubstitution;
  }

  /** Whether a `[[` is open. */
  get inConditional(): boolean {
    return this.#expecting === "conditional";
  }

  /**
   * Takes a character that ends a simple command.
   *
   * @param separator - A newline, or one of `;&|()`.
   */
  addSeparator(separator: string): void {
    if (this.inConditional) {
      if (separator === "(") this.#groups += 1;
      if (separator === ")") this.#groups -= 1;
      // An unmatched ) shows that the [[ was a pattern in a case statement.
      if (this.#groups >= 0) return;
    }
    if (separator === "(" && this.#expecting === "after coproc word") this.#nameCoproc();
    // The `in` of a loop or a case statement may be on a later line.
    if (separator !== "\n" || !this.#expecting.endsWith("keyword")) this.#expecting = "command";
  }

  /** Takes `((...))`, after which `for` needs no separator before its `do`. */
  addArithmetic(): void {
    this.addSeparator("(");
    this.addSeparator(")");
  }

  /** Takes a redirection. No keyword follows one that starts a command. */
  addRedirection(): void {
    if (/^(command|time option|coproc word)$/.test(this.#expecting))
      this.#open("command", "argument");
  }

  /**
   * Takes a word.
   *
   * @param word - The word.
   */
  addWord(word: Word): void {
    const { raw } = word;
    switch (this.#expecting) {
      case "argument":
        this.#words.push(word);
        break;
      case "conditional":
        if (raw === "]]" && this.#groups === 0) this.#expecting = "command";
        else this.#words.push(word);
        break;
      case "case word":
        this.#expecting = "case keyword";
        break;
      // A pattern is then read as a command's name. It has no arguments, so nothing is refused.
      case "case keyword":
      case "function name":
        this.#expecting = "command";
        break;
      case "loop variable":
        this.#open("loop", "loop keyword").push(word);
        break;
      case "loop keyword":
        this.#expecting = raw === "in" ? "argument" : "command";
        this.addWord(word);
        break;
      case "after coproc word":
        this.#expecting = "argument";
        if (OPENS_COMPOUND.test(raw)) this.#nameCoproc();
        this.addWord(word);
        break;
      default:
        this.#addFirstWord(word);
    }
  }

  /**
   * Takes a word that stands where Bash knows keywords.
   *
   * @param word - The word.
   */
  #addFirstWord(word: Word): void {
    const { raw } = word;
    if (this.#expecting === "time option" && /^(-p|--)$/.test(raw)) return;
    if (raw === "case" && this.#inSubstitution) {
      this.#source.refuseRest("a case statement inside $(...) (move it to a function)");
    }
    if (BEFORE_COMMAND.test(raw)) this.#expecting = "command";
    else if (raw === "time") this.#expecting = "time option";
    else if (raw === "function") this.#expecting = "function name";
    else if (raw === "case") this.#expecting = "case word";
    else if (raw === "coproc") this.#expecting = "coproc word";
    else if (raw === "for" || raw === "select") this.#expecting = "loop variable";
    else if (raw === "[[") this.#open("conditional", "conditional");
    else {
      const next = this.#expecting === "coproc word" ? "after coproc word" : "argument";
      this.#open("command", next).push(word);
    }
  }

  /** Notes that the word after `coproc` was a name for the compound command that comes now. */
  #nameCoproc(): void {
    this.#source.constructs.push({ kind: "coproc", words: this.#words.splice(0) });
    this.#expecting = "command";
  }

  /**
   * Starts a construct.
   *
   * @param kind - Its kind.
   * @param expecting - What comes next.
   * @returns Its list of words.
   */
  #open(kind: Construct["kind"], expecting: Expecting): Word[] {
    this.#expecting = expecting;
    this.#groups = 0;
    this.#words = [];
    this.#source.constructs.push({ kind, words: this.#words });
    return this.#words;
  }
}
