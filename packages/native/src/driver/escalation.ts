import { type Containment, toError } from "@shell-next/core/driver";
import type { ProcessScope } from "@shell-next/core/platform";
import { pause } from "../posix/processes/pause.js";

/** Milliseconds to go on looking after the grace period, so that the frontend's force comes first. */
const OVERTIME_MS = 500;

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
  const start = performance.now();
  try {
    for (let round = 0, elapsed = 0; elapsed <= graceMs + OVERTIME_MS; round++) {
      await scope.signal(elapsed < graceMs / 2 ? "SIGINT" : "SIGTERM");
      await pause(round);
      if (isOver() && (await scope.isEmpty())) return { contained: true };
      elapsed = performance.now() - start;
    }
    return { contained: false };
  } catch (error) {
    return { contained: false, errors: [toError(error)] };
  }
}
