import type { Report } from "../protocol/report.js";
import { routine } from "../protocol/routines.js";
import type { ShellState } from "../state/model.js";
import { quote } from "../syntax/quote.js";
import { settingStatus } from "../syntax/status.js";
import { type Hints, mergeHints, NO_HINTS } from "./hints.js";

/** The options that are off between scripts, so that they act on nothing but the user's code. */
const SUSPENDED_OPTIONS: Readonly<Record<string, string>> = {
  a: "allexport",
  e: "errexit",
  m: "monitor",
  u: "nounset",
  v: "verbose",
  x: "xtrace",
};

/** The session's traps: the routine for each signal. Only the stop signal's is not a script's to replace. */
const TRAPS: Readonly<Record<string, string>> = {
  ERR: "sn_on_error",
  HUP: "sn_on_hup",
  INT: "sn_on_int",
  TERM: "sn_on_term",
  VTALRM: "sn_on_stop",
};

/** Has `BASH_SOURCE` name `bash` in place of the command file. */
const HIDE_FILE = "\\builtin declare -n 'BASH_SOURCE=sn_script_frames';";

/** Sets again the DEBUG and RETURN traps that `sn_suspend` took off. */
const RESUME_TRAPS = '\\builtin eval "sn_suspended_traps=;$sn_suspended_traps";';

/**
 * What one script hands on to the next, and the shell does not hold in between.
 *
 * The session's ERR trap is what lets a shell outlive `set -e`, and it reaches into functions only under
 * `errtrace`. So scripts are lent that option, unless it would show: through an ERR trap of their own,
 * or in a child Bash.
 */
export class ScriptContext {
  /** The newest background process of any script. */
  lastJob = 0;
  /** The last command's status, which the next script sees as `$?`. */
  status = 0;
  /** The hints of all the code that has entered the shell, whose functions may run at any time. */
  hints: Hints = NO_HINTS;
  /** The letters of the suspended options that are on for scripts. */
  options = "";
  /** Whether a script has turned `errtrace` on. */
  hasErrtrace = false;
  isErrtraceLent = false;
  exportsOptions = false;
  hasSuspendedTraps = false;
  /** The last listing of the traps, what it takes to mend them, and which a script has set. */
  traps = { listing: "", repair: "", hasErrorTrap: false, hasExitTrap: false };

  /** Whether a simple script would run nothing of the user's but itself, and leave no trace or notice. */
  get allowsSimpleScripts(): boolean {
    const { hasErrorTrap, hasExitTrap } = this.traps;
    return !(this.hasSuspendedTraps || hasErrorTrap || hasExitTrap || /[amvx]/.test(this.options));
  }

  /**
   * Writes the code that evaluates a simple script, as `inShell` does for any other.
   *
   * @param script - A word that expands to its text.
   * @returns The code.
   */
  simplyInShell(script: string): string {
    const { options, status } = this;
    const resume = `${options && `\\builtin set -${options};`}${status ? `${settingStatus(status)}&&((1));` : ""}`;
    return `! \\builtin eval -- ${resume && quote(resume)}${script}`;
  }

  /**
   * Makes a copy, to which a guarded command can go back.
   *
   * @returns The copy.
   */
  clone(): ScriptContext {
    return Object.assign(new ScriptContext(), this);
  }

  /**
   * Goes back to this context's options and traps, as the shell has.
   *
   * @param later - The shell's context after a guarded command.
   * @returns A context with the rest from that.
   */
  followedBy(later: ScriptContext): ScriptContext {
    const { lastJob, status, exportsOptions, hints } = later;
    const rest = { lastJob, status, exportsOptions, hints };
    return Object.assign(this.clone(), rest);
  }

  /**
   * Keeps the hints of code that enters the shell, for as long as its functions may run.
   *
   * @param hints - The hints.
   */
  noteCode(hints: Hints): void {
    this.hints = mergeHints(this.hints, hints);
  }

  /**
   * Writes the code that evaluates a script in the shell itself. Under `!`, the script's own status trips
   * no trap or `set -e`, while through `builtin`, its commands still do.
   *
   * @param script - A word that expands to its text.
   * @param hints - Its hints.
   * @returns The code.
   */
  inShell(script: string, hints: Hints): string {
    const { options, status, hasSuspendedTraps } = this;
    this.noteCode(hints);
    const start =
      HIDE_FILE + (this.isErrtraceLent && hints.needsOwnErrtrace ? "\\builtin set +E;" : "");
    if (!hasSuspendedTraps && (options === "" || options === "v")) {
      const before = `${options && "\\builtin set -v;"}sn_idle=;${status ? `${settingStatus(status)}||` : ""}`;
      return `${start}${before}! \\builtin eval -- ${script}`;
    }
    // Options come back inside `eval`, so that `-x` does not show that, and a syntax error in the first
    // line does not end the shell under `-e`. Until then, sn_options stands in for them.
    let resume = `${options && `\\builtin set -${options};`}sn_options=;`;
    if (hasSuspendedTraps) resume += RESUME_TRAPS;
    if (status) resume += `${settingStatus(status)}&&((1));`;
    if (hasSuspendedTraps || options.includes("x")) resume = `{ ${resume}} >/dev/null 2>&1;`;
    return `${start}sn_options=$-${options} sn_idle=;! \\builtin eval -- ${quote(resume)}${script}`;
  }

  /**
   * Writes the code that evaluates a script in a subshell.
   *
   * @param script - A word that expands to its text.
   * @returns The code.
   */
  inSubshell(script: string): string {
    const disarm = this.isErrtraceLent ? "\\builtin set +E;\\builtin trap - ERR;" : "";
    const options = this.options.replace("m", "");
    return `${HIDE_FILE}${disarm}\\builtin eval -- ${options && `'\\builtin set -${options};'`}${script}`;
  }

  /**
   * Writes the code that a subshell runs before it starts a program.
   *
   * @returns Code that puts back the options that an exported `SHELLOPTS` hands down, but for tracing.
   */
  beforeProgram(): string {
    const options = this.exportsOptions ? this.options.replace(/[^aeu]/g, "") : "";
    return options && `\\builtin set -${options};`;
  }

  /**
   * Puts the scripts' options into a state that was written between commands.
   *
   * @param state - The state, as the shell wrote it.
   * @returns The state as a script would find it.
   */
  asScriptsSee(state: ShellState): ShellState {
    const suspended = Object.entries(SUSPENDED_OPTIONS).map(([letter, name]) => [
      name,
      this.options.includes(letter),
    ]);
    const options = { ...state.options, ...Object.fromEntries(suspended) };
    return { ...state, options: { ...options, errtrace: this.hasErrtrace } };
  }

  /**
   * Takes in the report of a script that ran in the shell itself.
   *
   * @param report - The report.
   * @param hints - The script's hints.
   * @returns The request that mends the session's traps, which is mostly empty.
   */
  update(report: Report, hints: Hints): string {
    if (report.traps !== this.traps.listing) this.traps = checkTraps(report.traps);
    const { repair, hasErrorTrap } = this.traps;
    const isOn = report.options.includes("E");
    const wasLent = this.isErrtraceLent && !hints.needsOwnErrtrace;
    // Code that sets an ERR trap under the loan may also have asked for `errtrace`, so it keeps that.
    this.hasErrtrace = isOn && (!wasLent || hasErrorTrap);
    this.isErrtraceLent = !(this.hasErrtrace || hasErrorTrap || report.exportsOptions);
    this.options = report.options.replace(/[^aemuvx]/g, "");
    this.lastJob = report.lastJob || this.lastJob;
    this.exportsOptions = report.exportsOptions;
    this.hasSuspendedTraps = report.hasSuspendedTraps;
    const isWanted = this.hasErrtrace || this.isErrtraceLent;
    return isOn === isWanted ? repair : `${repair}\\builtin set ${isWanted ? "-" : "+"}E\n`;
  }
}

/**
 * Finds which of the session's traps a script has removed.
 *
 * @param listing - What `trap -p` printed for them.
 * @returns The listing, the code that sets them again, and which a script has set.
 */
function checkTraps(listing: string): ScriptContext["traps"] {
  const has = (signal: string, ending: string): boolean =>
    listing.includes(`${ending} ${signal}\n`) || listing.includes(`${ending} SIG${signal}\n`);
  const isOurs = (signal: string): boolean => has(signal, quote(routine(TRAPS[signal] as string)));
  const missing = Object.keys(TRAPS).filter((signal) =>
    signal === "VTALRM" ? !isOurs(signal) : !has(signal, "'"),
  );
  return {
    listing,
    repair: missing.map((signal) => `\\builtin trap -- "$${TRAPS[signal]}" ${signal}\n`).join(""),
    hasExitTrap: has("EXIT", "'"),
    hasErrorTrap: has("ERR", "'") && !isOurs("ERR"),
  };
}
