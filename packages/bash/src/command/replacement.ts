import { basename } from "node:path/posix";
import { hasSignal, type PosixScope } from "@shell-next/native";
import type { Shell } from "../session/shell.js";

/**
 * Signals a program that a script's `exec` has put in the shell's place. A scope never signals that process.
 *
 * @param shell - The shell that the script began in.
 * @param scope - The script's processes.
 * @param signal - The signal.
 * @returns Whether there is such a program.
 */
export async function signalReplacement(
  shell: Shell,
  scope: PosixScope,
  signal: NodeJS.Signals,
): Promise<boolean> {
  const { interpreter: row } = await scope.look();
  const { file, enclosure } = shell.interpreter;
  const isShell = (name: string): boolean | undefined => row?.image.startsWith(name);
  if (!row || hasSignal(row.caught, "SIGVTALRM") || ["bash", basename(file)].some(isShell))
    return false;
  await enclosure.machine.signal([[row.pid, signal]]);
  return true;
}
