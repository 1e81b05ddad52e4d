import { defineFunction } from "./functions.js";
import { BASH_VARIABLES, SESSION_PREFIX, type ShellState, type Switches } from "./model.js";
import { defineVariable } from "./variables.js";
import { quoteBytes } from "./words.js";

/** The parts of a state to load. One that is left out is left as the shell has it. */
export type LoadableState = Pick<ShellState, "options" | "shopts"> & Partial<ShellState>;

/** The options under which the code is read. Any function may hold `extglob` patterns. */
const PREPARATION: readonly string[] = [
  "\\builtin set +aekuvx +o posix -f",
  "\\builtin shopt -u expand_aliases",
  "\\builtin shopt -s extglob",
];

/** Expands to the name of every variable that has a value. */
const ALL_VARIABLES: string = Array.from(
  "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_",
  (initial) => `"\${!${initial}@}"`,
).join(" ");

/**
 * Writes a loop that removes what a new shell has defined, but for the session's and Bash's own.
 *
 * @param names - Expands to the names.
 * @param kept - Patterns for more names to keep.
 * @param flag - Tells `unset` their kind.
 * @returns A line of Bash.
 */
function removeAll(names: string, kept: Iterable<string>, flag: string): string {
  const patterns = [`${SESSION_PREFIX}*`, ...kept].join("|");
  const removal = `case $sn_name in ${patterns}) ;; *) \\builtin unset ${flag} -- "$sn_name";; esac`;
  return `for sn_name in ${names}; do ${removal}; done; \\builtin unset -v sn_name`;
}

/**
 * Writes the code that enters the folder, and gives up if it cannot.
 *
 * @param folder - The folder and the stack.
 * @returns Lines of Bash.
 */
function enterFolder(folder: ShellState["folder"]): string[] {
  const pushes = folder.stack.map((path) => `\\builtin pushd -n -- ${quoteBytes(path)} >/dev/null`);
  const entry = `\\builtin cd -L -- ${quoteBytes(folder.path)} || \\builtin return 1`;
  return [entry, "\\builtin dirs -c", ...pushes.reverse()];
}

/**
 * Writes the code that sets options. Another version of Bash may lack some, and passes over them.
 *
 * @param switches - The options.
 * @param kind - `o` for those of `set -o`.
 * @returns Lines of Bash.
 */
function setSwitches(switches: Switches, kind: "o" | ""): string[] {
  return [false, true].flatMap((state) => {
    // Turning a compatibility level off would set the variable BASH_COMPAT.
    const names = Object.keys(switches).filter(
      (name) => switches[name] === state && (state || !name.startsWith("compat")),
    );
    const command = `\\builtin shopt -${state ? "s" : "u"}${kind} ${names.join(" ")}`;
    return names.length > 0 ? [`${command} 2>&- || \\builtin :`] : [];
  });
}

/**
 * Leaves out the options that a variable has set, since setting them again would change its value.
 *
 * @param switches - The options.
 * @param state - Has the variables.
 * @returns The other options.
 */
function notSetByVariables(switches: Switches, { variables = [] }: LoadableState): Switches {
  const has = (wanted: string): boolean =>
    variables.some(({ name, value }) => name === wanted && value !== undefined);
  const isSet = (name: string): boolean =>
    name.startsWith("compat") ? has("BASH_COMPAT") : name === "ignoreeof" && has("IGNOREEOF");
  return Object.fromEntries(Object.entries(switches).filter(([name]) => !isSet(name)));
}

/**
 * Writes the code for all that follows the variables and functions.
 *
 * @param state - The state.
 * @returns Lines of Bash.
 */
function applySettings(state: LoadableState): string[] {
  const { aliases = [], limits = [], traps = [], umask, parameters } = state;
  const { posix = false, errexit, keyword, verbose, xtrace, ...options } = state.options;
  const loud = Object.entries({ errexit, keyword, verbose, xtrace }).filter(([, isOn]) => isOn);
  return [
    ...aliases.map(({ name, text }) => `\\builtin alias -- ${quoteBytes(`${name}=${text}`)}`),
    ...(umask ? [`\\builtin umask ${umask}`] : []),
    ...(parameters ? [`\\builtin set -- ${parameters.map(quoteBytes).join(" ")}`] : []),
    // POSIX mode changes some options of `shopt`, and `extdebug` changes some of `set`.
    ...(posix ? ["\\builtin set -o posix"] : []),
    ...setSwitches({ extglob: false, ...notSetByVariables(state.shopts, state) }, ""),
    ...setSwitches({ noglob: false, ...notSetByVariables(options, state) }, "o"),
    // A soft limit cannot be above the hard one, so both are set to that first.
    // A low limit on open files would fail the later redirections, so it comes last.
    ...[...limits]
      .sort((a, b) => Number(a.letter === "n") - Number(b.letter === "n"))
      .map(
        ({ letter, soft, hard }) =>
          `\\builtin ulimit -${letter} ${hard} 2>&- && \\builtin ulimit -S${letter} ${soft}`,
      ),
    ...traps.map(({ signal, action }) => `\\builtin trap -- ${quoteBytes(action)} ${signal}`),
    // These would trace the code above, or change what it does.
    loud.length > 0
      ? `\\builtin set${loud.map(([name]) => ` -o ${name}`).join("")}`
      : "\\builtin :",
  ];
}

/**
 * Writes the code that gives a new Bash a state. It holds secrets, so send it only through a pipe.
 * Source it outside any function. Its status is 1 if the folder cannot be entered, and otherwise 0.
 *
 * @param state - The parts to load. Its names become code, so check first any that came from outside.
 * @param mode - Whether the shell's other variables and functions are removed, or kept.
 * @returns The code.
 */
export function stateLoader(state: LoadableState, mode: "replace" | "add" = "replace"): Buffer {
  const { folder, functions, variables } = state;
  // A shell that inherits no OLDPWD declares one with no value, which `removeAll` does not find.
  const replaced = (mode === "add" && variables?.map(({ name }) => name)) || [];
  const leftOver = ["OLDPWD", ...replaced.filter((name) => !BASH_VARIABLES.has(name))];
  const lines = [
    ...(folder ? enterFolder(folder) : []),
    ...PREPARATION,
    ...(functions && mode === "replace" ? [removeAll("$(\\builtin declare -F)", [], "-f")] : []),
    ...(functions ?? []).flatMap(defineFunction),
    ...(variables && mode === "replace" ? [removeAll(ALL_VARIABLES, BASH_VARIABLES, "-v")] : []),
    ...(variables ? [`\\builtin unset -v ${leftOver.join(" ")}`] : []),
    ...(variables ?? []).flatMap(defineVariable),
    ...applySettings(state),
  ];
  return Buffer.from(`${lines.join("\n")}\n`, "latin1");
}
