import { call } from "../protocol/routines.js";
import { readTraps } from "../state/parse.js";
import { quoteBytes } from "../state/words.js";

/**
 * Writes the code that gives a shell back the options and traps that `sn_print_settings` printed. The
 * host keeps them, since a script could unset any variable that held them.
 *
 * @param output - What it printed.
 * @returns The code, which may hold secrets.
 */
export function restoringSettings(output: Buffer): string {
  const fields = output.toString("latin1").split("\0");
  const traps = readTraps(fields.pop() as string).map(
    ({ signal, action }) => `;\\builtin trap -- ${quoteBytes(action)} ${signal}`,
  );
  return `sn_settings=(${fields.map(quoteBytes).join(" ")});${call("sn_reset_settings")}${traps.join("")}`;
}
