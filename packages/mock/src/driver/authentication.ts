import {
  PrivilegeAuthenticationError,
  PrivilegeCleanupError,
  PrivilegeExecutionError,
  PrivilegeUnsupportedError,
} from "@shell-next/core";
import type { Elevation } from "@shell-next/core/driver";
import type { MockPrivilege } from "../scenario/expectation.js";
import type { MockDriver } from "./mock-driver.js";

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
 * @param driver - The session, which caches an accepted password.
 * @param elevation - The app's request.
 * @param privilege - What the scenario says of it.
 * @returns A promise for when the command may run.
 * @throws {PrivilegeError} When it may not.
 */
export async function authenticate(
  driver: MockDriver,
  elevation: Elevation,
  privilege: MockPrivilege = {},
): Promise<void> {
  const { password, prompts = 0, failure } = privilege;
  let accepted = password === undefined || driver.authenticated;
  for (let asked = 0; asked < prompts || !accepted; asked++) {
    if (!elevation.password) {
      throw new PrivilegeAuthenticationError(
        "a password is required: set sudoPassword, or give a passwordProvider",
      );
    }
    const answer = Buffer.from(await elevation.password());
    driver.scenario.secrets.add(answer);
    accepted ||= answer.equals(password as Uint8Array);
  }
  if (failure) throw new PRIVILEGE_FAILURES[failure](`the scenario refuses elevation (${failure})`);
  driver.authenticated ||= password !== undefined;
}
