/** What a script's own text says of it, where the shell cannot be asked in time. */
export interface Hints {
  /** It may set an ERR trap, set `errtrace` or export `SHELLOPTS`, and so must not be lent `errtrace`. */
  readonly needsOwnErrtrace: boolean;
  /** It may turn job control on. */
  readonly controlsJobs: boolean;
  /** It may hold a command substitution. */
  readonly substitutes: boolean;
  /** It may redirect a shell's output for good, as `exec >log` does. */
  readonly redirectsShell: boolean;
  /** It may put a program in a subshell's place, with the output redirected for good. */
  readonly redirectsProgram: boolean;
}

/** The hints of a script that mentions none of those things. */
export const NO_HINTS: Hints = {
  needsOwnErrtrace: false,
  controlsJobs: false,
  substitutes: false,
  redirectsShell: false,
  redirectsProgram: false,
};

/** Finds any of the words that the patterns below need. Most scripts have none. */
const KEYWORDS = /trap|exec|set|SHELLOPTS|errtrace|\$\(|`/;

/** Matches `set -E` and `SHELLOPTS`. */
const ERRTRACE = /errtrace|SHELLOPTS|\bset\s[^;\n]{0,40}-[a-zA-Z]{0,20}E/;

/** Matches `set -m`. */
const MONITOR = /\bset\s[^;\n]{0,40}(?:monitor|-[a-zA-Z]{0,20}m)/;

/** Matches the builtin `exec`, and not `find -exec`, with a redirection of the standard output. */
const EXEC_REDIRECTS = /(?<![\w-])exec\b[^;\n]{0,200}?(?<![02-9}])>/;

/** Matches such an `exec` that is inside a substitution, or that starts a program. */
const EXEC_BEFORE_PROGRAM =
  /(?:(?:\$\(|`)[^)`]{0,200}?(?<![\w-])exec\b|(?:^|[;&|({]|then|else|do)\s{0,20}exec +[a-zA-Z"'$./])[^;\n)]{0,200}?(?<![02-9}])>/m;

/**
 * Reads a script, or one part of it.
 *
 * @param text - The code.
 * @returns Its hints.
 */
export function findHints(text: string): Hints {
  if (!KEYWORDS.test(text)) return NO_HINTS;
  const trapsErrors = text.includes("trap") && /\berr\b/i.test(text);
  const redirects = EXEC_REDIRECTS.test(text);
  return {
    needsOwnErrtrace: trapsErrors || ERRTRACE.test(text),
    controlsJobs: MONITOR.test(text),
    substitutes: text.includes("$(") || text.includes("`"),
    redirectsShell: redirects,
    redirectsProgram: redirects && EXEC_BEFORE_PROGRAM.test(text),
  };
}

/**
 * Adds up the hints of two pieces of code.
 *
 * @param first - The hints of one.
 * @param second - Those of the other.
 * @returns What either may do.
 */
export function mergeHints(first: Hints, second: Hints): Hints {
  if (second === NO_HINTS) return first;
  return {
    needsOwnErrtrace: first.needsOwnErrtrace || second.needsOwnErrtrace,
    controlsJobs: first.controlsJobs || second.controlsJobs,
    substitutes: first.substitutes || second.substitutes,
    redirectsShell: first.redirectsShell || second.redirectsShell,
    redirectsProgram: first.redirectsProgram || second.redirectsProgram,
  };
}
