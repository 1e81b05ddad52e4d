import { WRITE_STATE } from "../state/write.js";
import { quote } from "../syntax/quote.js";
import command from "./command.bash?raw";
import guard from "./guard.bash?raw";
import state from "./state.bash?raw";
import unwind from "./unwind.bash?raw";

/** A function at the top level of one of those files: its name and its body. */
const DEFINITION = /^(sn_\w+)\(\) \{\n([\s\S]*?)\n\}$/gm;

/** A name of ours that stands as a word of its own, and so is a call if it names a routine. */
const CALL = /(?<=^|[ (])sn_\w+(?=$|[ ;)])/gm;

/** The routines that run for every command. Their text replaces each call, which saves an `eval`. */
const INLINED: readonly string[] = [
  "sn_finish_script",
  "sn_report",
  "sn_tidy",
  "sn_enable_builtins",
  "sn_mark_next",
];

/**
 * Removes comments and indentation, which Bash would read each time, and puts a backslash before the
 * words that a user's alias could replace.
 *
 * @param source - Bash code in which no quoted text has a line that starts with `#`.
 * @returns The same code, shorter.
 */
export function compact(source: string): string {
  return source
    .replace(/^ *(?:#.*)?\n/gm, "")
    .replace(/^ +/gm, "")
    .replace(/(?<![\\\w])(?=builtin )|(?<=^|&& |\|\| )(?=exec )/gm, "\\");
}

/** Each routine's body, by name. */
const BODIES: ReadonlyMap<string, string> = new Map(
  [...[command, unwind, state, guard].join("").matchAll(DEFINITION)].map(([, name, body]) => [
    name as string,
    compact(body as string),
  ]),
);

/**
 * Gives a routine's code. The `.bash` files beside this one write the routines as functions, so that
 * people and ShellCheck can read them. But a function would show in a script's `declare -f`, count
 * against `FUNCNEST` and make `declare` local. So each is a read-only variable of the same name, which
 * a call runs with `eval`. It takes no arguments, and `return` in it leaves the script's own frame.
 *
 * @param name - The routine.
 * @returns Its body, with the calls in it replaced.
 */
export function routine(name: string): string {
  return (BODIES.get(name) as string).replace(CALL, (word) =>
    BODIES.has(word) ? call(word) : word,
  );
}

/**
 * Writes a call.
 *
 * @param name - The routine.
 * @returns One command.
 */
export function call(name: string): string {
  return INLINED.includes(name) ? `{ ${routine(name)}\n}` : `\\builtin eval "$${name}"`;
}

/**
 * Writes the code that gives a new Bash the routines.
 *
 * @returns One command.
 */
export function defineRoutines(): string {
  const stored = [...BODIES.keys()].filter((name) => !INLINED.includes(name));
  const words = stored.map((name) => `${name}=${quote(routine(name))}`);
  return `\\builtin declare -r +x ${words.join(" ")} sn_write_state=${quote(WRITE_STATE)}`;
}
