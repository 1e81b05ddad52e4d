import { setTimeout } from "node:timers/promises";

/** The longest pause between two looks, in milliseconds. The first pauses are shorter. */
const MAX_POLL_MS = 25;

/**
 * Waits between two looks at processes, longer each time.
 *
 * @param round - How many looks there have been, less one.
 * @returns When it is time for the next.
 */
export function pause(round: number): Promise<void> {
  return setTimeout(Math.min(1.5 ** round, MAX_POLL_MS));
}
