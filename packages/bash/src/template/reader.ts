import { readArithmetic } from "./expansion.js";
import { Grammar } from "./grammar.js";
import { type Heredoc, readHeredocBody, readHeredocStart } from "./heredoc.js";
import { readQuoted } from "./quotes.js";
import type { Source } from "./source.js";
import { emptyWord } from "./syntax-tree.js";
import { BLANKS, readArray, readWord, skipComment } from "./word.js";

/** Where a list of commands stands: at the top, in `$(...)`, or in a `$(...)` within a heredoc. */
export type Nesting = "script" | "substitution" | "heredoc";

/** The descriptor, or the `{variable}` for one, that a redirection may start with. */
const DESCRIPTOR: RegExp = /^(\d+|\{\w+(\[.*\])?\})$/s;

/** File names for which Bash opens a network connection itself. */
const NETWORK_PATH: RegExp = /^\0*\/dev\/(tcp|udp)\//;

/** Follows one list of commands, far enough to know how Bash reads the place of each value. */
export class Reader {
  readonly source: Source;
  readonly nesting: Nesting;
  /** The heredocs whose bodies start on the next line. */
  readonly heredocs: Heredoc[] = [];
  readonly #grammar: Grammar;
  #depth = 0;

  /**
   * Starts a list.
   *
   * @param source - The template, at the list's first character.
   * @param nesting - Where the list stands.
   */
  constructor(source: Source, nesting: Nesting) {
    this.source = source;
    this.nesting = nesting;
    this.#grammar = new Grammar(source, nesting !== "script");
  }

  /**
   * Reads the commands of a substitution, and its closing parenthesis.
   *
   * @param inHeredoc - Whether the substitution stands in a heredoc's body.
   */
  readSubstitution(inHeredoc: boolean): void {
    const nesting = inHeredoc || this.nesting === "heredoc" ? "heredoc" : "substitution";
    const inner = new Reader(this.source, nesting);
    this.source.nest(() => inner.readCommands());
    if (inner.heredocs.length > 0)
      this.source.refuseRest("a heredoc whose body is outside its $(...)");
  }

  /**
   * Reads a bare value, or quoted text, that is not part of a word of this list.
   *
   * @returns Whether either stood here.
   */
  skipQuoted(): boolean {
    return readQuoted(this, emptyWord());
  }

  /** Reads to the end of the script, or of the substitution. */
  readCommands(): void {
    const { source } = this;
    while (!source.done && (this.#depth >= 0 || this.nesting === "script")) {
      if (source.take(BLANKS)) continue;
      if (source.peek(/[<>&(]+(\\\n)+[<>&(-]/y))
        source.refuseRest("an operator split over two lines");
      // In `[[ x =~ (a|#b) ]]`, Bash sees no comment.
      else if (this.#grammar.inConditional && source.peek(/#|<</y))
        source.refuseRest("# or << in [[ ]]");
      else if (source.take(/\(\(/y)) {
        readArithmetic(this);
        this.#grammar.addArithmetic();
      } else if (!(skipComment(source) || this.#readRedirection() || this.#readSeparator())) {
        this.#readWords();
      }
    }
  }

  /** Reads one word, or the several of an interpolated array. */
  #readWords(): void {
    for (const word of readArray(this) ?? [readWord(this)]) {
      const startsRedirection = DESCRIPTOR.test(word.raw) && this.source.peek(/(\\\n)*[<>]/y);
      if (!startsRedirection) this.#grammar.addWord(word);
    }
  }

  /**
   * Reads a redirection and its target.
   *
   * @returns Whether one stood here.
   */
  #readRedirection(): boolean {
    const { source } = this;
    const operator = source.take(/<<[<-]?|&>>?|[<>]&|<>|>[>|]|[<>](?!\()/y);
    if (operator === undefined) return false;
    this.#grammar.addRedirection();
    source.take(BLANKS);
    if (/^<<-?$/.test(operator)) readHeredocStart(this, operator === "<<-");
    else if (operator.endsWith("&")) {
      source.forbid(`follows ${operator}, where Bash expands it twice`, () => readWord(this));
    } else {
      const target = readWord(this);
      const isFile = operator !== "<<<" && !this.#grammar.inConditional;
      if (isFile && NETWORK_PATH.test(target.text) && !NETWORK_PATH.test(target.literal)) {
        source.refuseWord(target, "would make its redirection a network connection");
      }
    }
    return true;
  }

  /**
   * Reads what ends a command, and the heredocs that a newline starts.
   *
   * @returns Whether one stood here.
   */
  #readSeparator(): boolean {
    const separator = this.source.take(/[\n;&|()]/y);
    if (separator === undefined) return false;
    this.#grammar.addSeparator(separator);
    if (separator === "(") this.#depth += 1;
    if (separator === ")") this.#depth -= 1;
    if (separator === "\n") {
      for (const heredoc of this.heredocs.splice(0)) readHeredocBody(this, heredoc);
    }
    return true;
  }
}
