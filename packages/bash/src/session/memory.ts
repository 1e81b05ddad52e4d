/** The options that are off between scripts, so that they act on nothing but the user's code. */
const PARKED_OPTIONS = /[^emuvx]/g;

/** Text that may change traps, builtins or reserved words, now or when it is called, or load code that does. */
const MEDDLES =
  /\b(?:trap|enable|history|source|eval)\b|\balias\b[^\n=]{0,20}[!{}[]|(?<![^\s;&|({])\.\s/;

/** Text that may start a background process. */
const FORKS_AHEAD = /(?<![&<>|])&(?![&>])/;

/** Text that may turn `errtrace` on. */
const SETS_ERRTRACE = /errtrace|\bset\s[^;\n]{0,40}-[a-zA-Z]{0,20}E/;

/** Text that may turn job control on. */
const SETS_MONITOR = /\bset\s[^;\n]{0,40}(?:monitor|-[a-zA-Z]{0,20}m)/;

/** Text that may redirect or close a shell's standard output for good. */
const REDIRECTS_STDOUT = /\bexec\b[^;\n]{0,200}?(?<![02-9}])>/;

/** What a command's last reply holds. */
export interface Report {
  readonly code: number;
  /** The shell's `$!`, or 0 if it was not asked for. */
  readonly lastJob: number;
  /** The shell's `$-`. */
  readonly options: string;
}

/** What running one script in the shell itself needs. */
export interface Needs {
  /** Whether to turn `errtrace` off first, since the script may set its own ERR trap. */
  readonly dropsErrtrace: boolean;
  /** Whether the shell must check its traps and builtins afterwards, and report `$!`. */
  readonly isThorough: boolean;
}

/** What the host knows of the shell's state, and must put back for the next script. */
export class Memory {
  /** The newest background process of any script. */
  lastJob = 0;
  /** The last command's status, which the next script sees as `$?`. */
  code = 0;
  /** Those of `e`, `m`, `u`, `v` and `x` that scripts have turned on. */
  options: string;
  /** Whether scripts may run under job control, where a child that dies of INT ends the shell. */
  mayControlJobs = false;
  /** Whether a script asked for `errtrace`. Otherwise it is on only for the session's ERR trap. */
  #ownsErrtrace = false;
  #sawSubstitution = false;
  #sawRedirection = false;
  #sawMeddling = false;

  /**
   * Starts from a new shell.
   *
   * @param greeting - Its first report.
   */
  constructor(greeting: Report) {
    this.options = greeting.options.replace(PARKED_OPTIONS, "");
  }

  /** Whether a substitution might close its output early, and so look like an ordinary child. */
  get mayHideSubstitution(): boolean {
    return this.#sawSubstitution && this.#sawRedirection;
  }

  /**
   * Reads code that is about to enter the shell itself.
   *
   * @param text - A script or an inherited function.
   * @param earlier - What the parts before it need, if it is one part of a script.
   * @returns What running it needs.
   */
  study(text: string, earlier?: Needs): Needs {
    const isLent = !this.#ownsErrtrace;
    this.#ownsErrtrace ||= SETS_ERRTRACE.test(text);
    this.#sawSubstitution ||= text.includes("$(") || text.includes("`");
    this.#sawRedirection ||= REDIRECTS_STDOUT.test(text);
    this.mayControlJobs ||= SETS_MONITOR.test(text);
    this.#sawMeddling ||= MEDDLES.test(text);
    const mayTrapErrors = text.includes("trap") && /\berr\b/i.test(text);
    return {
      dropsErrtrace: earlier?.dropsErrtrace || (isLent && mayTrapErrors),
      isThorough: earlier?.isThorough || this.#sawMeddling || FORKS_AHEAD.test(text),
    };
  }

  /** Whether `errtrace` is the user's, and so hands their ERR trap down to subshells. */
  get ownsErrtrace(): boolean {
    return this.#ownsErrtrace;
  }

  /**
   * Takes in the report of a script that ran in the shell itself.
   *
   * @param report - The report.
   * @returns The request that finishes tidying after it, which is mostly empty.
   */
  update(report: Report): string {
    this.options = report.options.replace(PARKED_OPTIONS, "");
    this.lastJob = report.lastJob || this.lastJob;
    if (report.options.includes("E")) return "";
    // Without `errtrace`, only the top level can see the ERR trap.
    this.#ownsErrtrace = false;
    return 'sn_arm "$(\\builtin trap -p ERR)"\n';
  }
}
