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
  /** The input of `sn_enter`, if it has a folder or variables of its own. */
  readonly overrides: string | undefined;
}

/** Runs the command file. */
const SOURCE = '\\builtin . "$sn_file"';

/** The shortest of reports: only the status. */
const REPORT_STATUS =
  '\\builtin echo "$sn_token[$sn_id:$PIPESTATUS]$sn_token" 1<>"$sn_replies"||\\builtin exit';

/** Calls of the routines that requests use, written once. */
const [FINISH_SCRIPT, MARK_NEXT, RUN_EXIT_TRAP, REMEMBER, ENTER, LEAVE] = [
  "sn_finish_script",
  "sn_mark_next",
  "sn_run_exit_trap",
  "sn_remember",
  "sn_enter",
  "sn_leave",
].map(call) as [string, string, string, string, string, string];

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
  return `\\builtin eval "\${sn_replied[${id}]-$sn_rescue}"\n\n`;
}

/**
 * Gives a script in the shell itself its own folder and variables, and takes them back after the reply.
 *
 * @param id - The request's id.
 * @param lines - The lines that run it.
 * @param overrides - The input of `sn_enter`, if it has any.
 * @returns The lines.
 */
function within(id: string, lines: string, overrides: string | undefined): string {
  return overrides ? `sn_id=${id} ${overrides};${REMEMBER};${ENTER}&&${lines}${LEAVE}\n` : lines;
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
  const lines = `${keepingStatus(SOURCE)}\n${rescueLine(id)}`;
  return {
    file: `sn_id=${id};${code};${REPORT_STATUS}\n\n${MARK_NEXT}\n`,
    lines: overrides ? `${overrides};${lines}sn_changes=\n` : lines,
  };
}

/**
 * Writes the request for a simple script, after which the shell need not be checked.
 *
 * @param id - The request's id.
 * @param script - The script.
 * @param options - The letters of the options that it resumes, which are to be suspended again.
 * @returns The request.
 */
export function simpleRequest(id: string, script: ScriptCall, options: string): Request {
  const suspend = options && `\\builtin set +${options};`;
  const run = `sn_id=${id} sn_idle=;{ ${script.code};}${script.streams}`;
  return {
    file: `${run};${REPORT_STATUS}\n\nsn_idle=1;${suspend}${MARK_NEXT}\n`,
    lines: within(id, `${keepingStatus(SOURCE)}\n${rescueLine(id)}`, script.overrides),
  };
}

/**
 * Writes the request for any other script in the shell itself. Its streams are opened around the whole
 * file, since on `exit` Bash undoes a file's own redirections before it runs the EXIT trap. The id is
 * given again after the script, which may have unset or restored every variable.
 *
 * @param id - The request's id.
 * @param script - The script.
 * @param isGuarded - Whether its EXIT trap is to run when it ends.
 * @returns The request.
 */
export function scriptRequest(id: string, script: ScriptCall, isGuarded: boolean): Request {
  const source = isGuarded ? `! ${SOURCE};${NOTE_LEAVING};${RUN_EXIT_TRAP}` : SOURCE;
  const run = keepingStatus(`{ ${source};}${script.streams}`);
  const finish = FINISH_SCRIPT.replace("REQUEST_ID", id);
  return {
    file: `sn_id=${id};${script.code};${isGuarded ? NOTE_LEAVING : finish}\n`,
    lines: within(id, `${run}\nsn_code=$? sn_id=${id};${rescueLine(id)}`, script.overrides),
  };
}
