import { keepingStatus } from "../syntax/status.js";
import { call } from "./routines.js";

/** What the host sends for one command. */
export interface Request {
  /** The text of the command file. */
  readonly file: string;
  /** The lines that run it. Bash reads these a byte at a time, so they are kept short. */
  readonly lines: string;
}

/** A script that is to run in the shell itself. */
export interface ScriptCall {
  /** Code that evaluates it, and leaves its status in `PIPESTATUS`. */
  readonly code: string;
  /** Its redirections. */
  readonly streams: string;
  /** Whether its EXIT trap is to run when it ends. */
  readonly isGuarded: boolean;
}

/** Runs the command file. */
const SOURCE = '\\builtin . "$sn_file"';

/** Ends a script's file in the usual way. */
const FINISH_SCRIPT: string = call("sn_finish_script");

/** Ends a subshell's file, which cannot have changed the shell, with the shortest of reports. */
const FINISH_COMPOUND: string = `\\builtin echo "$sn_token[$sn_id:$PIPESTATUS]$sn_token" 1<>"$sn_replies"||\\builtin exit\n\n${call("sn_mark_next")}`;

/** Follows a guarded script, which leaves its reply to `sn_rescue`, since its EXIT trap comes first. */
const NOTE_LEAVING: string = `{ sn_code=$PIPESTATUS;${call("sn_note_leaving")};} >/dev/null 2>&1`;

/**
 * Writes the line that follows each command. It is a line of its own because an error can drop the rest
 * of the one before. After an `eval` that ended inside a quote, Bash 5.2 sees no reserved word until it
 * has read an empty line, so one comes last.
 *
 * @param id - The request's id.
 * @returns Code that replies, unless the command file has.
 */
function rescueLine(id: string): string {
  return `sn_code=$? sn_id=${id};\\builtin eval "\${sn_replied[${id}]-$sn_rescue}"\n\n`;
}

/**
 * Writes the request for code that leaves the shell as it was, such as a subshell.
 *
 * @param id - The request's id.
 * @param code - The code, with its redirections. It leaves its status in `PIPESTATUS`.
 * @param overrides - The input of `sn_enter`, if the code calls that.
 * @returns The request.
 */
export function compoundRequest(id: string, code: string, overrides: string | undefined): Request {
  const run = `${keepingStatus(SOURCE)}\n${rescueLine(id)}`;
  return {
    file: `sn_id=${id};${code};${FINISH_COMPOUND}\n`,
    lines: overrides ? `${overrides};${run}sn_assignments=()\n` : run,
  };
}

/**
 * Writes the request for a script in the shell itself. Its streams are opened around the whole file,
 * since on `exit` Bash undoes a file's own redirections before it runs the EXIT trap.
 *
 * @param id - The request's id.
 * @param script - The script.
 * @param overrides - The input of `sn_enter`, if it has a folder or variables of its own.
 * @returns The request.
 */
export function scriptRequest(
  id: string,
  script: ScriptCall,
  overrides: string | undefined,
): Request {
  const { code, streams, isGuarded } = script;
  const source = isGuarded ? `! ${SOURCE};${NOTE_LEAVING};${call("sn_run_exit_trap")}` : SOURCE;
  const run = `${keepingStatus(`{ ${source};}${streams}`)}\n${rescueLine(id)}`;
  return {
    file: `sn_id=${id};${code};${isGuarded ? NOTE_LEAVING : FINISH_SCRIPT}\n`,
    lines: overrides
      ? `sn_id=${id} ${overrides};${call("sn_remember")};${call("sn_enter")}&&${run}${call("sn_leave")}\n`
      : run,
  };
}
