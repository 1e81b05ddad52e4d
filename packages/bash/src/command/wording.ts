import type { ProcessCommand } from "@shell-next/core";
import type { StreamPaths } from "@shell-next/native";
import type { Memory, Needs } from "../session/memory.js";
import { folderWord } from "../session/shell.js";
import { quote } from "../syntax/quote.js";
import { keepingStatus } from "../syntax/status.js";

/**
 * Words a command's redirections.
 *
 * @param paths - Its streams.
 * @returns The redirections, in the order that gives each file its descriptor without a copy.
 */
export function redirections(paths: StreamPaths): string {
  const stdin = paths.stdin ? quote(paths.stdin) : "/dev/null";
  return `<${stdin} >|${quote(paths.stdout)} 2>${paths.stderr ? `|${quote(paths.stderr)}` : "&1"}`;
}

/**
 * Words a script that runs in the shell itself. Under `!`, its own status trips no trap or `set -e`,
 * while through `builtin`, its commands still do. Options come back inside `eval`, so that `-x` does
 * not show that, and a syntax error in the first line does not end the shell under `-e`.
 *
 * @param script - A word that expands to its text.
 * @param memory - What to put back first.
 * @param needs - What else it needs.
 * @returns The code.
 */
export function inShell(script: string, memory: Memory, needs: Needs): string {
  const { options, code } = memory;
  let before = needs.dropsErrtrace ? "\\builtin set +E;sn_at[1]=1;" : "sn_at[1]=1;";
  let first = needs.isThorough ? '"${sn_resume-}"' : "";
  if (options === "v") before += "\\builtin set -v;";
  if (options && options !== "v") {
    before += `sn_at[3]=$-${options};`;
    const restore = `\\builtin unset 'sn_at[3]';\\builtin set -${options};sn_code ${code}&&((1))`;
    first = quote(`{ ${restore};} 2>&-;`) + first;
  } else if (code !== 0) before += `sn_code ${code}||`;
  return `${before}! \\builtin eval -- ${first}${script}`;
}

/**
 * Words a script that runs in a copy of the shell.
 *
 * @param script - A word that expands to its text.
 * @param memory - The options to put back.
 * @returns A subshell.
 */
export function inSubshell(script: string, memory: Memory): string {
  const disarm = memory.ownsErrtrace ? "" : "\\builtin set +E;\\builtin trap - ERR;";
  const options = memory.options && `'\\builtin set -${memory.options} +m;'`;
  return `(${disarm}\\builtin eval -- ${options}${script})`;
}

/**
 * Words a program. `exec` passes over functions and builtins, and `+h` over remembered paths.
 *
 * @param command - The program and its arguments.
 * @param cwd - A folder for it alone. The failure to enter it is reported as that of `exec` is.
 * @returns A subshell.
 */
export function asProcess(command: ProcessCommand, cwd: string | undefined): string {
  const words = [command.executable, ...command.args].map(quote).join(" ");
  const cd = cwd && `\\builtin cd -- ${folderWord(cwd)}`;
  // From a deleted folder, `cd` warns though it succeeds. So only a second try may speak.
  const enter = cd ? `${cd} 2>&-||${cd}||\\builtin exit 126;` : "";
  const search = command.executable.includes("/") ? "" : "\\builtin set +h;";
  return `(${enter}${search}\\builtin exec -- ${words})`;
}

/**
 * Words a background job. A supervisor, which is no job of the shell's and has its own process
 * group, prints its id, runs the job, and prints the status.
 *
 * @param compound - A subshell or a group, with its redirections.
 * @param statusPath - Where the supervisor prints.
 * @returns The code.
 */
export function asJob(compound: string, statusPath: string): string {
  const print = "\\builtin printf '%s\\n'";
  const supervisor = `\\builtin set +m;${print} "$BASHPID";${keepingStatus(compound)};${print} "$?"`;
  return keepingStatus(`(\\builtin set -m;{ ${supervisor};}&) >|${quote(statusPath)}`);
}
