import { setTimeout as sleep } from "node:timers/promises";
import type { Containment } from "@shell-next/core/driver";
import { phrase, plainError, toError } from "@shell-next/core/internal";

/** Milliseconds that killed processes get to go: under the default `forceStop` of five seconds. */
const KILL_LIMIT_MS = 4000;
/** Milliseconds between checks. Most processes are gone by the first or second. */
const CHECK_INTERVAL_MS = 2;

/**
 * Kills until a check finds nothing left. Windows ends a process only after its pending I/O.
 *
 * @param killRound - Kills what is running, and returns the ids that it found.
 * @returns Whether they went. Never rejects.
 */
export async function killAndCheck(killRound: () => readonly number[]): Promise<Containment> {
  const deadline = performance.now() + KILL_LIMIT_MS;
  try {
    for (let left = killRound(); left.length > 0; left = killRound()) {
      if (performance.now() > deadline) {
        throw plainError(phrase`still running after being killed: process ${left.join(", ")}`);
      }
      await sleep(CHECK_INTERVAL_MS);
    }
    return { contained: true };
  } catch (error) {
    return { contained: false, errors: [toError(error)] };
  }
}
