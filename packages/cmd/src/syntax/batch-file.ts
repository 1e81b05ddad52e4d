import { ConfigurationError } from "@shell-next/core";
import { phrase } from "@shell-next/core/internal";
import { MAX_CMD_LINE } from "@shell-next/native";

/**
 * Gives a script the form that cmd reads reliably. With bare line feeds it can miss a label, and it
 * would take a byte order mark for part of the first command.
 *
 * @param text - The script.
 * @returns The content of its batch file.
 */
export function toBatchFile(text: string): string {
  return `${text.replace(/^\uFEFF/, "").replace(/\r?\n/g, "\r\n")}\r\n`;
}

/**
 * Checks that cmd can read each line of a script whole.
 *
 * @param text - The script.
 * @throws {ConfigurationError} Naming the first line that it would misread.
 */
export function checkScript(text: string): void {
  for (let start = 0, number = 1; start < text.length; number++) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    const line = text.slice(start, end).replace(/\r?\n$/, "");
    if (line.includes("\r")) {
      throw new ConfigurationError(
        phrase`Line ${number} of the script holds a lone carriage return: cmd would drop it and join the lines`,
      );
    }
    // cmd fills its buffer with bytes, the line's ending among them.
    const bytes = Buffer.byteLength(line) + 2;
    if (bytes > MAX_CMD_LINE) {
      throw new ConfigurationError(
        phrase`Line ${number} of the script is too long: ${bytes} bytes with its ending, and cmd takes ${MAX_CMD_LINE}`,
      );
    }
    start = end;
  }
}
