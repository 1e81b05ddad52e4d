import type { Bytes } from "./model.js";

/** A here-document's operator as Bash prints it, with the delimiter in quotes or without. */
const OPERATOR = /(?<!<)<<-?(?:'([^']+)'|"([^"]+)"|\\?([\w.-]+))/g;

/** The lines that one line's here-documents take. */
export interface Heredocs {
  /** The index of the line with the operators. */
  readonly opening: number;
  /** The index of the line with the last delimiter. */
  readonly closing: number;
}

/**
 * Finds the here-documents in code that Bash printed. A `<<` whose delimiter never comes is a shift, or text.
 *
 * @param lines - The code.
 * @returns Them, in order.
 */
export function findHeredocs(lines: readonly Bytes[]): Heredocs[] {
  const lastIndexes = new Map(lines.map((line, index) => [line, index]));
  const found: Heredocs[] = [];
  for (let opening = 0; opening < lines.length; opening++) {
    let closing = opening;
    for (const [, single, double, plain] of (lines[opening] as Bytes).matchAll(OPERATOR)) {
      const delimiter = (single ?? double ?? plain) as Bytes;
      if ((lastIndexes.get(delimiter) ?? 0) > closing)
        closing = lines.indexOf(delimiter, closing + 1);
    }
    if (closing > opening) found.push({ opening, closing });
    opening = closing;
  }
  return found;
}

/**
 * Tells whether a line certainly holds all of a command.
 *
 * @param line - A line that starts one.
 * @returns False if it may open a quote, a bracket, a here-document or a compound command.
 */
function isWholeCommand(line: Bytes): boolean {
  const bare = line.replace(/\\.|'[^']*'|"(?:[^"\\(`]|\\.)*"|\$\{\w+\}/g, "");
  return !/['"`({\\]|<<|(^|[|&!] | {2})(if|for|while|until|case|select|function) /.test(bare);
}

/**
 * Corrects how Bash before 5.3 prints some here-documents. It puts the `&&` or `||` after one at the
 * start of a line, where it is a syntax error. And it prints the text for `if command <<EOF` only
 * after the first command under `then`, to which 4.4 also moves the operator.
 *
 * @param body - A function, as printed.
 * @returns Code that means what the function does, or undefined where that cannot be known.
 */
export function repairHeredocs(body: Bytes): Bytes | undefined {
  if (!body.includes("<<")) return body;
  const lines = body.split("\n");
  let checked = 0;
  for (const { opening, closing } of findHeredocs(lines)) {
    const [line, next] = [lines[opening] as Bytes, lines[closing + 1]];
    // The space is all that 4.4 leaves of an operator that it moved.
    if (lines.slice(checked, opening).some((code) => /^ +if .* ; then$/.test(code)))
      return undefined;
    checked = closing;
    if (line.endsWith("; then")) {
      const command = lines[opening + 1] as Bytes;
      if (!isWholeCommand(command)) return undefined;
      lines.copyWithin(opening + 1, opening + 2, closing + 1);
      lines[closing] = command;
    } else if (next !== undefined && /^ (&&|\|\|) /.test(next)) {
      lines[opening] = line + next.slice(0, 3);
      lines[closing + 1] = next.slice(3);
    }
  }
  return lines.join("\n");
}
