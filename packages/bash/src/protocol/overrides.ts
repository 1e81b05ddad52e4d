import type { CommandRequest } from "@shell-next/core/driver";
import { quote } from "../syntax/quote.js";
import { call } from "./routines.js";

/** Variables that say where the host is. In a copy of its environment, they are not meant for the shell. */
const HOST_FOLDERS: readonly string[] = ["PWD", "OLDPWD"];

/** Code for a subshell that enters its command's own folder and variables, or else ends. */
export const ENTER_IN_SUBSHELL: string = `${call("sn_enter")}||\\builtin exit 126;`;

/**
 * Writes a folder for `cd`, so that `-` and `CDPATH` mean nothing.
 *
 * @param path - The folder.
 * @returns One word.
 */
export function folderWord(path: string): string {
  return quote(path.startsWith("/") ? path : `./${path}`);
}

/**
 * Writes code that exports or removes variables. The old ones go first, since an integer variable would
 * run its new value as arithmetic.
 *
 * @param changes - Identifiers, each with its value, or with undefined to remove it.
 * @returns An `&&` list.
 */
export function changingVariables(
  changes: readonly (readonly [string, string | undefined])[],
): string {
  const names = changes.map(([name]) => name).join(" ");
  const assignments = changes.flatMap(([name, value]) =>
    value === undefined ? [] : [quote(`${name}=${value}`)],
  );
  const exporting = assignments.length > 0 ? `&&\\builtin export ${assignments.join(" ")}` : "";
  return `\\builtin unset -n ${names}&&\\builtin unset -v ${names}${exporting}`;
}

/**
 * Writes the input of `sn_enter`. It may hold secrets, so it goes in the request and not in the file.
 *
 * @param request - A command.
 * @returns Assignments, or undefined if the command has no folder or variables of its own.
 */
export function overrideWords(request: Pick<CommandRequest, "cwd" | "env">): string | undefined {
  const { cwd, env } = request;
  if (!cwd && !env) return undefined;
  const changes = Object.entries(env ?? {}).filter(
    ([name, value]) => !(HOST_FOLDERS.includes(name) && value && value === process.env[name]),
  );
  const names = changes.map(([name]) => name).join(" ");
  const code = names && quote(changingVariables(changes));
  return `sn_folder=${cwd ? folderWord(cwd) : ""} sn_names=(${names}) sn_changes=${code}`;
}
