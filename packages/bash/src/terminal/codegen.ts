import type { Environment } from "@shell-next/core";
import { quote } from "../syntax/quote.js";

/** Has the shell outlive what its terminal sends: on hangup, Ctrl-C, Ctrl-\ and Ctrl-Z. */
const IGNORE_TERMINAL = "\\builtin trap '' HUP INT QUIT TSTP;";

/** Makes the variables that describe a terminal true of this one, with a type that has colour. */
const DESCRIPTIONS: Readonly<Record<string, string>> = {
  TERM: "[[ ${TERM:-dumb} != dumb ]]||\\builtin export TERM=xterm-256color;",
  COLUMNS: "\\builtin unset -v COLUMNS;",
  LINES: "\\builtin unset -v LINES;",
};

/**
 * Writes a command as a terminal's foreground job. The outer subshell turns job control on. The inner one
 * leads the job: it goes on ignoring Ctrl-Z, since nothing could resume it, and it outlives other signals
 * so that Bash reports no killed job.
 *
 * @param compound - The command, as a subshell or a group.
 * @param paths - The device, and the pipe to write to once keys may be typed.
 * @param env - The command's own variables.
 * @returns Code in which the shell itself opens the device, and so makes it its controlling terminal.
 */
export function inForeground(
  compound: string,
  paths: { readonly device: string; readonly ready: string },
  env: Environment,
): string {
  const described = Object.entries(DESCRIPTIONS).map(([name, code]) => (name in env ? "" : code));
  const signals = "\\builtin set +m;\\builtin trap - HUP INT;\\builtin trap '((1))' QUIT TERM;";
  const ready = `\\builtin printf 1 >|${quote(paths.ready)};`;
  const job = `(${signals}${described.join("")}${ready}${compound} 2>&1;\\builtin exit) 2>/dev/null`;
  const device = quote(paths.device);
  return `${IGNORE_TERMINAL}{ (\\builtin set -m;${job};\\builtin exit) <>${device} >&0 2>&0;} <${device}`;
}
