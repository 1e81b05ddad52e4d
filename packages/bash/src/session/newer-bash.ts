import type { Driver } from "@shell-next/core/driver";

/** Ends the message for a Bash before 4.4. */
export const TOO_OLD =
  "is too old; install 4.4 or later (on macOS: brew install bash), and put it on PATH or set `executable`";

/** Where Homebrew, on Apple silicon and on Intel, and MacPorts install Bash. */
const USUAL_PLACES: readonly string[] = [
  "/opt/homebrew/bin/bash",
  "/usr/local/bin/bash",
  "/opt/local/bin/bash",
];

/**
 * Opens a session on the default Bash. macOS has 3.2 on its `PATH`, and an app that is not started from
 * a terminal often lacks Homebrew's folder there, so a Bash that is too old gives way to one in those.
 *
 * @param open - Opens a session on one executable.
 * @returns The first driver that opens.
 * @throws The error of the Bash on `PATH`, if no other opens.
 */
export async function openDefaultBash(
  open: (executable: string) => Promise<Driver>,
): Promise<Driver> {
  try {
    return await open("bash");
  } catch (error) {
    if (!(error as Error).message.includes(TOO_OLD)) throw error;
    for (const path of USUAL_PLACES) {
      const driver = await open(path).catch(() => undefined);
      if (driver) return driver;
    }
    throw error;
  }
}
