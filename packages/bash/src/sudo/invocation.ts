import type { CommandRequest } from "@shell-next/core/driver";
import { type Phrase, phrase } from "@shell-next/core/internal";
import { quote } from "../syntax/quote.js";

/**
 * Reads a length, then that many bytes of code, and leaves the rest of stdin alone. Another user
 * cannot enter the private folder, and arguments are public, logged and limited in size.
 */
const LOADER = 'read -r sn_length && LC_ALL=C read -rN "$sn_length" sn_script && eval "$sn_script"';

/** The status of a check that could not enter the folder. sudo's own failures are 1. */
export const NO_FOLDER: number = 125;

/** Enters the folder that is its first argument, and runs the other arguments there. */
const ENTER = `cd -- "$1" || exit ${NO_FOLDER}; shift; exec -- "$@"`;

/** A call that must succeed before the command is run. It does not run the command. */
export interface Check {
  readonly words: string;
  /** What its output must match, if its status does not tell. */
  readonly shows?: RegExp;
}

/** One way to ask sudo for a command. */
export interface Invocation {
  /** The arguments that run it. */
  readonly words: string;
  readonly checks: readonly Check[];
  /** The program that sudo is given, unless that is Bash, for which a check is a real run. */
  readonly program: string | undefined;
  /** Completes "sudo will not run ...". */
  readonly description: Phrase;
  /** Another way, which is tried if sudo's words on refusing this one match. */
  readonly fallback?: { readonly after: RegExp; readonly invocation: Invocation };
}

/**
 * Tells whether a command is sent on stdin to a Bash that sudo starts.
 *
 * @param request - The command.
 * @returns True for a script, and for a program with variables of its own.
 */
export function needsLoader(request: CommandRequest): boolean {
  return request.command.kind === "script" || Object.keys(request.env ?? {}).length > 0;
}

/**
 * Has sudo start a Bash, which enters the folder if need be and then runs the command.
 *
 * @param request - The command.
 * @param bash - A word for that Bash.
 * @param folder - A word for a folder that only the target user can enter, if there is one.
 * @returns The invocation.
 */
function throughBash(
  request: CommandRequest,
  bash: string,
  folder: string | undefined,
): Invocation {
  const { command, env = {}, elevation } = request;
  const prefix = folder ? `-- ${bash} -c ${quote(ENTER)} bash ${folder}` : "--";
  const checks = [{ words: `${prefix} ${bash} -c :` }];
  let words = `${bash} -c ${quote(LOADER)} bash`;
  if (command.kind === "process") {
    const own = [command.executable, ...command.args].map(quote).join(" ");
    if (!needsLoader(request)) words = own;
    // sudo looks for the program on its own PATH, and from the folder that it starts in.
    const isRelative = folder !== undefined && /^[^/]+\//.test(command.executable);
    if (!("PATH" in env) && !isRelative) checks.push({ words: `-l -- ${own}` });
  }
  const user = elevation?.targetIdentity ?? "root";
  const description = folder
    ? phrase`bash as ${user}, which must enter the folder that this user cannot`
    : phrase`bash as ${user}, which a script or option env needs`;
  return { words: `${prefix} ${words}`, checks, program: undefined, description };
}

/**
 * Gives sudo a program as it is, so that a rule for it applies and the log names it.
 *
 * @param request - The command.
 * @param folder - A word for a folder that only the target user can enter, if there is one.
 * @returns The invocation, unless the command needs a Bash.
 */
function directly(request: CommandRequest, folder: string | undefined): Invocation | undefined {
  const { command, elevation } = request;
  if (command.kind === "script" || needsLoader(request)) return undefined;
  const words = `-- ${[command.executable, ...command.args].map(quote).join(" ")}`;
  const checks: Check[] = [{ words: `-l ${words}` }];
  if (folder) checks.push({ words: "-l", shows: /(CWD|runcwd)=\*/ });
  return {
    words: folder ? `-D ${folder} ${words}` : words,
    checks,
    program: command.executable,
    description: phrase`${command.executable} as ${elevation?.targetIdentity ?? "root"}`,
  };
}

/**
 * Decides how to ask sudo for a command.
 *
 * @param request - The command.
 * @param bash - A word for the session's own Bash.
 * @param folder - A word for the command's folder, if the session's user may not enter it.
 * @returns The invocation.
 */
export function invoke(
  request: CommandRequest,
  bash: string,
  folder: string | undefined,
): Invocation {
  const direct = directly(request, folder);
  if (direct && !folder) return direct;
  // A Bash under one user's home may be out of another's reach.
  const fallback = direct
    ? { after: /not allowed to execute|^$/, invocation: direct }
    : {
        after: /command not found|unable to execute/,
        invocation: throughBash(request, "bash", folder),
      };
  return { ...throughBash(request, bash, folder), fallback };
}
