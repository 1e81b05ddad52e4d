import { quote } from "../syntax/quote.js";

/** Characters in the longest script that is examined. The check that it saves is nothing beside a longer one. */
const MAX_LENGTH = 2000;

/** Names remembered at most, so that a session that makes up new ones does not grow. */
const MAX_NAMES = 1000;

/** Builtins that change no option, trap, alias or function, and run no other command. */
const INERT_BUILTINS: ReadonlySet<string> = new Set(
  ": [ cd echo export false popd printf pushd pwd read test true type umask".split(" "),
);

/** Text that only stands for itself or a variable's value: quotes, an escape, `$name`, or `>&2`. */
const INERT_TEXT =
  /'[^']*'|"(?:[^"\\$`]|\\.|\$[\w?]|\$\{\w+\})*"|\\.|\$[\w?]|\$\{\w+\}|[<>]&[\d-]/gs;

/** What else a simple script cannot hold: other expansions, groups, comments, here-documents and `&`. */
const OTHER_SYNTAX = /['"`$\\(){}#]|<<|(?<!&)&(?!&)/;

/** Variables that reach Bash's or the session's own workings. */
const RESERVED = /BASH|SHELLOPTS|POSIXLY_CORRECT|sn_/;

/** One command: any assignments, and then its name, if it has one. */
const COMMAND = /^[ \t]*(?:[A-Za-z_]\w*=[^ \t<>]*(?:[ \t]+|$))*(?:$|([\w./:+-]+|\[)(?:$|[ \t]))/;

/**
 * Lists the names of a script's commands.
 *
 * @param text - The script.
 * @returns The names, or undefined unless it is a list or pipeline of simple commands with literal names.
 */
function commandNames(text: string): string[] | undefined {
  if (text.length > MAX_LENGTH || RESERVED.test(text)) return undefined;
  const bare = text.replace(INERT_TEXT, "\0");
  if (OTHER_SYNTAX.test(bare)) return undefined;
  const names: string[] = [];
  for (const command of bare.split(/[;&|\n]/)) {
    const match = COMMAND.exec(command);
    if (!match) return undefined;
    if (match[1]) names.push(match[1]);
  }
  return names;
}

/** What is known of one script before it runs. */
export interface Verdict {
  /** Whether it is known to be simple. */
  readonly isSimple: boolean;
  /** If that depends on names that the shell has not been asked about: code that prints their kinds. */
  readonly question?: string;
  readonly unknown?: readonly string[];
}

/** The verdicts that need no question. */
const SIMPLE: Verdict = { isSimple: true };
const NOT_SIMPLE: Verdict = { isSimple: false };

/**
 * Recognizes simple scripts: those that run only programs and inert builtins, and so cannot change the
 * shell's options, traps, aliases or functions. The check of those that follows any other script takes
 * longer than most builtins. Only the shell knows what a name stands for, so it is asked about each new
 * one, and again after any script that is not simple. A script that is not recognized is only slower.
 */
export class SimpleScripts {
  readonly #names = new Set<string>();

  /**
   * Examines a script.
   *
   * @param text - The script, if it is at hand.
   * @returns What is known.
   */
  examine(text: string | undefined): Verdict {
    const names = text === undefined ? undefined : commandNames(text);
    if (!names) return NOT_SIMPLE;
    if (names.every((name) => this.#names.has(name))) return SIMPLE;
    const unknown = [...new Set(names)].filter((name) => !this.#names.has(name));
    return {
      isSimple: false,
      unknown,
      question: `\\builtin type -t -- ${unknown.map(quote).join(" ")}`,
    };
  }

  /**
   * Takes in a script that was not known to be simple.
   *
   * @param verdict - What `examine` said of it.
   * @param kinds - The answer to its question, from before it ran. A name that is not found has no line.
   */
  learn(verdict: Verdict, kinds: string | undefined): void {
    const { unknown = [] } = verdict;
    const builtins = unknown.filter((name) => INERT_BUILTINS.has(name));
    const wasSimple = kinds?.replaceAll("file\n", "") === "builtin\n".repeat(builtins.length);
    if (!wasSimple || this.#names.size > MAX_NAMES) this.#names.clear();
    else for (const name of unknown) this.#names.add(name);
  }
}
