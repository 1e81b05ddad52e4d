/** How a command ended. Only a script that ran in the shell itself reports more than `code`. */
export interface Report {
  readonly code: number;
  /** The script's `$-`. */
  readonly options: string;
  /** The shell's `$!`, or 0. */
  readonly lastJob: number;
  /** Whether `SHELLOPTS` is exported, which hands the shell's options down to each child Bash. */
  readonly exportsOptions: boolean;
  /** Whether one of the session's traps left the script. */
  readonly wasUnwound: boolean;
  /** Whether the script left a DEBUG or RETURN trap, which is off until the next one. */
  readonly hasSuspendedTraps: boolean;
  /** What `trap -p` printed for the signals that the session traps, and for ERR. */
  readonly traps: string;
}

/** What the shell says before the report, each as a word and then a text. */
export interface Notices {
  /** The shell, or a child that it has let go of, has this process id. */
  pid?(text: string): void;
  /** The command's own folder or variables were declined for this reason, and it will not run. */
  refused?(text: string): void;
  /** These are the kinds of the names that the script was about to run. */
  kinds?(text: string): void;
  /** The script runs without the loan of `errtrace`, for the sake of code that it sources or calls. */
  unlent?(): void;
  /** The shell has begun to leave a script that is being stopped, and has stopped itself until it gets CONT. */
  leaving?(): void;
  /** A guarded script that is being stopped has begun its EXIT trap. */
  cleaning?(): void;
}

/**
 * Reads what `sn_report` printed.
 *
 * @param body - A reply's body.
 * @returns The report.
 */
export function readReport(body: string): Report {
  const end = body.indexOf("\n");
  const fields = (end < 0 ? body : body.slice(0, end)).split(" ");
  const [code, options = "", lastJob, attributes = "", reason, suspended] = fields;
  return {
    code: Number(code),
    options,
    lastJob: Number(lastJob || 0),
    exportsOptions: attributes.includes("x"),
    wasUnwound: Boolean(reason),
    hasSuspendedTraps: Boolean(suspended),
    traps: body.slice(end + 1),
  };
}

/**
 * Writes code that sends a notice.
 *
 * @param kind - Its word.
 * @param code - Prints its text, and may fail.
 * @returns The code.
 */
export function sendingNotice(kind: keyof Notices, code: string): string {
  const [start, end] = [`"$sn_token[$sn_id:${kind} "`, '"]$sn_token"'];
  return `{ \\builtin printf %s ${start};! ${code};\\builtin printf %s ${end};} 1<>"$sn_replies";`;
}

/**
 * Passes a reply on if it is a notice. A report starts with a digit.
 *
 * @param body - A reply's body.
 * @param notices - Hears it.
 * @returns Whether it was one.
 */
export function readNotice(body: string, notices: Notices): boolean {
  const kind = /^[a-z]+/.exec(body)?.[0] as keyof Notices | undefined;
  if (kind) notices[kind]?.(body.slice(kind.length + 1));
  return kind !== undefined;
}
