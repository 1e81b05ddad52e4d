import { setTimeout } from "node:timers/promises";
import { type Containment, toError } from "@shell-next/core/driver";
import type { MachineConnection } from "../../machine/machine.js";

/** Milliseconds to wait for killed processes to go. Only one stuck in the kernel takes longer. */
const KILL_WAIT_MS = 2000;

/** Milliseconds for sudo to pass TERM on to a child that this user may not signal. */
const RELAY_WAIT_MS = 1000;

/** The longest pause between two looks, in milliseconds. The first pauses are shorter. */
const MAX_POLL_MS = 25;

/** How a kill went. */
export interface KillReport extends Containment {
  /** Whether anything had to be sent KILL. */
  readonly forced: boolean;
}

/**
 * Waits between two looks at processes, longer each time.
 *
 * @param round - How many looks there have been, less one.
 * @returns When it is time for the next.
 */
export function pause(round: number): Promise<void> {
  return setTimeout(Math.min(1.5 ** round, MAX_POLL_MS));
}

/**
 * Ends processes, and those that they start meanwhile, until a look finds none.
 *
 * @param machine - Where they run.
 * @param list - Finds them, parents first, so that no shell outlives the child it waits for.
 * @param graceMs - How long they may take over TERM before they get KILL.
 * @returns What the last look found. Never rejects.
 */
export async function killAll(
  machine: Pick<MachineConnection, "signal">,
  list: () => Promise<readonly number[]>,
  graceMs: number,
): Promise<KillReport> {
  let forced = false;
  try {
    let pids = await list();
    const send = async (signal: NodeJS.Signals | 0): Promise<number> =>
      (await machine.signal(pids.map((pid) => [pid, signal]))).length;
    const isForeign = pids.length > 0 && (await send(0)) > 0;
    const patience = Math.max(graceMs, isForeign ? RELAY_WAIT_MS : 0);
    const start = performance.now();
    for (let round = 0; pids.length > 0; round++) {
      const late = performance.now() - start - patience;
      if (late >= 0) {
        const denied = await send("SIGKILL");
        if (forced && (denied === pids.length || late > KILL_WAIT_MS)) break;
        forced = true;
      } else if (round === 0) await send("SIGTERM");
      await pause(round);
      pids = await list();
    }
    if (pids.length === 0) return { contained: true, forced };
    throw new Error(`Processes could not be ended: ${pids.join(", ")}`);
  } catch (error) {
    return { contained: false, forced, errors: [toError(error)] };
  }
}
