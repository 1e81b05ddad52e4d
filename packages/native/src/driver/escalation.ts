import type { Containment } from "@shell-next/core/driver";
import { toError } from "@shell-next/core/internal";
import type { ProcessScope } from "@shell-next/core/platform";
import { pause } from "../posix/processes/pause.js";

/** Milliseconds to go on looking after the grace period, so that the frontend's force comes first. */
const OVERTIME_MS = 500;

/** The most of the grace period that one look uses up, so that a blocked event loop takes little of it. */
const ROUND_SHARE = 0.1;

/**
 * Asks a command's processes to end: INT, then TERM once half the grace period has passed. It never
 * kills; where there are no signals, call the scope's `kill` instead.
 *
 * @param scope - The processes.
 * @param graceMs - How long they have.
 * @param isOver - Whether the interpreter is done with the command, and so will start no more.
 * @returns Whether a check found them gone in time. Never rejects.
 */
export async function escalate(
  scope: Pick<ProcessScope, "signal" | "isEmpty">,
  graceMs: number,
  isOver: () => boolean,
): Promise<Containment> {
  const longestRound = Math.max(graceMs * ROUND_SHARE, OVERTIME_MS * ROUND_SHARE);
  try {
    for (let round = 0, elapsed = 0; elapsed <= graceMs + OVERTIME_MS; round++) {
      const start = performance.now();
      await scope.signal(elapsed < graceMs / 2 ? "SIGINT" : "SIGTERM");
      await pause(round);
      if (isOver() && (await scope.isEmpty())) return { contained: true };
      elapsed += Math.min(performance.now() - start, longestRound);
    }
    return { contained: false };
  } catch (error) {
    return { contained: false, errors: [toError(error)] };
  }
}

/**
 * Ends what a finished job has left running: on request at first, and then by force.
 *
 * @param scope - The job's processes.
 * @param graceMs - How long they have.
 * @returns Whether a check found them gone. Never rejects.
 */
export async function endLeftovers(
  scope: Pick<ProcessScope, "signal" | "isEmpty" | "kill">,
  graceMs: number,
): Promise<Containment> {
  const asked = await escalate(scope, graceMs, () => true);
  return asked.contained ? asked : scope.kill();
}
