import { BASH_VARIABLES, type Bytes, SESSION_PREFIX, type Variable } from "./model.js";
import { ListingReader, quoteBytes } from "./words.js";

/**
 * Reads what `declare -p` printed.
 *
 * @param listing - Its output.
 * @returns The variables, in the same order.
 */
export function readVariables(listing: Bytes): Variable[] {
  const reader = new ListingReader(listing);
  const variables: Variable[] = [];
  for (;;) {
    const head = reader.take(/\n?declare --?(\w*) ([^=\n]+)(=\(|=)?/y);
    if (!head) return variables;
    const [, attributes, name, assignment] = head as unknown as [string, string, string, string?];
    if (assignment === undefined) variables.push({ name, attributes });
    else if (assignment === "=") variables.push({ name, attributes, value: reader.word() });
    else variables.push({ name, attributes, value: readElements(reader) });
  }
}

/**
 * Reads an array, up to and with its closing bracket.
 *
 * @param reader - The listing.
 * @returns Its keys and values.
 */
function readElements(reader: ListingReader): [Bytes, Bytes][] {
  const elements: [Bytes, Bytes][] = [];
  while (reader.take(/ ?\[/y)) {
    const key = reader.word();
    reader.take(/\]=/y);
    elements.push([key, reader.word()]);
  }
  reader.take(/ ?\)/y);
  return elements;
}

/**
 * Leaves out what belongs to the session, or to one Bash process.
 *
 * @param variable - Any variable.
 * @returns What another Bash should get of it, if anything.
 */
export function copyable(variable: Variable): Variable[] {
  const { name, attributes } = variable;
  // Some versions also list the names in the environment that are no identifiers.
  if (name.startsWith(SESSION_PREFIX) || !/^[A-Za-z_]\w*$/.test(name)) return [];
  if (!BASH_VARIABLES.has(name)) return [variable];
  // Bash exports these two itself, at times.
  const isExported = attributes.includes("x") && name !== "_" && name !== "BASH_TRAPSIG";
  return isExported ? [{ name, attributes: "x" }] : [];
}

/**
 * Writes the code that makes a global variable. Its attributes come after its value, which would
 * otherwise be changed by `-l` or `-u`, and run as arithmetic by `-i`.
 *
 * @param variable - One that does not exist.
 * @returns Lines of Bash.
 */
export function defineVariable(variable: Variable): string[] {
  const { name, attributes, value } = variable;
  const declaration = `\\builtin declare -g${attributes} ${name}`;
  if (value === undefined) return [declaration];
  if (typeof value === "string") {
    const assignment = `=${quoteBytes(value)}`;
    if (attributes.includes("n")) return [declaration + assignment];
    return attributes ? [name + assignment, declaration] : [name + assignment];
  }
  const isAssociative = attributes.includes("A");
  const elements = value.map(
    ([key, element]) => `${name}[${isAssociative ? quoteBytes(key) : key}]=${quoteBytes(element)}`,
  );
  const creation = `\\builtin declare -g${isAssociative ? "A" : "a"} ${name}`;
  return [creation, `${name}=()`, ...elements, declaration];
}
