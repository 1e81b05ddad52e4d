import type { Containment } from "../contract/command.js";
import type { Clock } from "../contract/runtime.js";
import { SessionProtocolError } from "../errors/families.js";
import { phrase } from "../errors/phrase.js";
import { toError } from "../errors/shell-error.js";
import { EXPIRED, within } from "../time/deadline.js";

/**
 * Has a driver end processes. A driver that fails or runs out of time has contained nothing.
 *
 * @param clock - The session's clock.
 * @param limitMs - The deadline.
 * @param end - The driver's call.
 * @returns What it found. It never rejects.
 */
export async function contain<Report extends Containment>(
  clock: Clock,
  limitMs: number,
  end: () => Promise<Report>,
): Promise<Containment & Partial<Report>> {
  let error: Error;
  try {
    const report = await within(clock, limitMs, end());
    if (report !== EXPIRED) return report;
    error = new SessionProtocolError(phrase`Processes could not be ended within ${limitMs} ms`);
  } catch (thrown) {
    error = toError(thrown);
  }
  return { contained: false, errors: [error] } as unknown as Containment & Partial<Report>;
}
