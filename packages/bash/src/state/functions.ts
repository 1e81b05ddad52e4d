import { findHeredocs, repairHeredocs } from "./heredocs.js";
import { type Bytes, SESSION_PREFIX, type ShellFunction } from "./model.js";
import { quoteBytes } from "./words.js";

/** The line with which `declare -f` starts each function. */
const HEADER = /^(?:function )?([^ ]+) \(\) $/;

/** What a function says when it is called, if its code could not be copied. */
const NOT_COPIED =
  "this function was not copied from the earlier shell, since Bash cannot print it or read it back";

/**
 * Finds the line on which each function starts. Text in a here-document can look like such a line.
 *
 * @param names - The functions, in order.
 * @param lines - What `declare -f` printed.
 * @returns An index for each.
 */
function findStarts(names: readonly Bytes[], lines: readonly Bytes[]): number[] {
  const candidates = new Map<Bytes | undefined, number[]>(names.map((name) => [name, []]));
  for (const [index, line] of lines.entries()) candidates.get(HEADER.exec(line)?.[1])?.push(index);
  let quoted: Uint8Array | undefined;
  let previous = -1;
  return names.map((name) => {
    const later = (candidates.get(name) as number[]).filter((index) => index > previous);
    if (later.length > 1 && !quoted) {
      quoted = new Uint8Array(lines.length);
      for (const { opening, closing } of findHeredocs(lines)) quoted.fill(1, opening + 1, closing);
    }
    previous = later.reduceRight((found, index) => (quoted?.[index] ? found : index));
    return previous;
  });
}

/**
 * Reads the user's functions.
 *
 * @param summary - What `declare -F` printed.
 * @param definitions - What `declare -f` printed.
 * @returns The functions, in the same order.
 */
export function readFunctions(summary: Bytes, definitions: Bytes): ShellFunction[] {
  const heads = Array.from(summary.matchAll(/declare -f(\w*) ([^\n]+)/g), (match) => ({
    name: match[2] as Bytes,
    attributes: match[1] as string,
  }));
  const lines = definitions.split("\n").slice(0, -1);
  const starts = findStarts(
    heads.map(({ name }) => name),
    lines,
  );
  return heads.flatMap(({ name, attributes }, index) => {
    if (name.startsWith(SESSION_PREFIX)) return [];
    const own = lines.slice((starts[index] as number) + 1, starts[index + 1]);
    if (own.at(-1) === `declare -f${attributes} ${name}`) own.pop();
    const body = repairHeredocs(own.join("\n"));
    return [body === undefined ? { name, attributes } : { name, attributes, body }];
  });
}

/**
 * Writes the code that defines a function. One that Bash cannot read back costs no other: it is
 * replaced by one that fails, and says why.
 *
 * @param definition - The function.
 * @returns Lines of Bash, for a shell with `extglob` on and aliases off.
 */
export function defineFunction(definition: ShellFunction): string[] {
  const { name, attributes, body } = definition;
  const define = (code: Bytes): string =>
    `\\builtin eval ${quoteBytes(`function ${name} ()\n${code}`)}`;
  const failure = define(`{ \\builtin echo "$FUNCNAME: ${NOT_COPIED}" >&2; \\builtin return 1; }`);
  const lines = [body === undefined ? failure : `${define(body)} 2>&- || ${failure}`];
  if (attributes) lines.push(`\\builtin declare -f${attributes} -- ${quoteBytes(name)}`);
  return lines;
}
