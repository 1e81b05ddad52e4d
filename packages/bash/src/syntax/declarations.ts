import { readVariables } from "../state/variables.js";
import { fromBytes, toBytes } from "../state/words.js";

/**
 * Reads what `declare -p` printed.
 *
 * @param text - Its output.
 * @returns The variables that a program would get: those that are exported, set, and not arrays.
 */
export function readExports(text: string): Map<string, string> {
  const variables = new Map<string, string>();
  for (const { name, attributes, value } of readVariables(toBytes(text))) {
    if (attributes.includes("x") && typeof value === "string") {
      variables.set(fromBytes(name), fromBytes(value));
    }
  }
  return variables;
}
