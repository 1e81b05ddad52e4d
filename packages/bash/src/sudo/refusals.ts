import {
  CommandStartupError,
  PrivilegeAuthenticationError,
  PrivilegeExecutionError,
  PrivilegeUnsupportedError,
  type ShellError,
} from "@shell-next/core";
import { type Phrase, phrase, verbatim } from "@shell-next/core/internal";
import { fromBytes } from "../state/words.js";
import { NO_FOLDER } from "./invocation.js";
import type { StepResult } from "./steps.js";

/** How sudo says that the user has no rule at all, which no further password can change. */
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
 * Explains why a folder could not be entered.
 *
 * @param text - What `cd` said, one character a byte.
 * @returns The error.
 */
export function missingFolder(text: string): ShellError {
  const said = fromBytes(text);
  return new CommandStartupError(phrase`${said.slice(said.indexOf("cd: ")).trim()}`);
}

/**
 * Names the cause of a failure that is not about the password.
 *
 * @param result - A call in the C locale that failed, or whose listing lacked a permission.
 * @param what - What was to be run, and as whom.
 * @returns The error.
 */
export function refusal(result: StepResult, what: Phrase = phrase`the command`): ShellError {
  const said = fromBytes(result.text).trim().slice(-QUOTED_CHARACTERS);
  if (result.code === NOT_FOUND) {
    return new PrivilegeUnsupportedError(
      phrase`sudo is not installed, or not on the session's PATH`,
    );
  }
  if (result.code === NO_FOLDER) return missingFolder(result.text);
  if (result.code === 0) {
    return new PrivilegeExecutionError(
      phrase`sudo will not run ${what} in a folder that this user cannot enter: sudoers must allow bash, or CWD=*`,
    );
  }
  if (said.endsWith("command not found")) {
    return new CommandStartupError(phrase`the program was not found on sudo's PATH (${said})`);
  }
  const cause = CAUSES.find(([words]) => words.test(said))?.[1] ?? "sudoers does not allow it";
  const quoted = said && phrase` (${said})`;
  return new PrivilegeExecutionError(
    phrase`sudo will not run ${what}: ${verbatim(cause)}${quoted}`,
  );
}

/**
 * Explains that there is no password to give.
 *
 * @returns The error.
 */
export function passwordNeeded(): ShellError {
  return new PrivilegeAuthenticationError(
    phrase`sudo needs a password: set sudoPassword, or privilege.passwordProvider`,
  );
}

/**
 * Explains a password request that came after authentication had succeeded, and cannot be answered.
 *
 * @returns The error.
 */
export function unexpectedReauthentication(): ShellError {
  return new PrivilegeExecutionError(
    phrase`sudo asked for a password again when the command was to run: it keeps no ticket for it, as under timestamp_timeout=0, and the password could not be given apart from the command's input`,
  );
}
