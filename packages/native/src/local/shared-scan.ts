import type { ProcessSnapshot } from "../machine/processes.js";

/** One session's way to list the processes that are no older than itself. */
export interface Scanner {
  /** The earliest start time that it lists. */
  readonly born: number;
  scan(): Promise<ProcessSnapshot>;
}

/** The scan that has yet to start, and the oldest of those who wait for it. */
let next: { oldest: Scanner; readonly snapshot: Promise<ProcessSnapshot> } | undefined;

/** The scan before that one, which may still be running. */
let last: Promise<unknown> | undefined;

/**
 * Lists processes, in one scan for all sessions that ask together. Each session would otherwise read
 * every other's processes, and stopping many at once would take the square of their number.
 *
 * @param scanner - The session that asks.
 * @returns What it would have listed itself, from a scan that was begun after this call.
 */
export async function shareScan(scanner: Scanner): Promise<ProcessSnapshot> {
  next ??= {
    oldest: scanner,
    snapshot: Promise.allSettled([last]).then(() => {
      const { oldest, snapshot } = next as NonNullable<typeof next>;
      next = undefined;
      last = snapshot;
      return oldest.scan();
    }),
  };
  if (scanner.born < next.oldest.born) next.oldest = scanner;
  const { now, rows } = await next.snapshot;
  return { now, rows: rows.filter((row) => !(row.started < scanner.born)) };
}
