import { SessionStateError } from "@shell-next/core";
import { phrase } from "@shell-next/core/internal";
import { readFunctions } from "./functions.js";
import {
  type Bytes,
  type Limit,
  SESSION_PREFIX,
  type ShellState,
  STARTUP_OPTIONS,
  type Switches,
  type Variable,
} from "./model.js";
import { copyable, readVariables } from "./variables.js";
import { ListingReader } from "./words.js";

/** The `ulimit` letters that are not copied: the size of a pipe is fixed, and `-x` holds the session's mark. */
const UNCOPIED_LIMITS = "px";

/**
 * Reads a listing of options.
 *
 * @param listing - What `set +o` or `shopt -p` printed.
 * @returns Whether each is on.
 */
function readSwitches(listing: Bytes): Switches {
  const switches: Record<string, boolean> = {};
  for (const [, state, name] of listing.matchAll(/^\w+ (\S+) (\S+)$/gm)) {
    if (!STARTUP_OPTIONS.has(name as string)) switches[name as string] = /-[os]/.test(`${state}`);
  }
  return switches;
}

/**
 * Reads the resource limits.
 *
 * @param soft - What `ulimit -Sa` printed.
 * @param hard - What `ulimit -Ha` printed.
 * @returns The limits.
 */
function readLimits(soft: Bytes, hard: Bytes): Limit[] {
  const row = /-(\w)\) (\w+)$/gm;
  const hardRows = [...hard.matchAll(row)];
  return Array.from(soft.matchAll(row), (match, index) => ({
    letter: match[1] as string,
    soft: match[2] as string,
    hard: (hardRows[index] as RegExpExecArray)[2] as string,
  })).filter(({ letter }) => !UNCOPIED_LIMITS.includes(letter));
}

/**
 * Reads the aliases.
 *
 * @param listing - What `alias -p` printed.
 * @returns The aliases.
 */
function readAliases(listing: Bytes): ShellState["aliases"] {
  const reader = new ListingReader(listing);
  const aliases = [];
  for (;;) {
    const head = reader.take(/\n?alias (?:-- )?([^=]+)=/y);
    if (!head) return aliases;
    aliases.push({ name: head[1] as Bytes, text: reader.word() });
  }
}

/**
 * Reads the user's traps. In POSIX mode, Bash also lists each signal that has none.
 *
 * @param listing - What `trap -p` printed.
 * @returns The traps.
 */
export function readTraps(listing: Bytes): ShellState["traps"] {
  const reader = new ListingReader(listing);
  const traps = [];
  while (reader.take(/\n?trap -- /y)) {
    const action = reader.word();
    reader.take(/ (SIG)?/y);
    traps.push({ signal: reader.word(), action });
  }
  return traps.filter(({ action }) => action !== "-" && !action.includes(SESSION_PREFIX));
}

/**
 * Replaces each local variable with the global that it hid.
 *
 * @param variables - The variables that the innermost function saw, by name. It is changed.
 * @param fields - Names, each followed by its declarations from the innermost to the global.
 */
function uncoverGlobals(variables: Map<string, Variable>, fields: readonly Bytes[]): void {
  for (let index = 0; index < fields.length; index += 2) {
    const [name, listing] = fields.slice(index, index + 2) as [string, Bytes];
    const scopes = readVariables(listing);
    // A global that a read-only local hides cannot be read.
    const global = listing.endsWith("\nhidden\n") ? undefined : scopes.at(-1);
    // The shell made an empty global wherever a local hid none.
    const isFiller = scopes.length > 1 && global?.attributes === "" && global.value === undefined;
    if (global && !isFiller) variables.set(name, global);
    else variables.delete(name);
  }
}

/**
 * Reads what `sn_write_state` or `sn_write_final_state` printed.
 *
 * @param output - All of it.
 * @returns The state.
 * @throws A `SessionStateError` if the output was cut short.
 */
export function parseState(output: Uint8Array): ShellState {
  const text = Buffer.from(output.buffer, output.byteOffset, output.length).toString("latin1");
  const end = text.lastIndexOf("\0sn_state_end\0");
  if (end === -1) throw new SessionStateError(phrase`The shell did not write out its whole state`);
  const fields = text.slice(text.indexOf("sn_state_start\0"), end).split("\0").slice(1);
  const next = (): Bytes => fields.shift() as Bytes;
  const nextList = (): Bytes[] => fields.splice(0, Number(next()));

  const traps = readTraps(next());
  const [options, shopts] = [readSwitches(next()), readSwitches(next())];
  const umask = next().trim();
  const aliases = readAliases(next());
  const limits = readLimits(next(), next());
  const path = next().slice(0, -1);
  // The other variables were printed with a local LC_ALL.
  const locale = readVariables(next());
  const others = readVariables(next()).filter(({ name }) => name !== "LC_ALL");
  const functions = readFunctions(next(), next());
  const [stack, parameters] = [nextList(), nextList()];

  const byName = new Map([...others, ...locale].map((variable) => [variable.name, variable]));
  uncoverGlobals(byName, fields);
  const variables = [...byName.values()].flatMap(copyable);
  const folder = { path, stack };
  return {
    folder,
    variables,
    functions,
    aliases,
    options,
    shopts,
    umask,
    limits,
    traps,
    parameters,
  };
}
