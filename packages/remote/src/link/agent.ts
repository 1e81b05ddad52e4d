import { randomBytes } from "node:crypto";
import { CLEANUP_SCRIPT } from "@shell-next/native";
import calls from "../agent/calls.bash?raw";
import channels from "../agent/channels.bash?raw";
import frames from "../agent/frames.bash?raw";
import main from "../agent/main.bash?raw";
import program from "../agent/program.bash?raw";
import terminals from "../agent/terminals.bash?raw";

/** Makes Bash read its script from standard input, and nothing from `BASH_ENV`, `SHELLOPTS` or an rc file. */
export const AGENT_ARGUMENTS: readonly string[] = ["--norc", "-p", "-s"];

/** Ends a Bash before 4.4 with a message. Any version can parse it. */
const VERSION_CHECK =
  '((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || { echo "Bash $BASH_VERSION is too old; install 4.4 or later and set \\`executable\\`" >&2; exit 1; }';

/** Random bytes in the private folder's name, so that nobody can make it first. */
const FOLDER_BYTES = 6;

/**
 * Builds the agent's script. Bash reads a script from a pipe a byte at a time, so only a first line
 * goes that way, and it reads the rest in bulk. Nothing runs unless all of it arrives.
 *
 * @param token - The marker that is to start each frame.
 * @param markPrefix - The digits with which the marks of the session's processes start.
 * @param timeoutMs - How long the agent waits for a silent host.
 * @returns What to send to Bash first.
 */
export function agentScript(token: Buffer, markPrefix: string, timeoutMs: number): string {
  const settings = [
    `token=$'${token.toString("hex").replace(/../g, "\\x$&")}'`,
    `mark=${markPrefix}`,
    `folder_name=shell-next-${randomBytes(FOLDER_BYTES).toString("hex")}`,
    `timeout=${(timeoutMs / 1000).toFixed(3)}`,
  ];
  const parts = [CLEANUP_SCRIPT, frames, channels, program, calls, terminals, main];
  const code = [settings.join(" "), ...parts].join("\n");
  const load = `LC_ALL=C IFS= read -r -N ${Buffer.byteLength(code)} code && eval "$code"; exit`;
  return `${VERSION_CHECK}; ${load}\n${code}`;
}
