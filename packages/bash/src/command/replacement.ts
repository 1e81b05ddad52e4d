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
  if (!row || hasSignal(row.caught, "SIGVTALRM")) return false;
  // Linux tells a process's name. `ps` tells its arguments, and the shell's hold a path in the private folder.
  const hasShellName = ["bash", basename(file)].some((name) => row.image.startsWith(name));
  if (hasShellName || row.image.includes(enclosure.folder)) return false;
  await enclosure.machine.signal([[row.pid, signal]]);
  return true;
}
