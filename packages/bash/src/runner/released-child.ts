import { CommandStartupError } from "@shell-next/core";
import { phrase } from "@shell-next/core/internal";
import { call } from "../protocol/routines.js";
import type { Shell } from "../session/shell.js";
import { keepingStatus } from "../syntax/status.js";

/**
 * Writes code that starts a child in a process group of its own, which `jobs`, `wait` and `$!` do not see.
 * An orphan would do too, but takes a second fork, and stays a zombie where no init process collects it.
 *
 * @param subshell - A subshell with its redirections, which runs `kill -STOP 0` once it is set up.
 * @returns The code. The shell tells the host the child's id.
 */
export function releasingChild(subshell: string): string {
  return `\\builtin set -m;${keepingStatus(subshell)};${call("sn_release_child")}`;
}

/**
 * Has a shell run such code.
 *
 * @param shell - The shell.
 * @param run - Sends the code, with the function that is to hear the child's id.
 * @returns The child's id, and the result of `run`.
 * @throws A `CommandStartupError` if the child did not get so far.
 */
export async function startChild<Result>(
  shell: Shell,
  run: (pid: (text: string) => void) => Promise<Result>,
): Promise<[number, Result]> {
  let child = 0;
  const result = await run((text) => {
    child = Number(text);
  });
  if (!child) throw new CommandStartupError(phrase`the shell could not fork`);
  // Where processes carry no marks, this keeps the child from being taken for the next command's.
  shell.context.lastJob = child;
  return [child, result];
}
