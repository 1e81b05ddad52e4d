import {
  CommandStartupError,
  PrivilegeExecutionError,
  PrivilegeUnsupportedError,
  type ShellError,
} from "@shell-next/core";
import type { StepResult } from "./steps.js";

/** How sudo, in the C locale, says that `-n` kept it from asking; the second is sudo-rs's wording. */
const NEEDS_PASSWORD: RegExp = /(password|authentication) is required/;

/** How it says that the user has no rule at all, which no further password can change. */
export const NOT_IN_SUDOERS: RegExp = /may not run sudo|not allowed to run sudo|not in the sudoers/;

/** The words of sudo and sudo-rs for each cause that is not a missing rule. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/must have a tty/, "sudoers sets requiretty; turn it off or use option terminal"],
  [NOT_IN_SUDOERS, "the user is not in sudoers"],
  [/unknown user|user '.*' not found/, "there is no such user"],
];

/** The status that Bash gives a program that it cannot find. */
const NOT_FOUND: number = 127;

/** Characters of sudo's own words in a message: its longest refusal, without a lecture before it. */
const QUOTED_CHARACTERS: number = 400;

/**
 * Tells whether a password is all that sudo lacked.
 *
 * @param result - A noninteractive `sudo` in the C locale.
 * @returns Whether it failed for want of one.
 */
export function needsPassword(result: StepResult): boolean {
  return result.code !== 0 && NEEDS_PASSWORD.test(result.text);
}

/**
 * Names the cause of a failure that is not about the password.
 *
 * @param result - A failed `sudo` in the C locale.
 * @param what - What was to be run, and as whom.
 * @returns The error.
 */
export function refusal(result: StepResult, what: string): ShellError {
  const said = Buffer.from(result.text, "latin1").toString().trim().slice(-QUOTED_CHARACTERS);
  if (result.code === NOT_FOUND) {
    return new PrivilegeUnsupportedError("sudo is not installed, or not on the session's PATH");
  }
  if (said.endsWith("command not found")) {
    return new CommandStartupError(`the program was not found on sudo's PATH (${said})`);
  }
  const cause = CAUSES.find(([words]) => words.test(said))?.[1] ?? "sudoers does not allow it";
  return new PrivilegeExecutionError(`sudo will not run ${what}: ${cause}${said && ` (${said})`}`);
}

/**
 * Explains a password request that came after authentication had succeeded.
 *
 * @returns The error.
 */
export function unexpectedReauthentication(): ShellError {
  return new PrivilegeExecutionError(
    "sudo asked for a password again when the command was to run: it keeps no ticket for it, as under timestamp_timeout=0",
  );
}
