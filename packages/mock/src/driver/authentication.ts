import {
  PrivilegeAuthenticationError,
  PrivilegeCleanupError,
  PrivilegeExecutionError,
  PrivilegeUnsupportedError,
} from "@shell-next/core";
import type { Elevation } from "@shell-next/core/driver";
import { phrase, verbatim } from "@shell-next/core/internal";
import type { MockPrivilege } from "../scenario/expectation.js";
import type { MockShell } from "./mock-shell.js";

/** The error for each failure that a scenario can name. */
export const PRIVILEGE_FAILURES = {
  authentication: PrivilegeAuthenticationError,
  execution: PrivilegeExecutionError,
  unsupported: PrivilegeUnsupportedError,
  cleanup: PrivilegeCleanupError,
} as const;

/**
 * Plays the authentication phase. The frontend counts the attempts, and rejects once they are spent.
 *
 * @param shell - The session, which caches an accepted password.
 * @param elevation - The app's request.
 * @param privilege - What the scenario says of it.
 * @returns A promise for when the command may run.
 * @throws {PrivilegeError} When it may not.
 */
export async function authenticate(
  shell: MockShell,
  elevation: Elevation,
  privilege: MockPrivilege = {},
): Promise<void> {
  const { password, prompts = 0, failure } = privilege;
  let accepted = password === undefined || shell.authenticated;
  for (let asked = 0; asked < prompts || !accepted; asked++) {
    if (!elevation.password) {
      throw new PrivilegeAuthenticationError(
        phrase`a password is required: set sudoPassword, or give a passwordProvider`,
      );
    }
    // A provider may ask a real keychain or vault.
    const hold = shell.scenario.clock.hold();
    const answer = Buffer.from(await elevation.password().finally(hold.cancel));
    shell.scenario.secrets.add(answer);
    accepted ||= answer.equals(password as Uint8Array);
  }
  if (failure)
    throw new PRIVILEGE_FAILURES[failure](
      phrase`the scenario refuses elevation (${verbatim(failure)})`,
    );
  shell.authenticated ||= password !== undefined;
}
