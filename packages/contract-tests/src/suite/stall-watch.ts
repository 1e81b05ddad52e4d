import type { SessionSnapshot } from "@shell-next/core";
import { AMPLE } from "./constants.js";

/** Looks, `AMPLE` apart, that may find no progress: more than a session is allowed to open in. */
const MAX_STILL_LOOKS: number = 7;

/** A watch over one test. */
export interface StallWatch {
  /** Rejects when the test is given up on. */
  readonly stalled: Promise<never>;
  cancel(): void;
}

/**
 * Says what a test's sessions are doing.
 *
 * @param sessions - Their snapshots.
 * @returns One line for each.
 */
function describeSessions(sessions: readonly SessionSnapshot[]): string {
  return sessions
    .map(({ state, activeCommandId, backgroundJobs, submitted }) => {
      const doing = activeCommandId ? `${state} with command ${activeCommandId}` : state;
      return `\n  a session is ${doing}; commands so far: ${submitted}, jobs: ${backgroundJobs}`;
    })
    .join("");
}

/**
 * Warns while a test's sessions stay exactly as they are, and in the end gives up on it.
 *
 * @param snapshots - Reads the sessions.
 * @returns The watch.
 */
export function watchForStall(snapshots: () => readonly SessionSnapshot[]): StallWatch {
  let timer: NodeJS.Timeout;
  let [last, stillLooks] = [describeSessions(snapshots()), 0];
  const stalled = new Promise<never>((_, reject) => {
    timer = setInterval(() => {
      const now = describeSessions(snapshots());
      stillLooks = now === last ? stillLooks + 1 : 0;
      last = now;
      const message = `No progress for ${(stillLooks * AMPLE) / 1000} s. Has each call of the driver settled?${now}`;
      if (stillLooks === MAX_STILL_LOOKS) reject(new Error(message));
      else if (stillLooks > 0) console.warn(message);
    }, AMPLE);
  });
  return { stalled, cancel: () => clearInterval(timer) };
}
