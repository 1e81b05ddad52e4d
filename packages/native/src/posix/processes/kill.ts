import type { Containment } from "@shell-next/core/driver";
import { phrase, plainError, toError } from "@shell-next/core/internal";
import type { ProcessRow, Signal } from "../../machine/processes.js";
import { WATCHER_NAME } from "../cleanup.js";
import { Freezer } from "./freezer.js";
import { pause } from "./pause.js";
import type { SessionProcesses } from "./session-processes.js";

/** Milliseconds to wait for killed processes to go. Only one stuck in the kernel takes longer. */
const KILL_WAIT_MS = 2000;

/** Milliseconds for sudo to pass TERM on to a child that this user may not signal. */
const RELAY_WAIT_MS = 1000;

/** How a kill went. */
export interface KillReport extends Containment {
  /** Whether anything had to be sent KILL. */
  readonly forced: boolean;
}

/**
 * Sets apart the watchers of programs that themselves use shell-next. Only such a watcher knows its
 * own session's marks and folder, so it is left to clean up, with its helpers.
 *
 * @param rows - Processes, parents first.
 * @returns The watchers, and the processes that are neither those nor their descendants.
 */
function splitWatchers(rows: readonly ProcessRow[]): { watchers: number[]; others: ProcessRow[] } {
  const spared = new Set<number>();
  const watchers: number[] = [];
  for (const { pid, parent, image } of rows) {
    if (spared.has(parent)) spared.add(pid);
    else if (image.includes(WATCHER_NAME)) {
      spared.add(pid);
      watchers.push(pid);
    }
  }
  return { watchers, others: rows.filter(({ pid }) => !spared.has(pid)) };
}

/**
 * Ends processes, and those that they start meanwhile, until a look finds none. An interpreter
 * among them gets KILL at once, so that it starts nothing more.
 *
 * @param processes - The session's processes.
 * @param list - Finds those to end, parents first.
 * @param graceMs - How long they may take over TERM before they get KILL.
 * @returns What the last look found. Never rejects.
 */
export async function killAll(
  processes: SessionProcesses,
  list: () => Promise<readonly ProcessRow[]>,
  graceMs: number,
): Promise<KillReport> {
  const freezer = new Freezer(processes.machine);
  const listOthers = async (): Promise<ProcessRow[]> => splitWatchers(await list()).others;
  let forced = false;
  const ask = (row: ProcessRow): Signal[] => {
    if (!processes.interpreters.has(Math.abs(row.pid))) return processes.termOnce(row);
    forced = true;
    return [[row.pid, "SIGKILL"]];
  };
  try {
    let rows = await list();
    let deadline = performance.now() + graceMs;
    let kills = 0;
    for (let round = 0; rows.length > 0; round++) {
      const { watchers, others } = splitWatchers(rows);
      // An earlier freeze of the whole command, as a stop in PowerShell makes, may hold a watcher.
      if (watchers.length > 0)
        await processes.machine.signal(watchers.map((pid): Signal => [pid, "SIGCONT"]));
      const targets =
        round === 0 || performance.now() >= deadline
          ? await freezer.freeze(others, listOthers)
          : [];
      if (round === 0 && freezer.wasDenied) {
        deadline = Math.max(deadline, performance.now() + RELAY_WAIT_MS);
      }
      const late = performance.now() - deadline;
      if (late < 0) await freezer.thaw(targets.flatMap(ask));
      else {
        forced = true;
        const denied = await freezer.thaw([
          ...targets.map(({ pid }): Signal => [pid, "SIGKILL"]),
          // USR1 has a watcher clean up at once, with no grace period of its own.
          ...watchers.map((pid): Signal => [pid, late > KILL_WAIT_MS ? "SIGKILL" : "SIGUSR1"]),
        ]);
        if (kills++ > 0 && (denied.length === rows.length || late > KILL_WAIT_MS)) break;
      }
      await pause(round);
      rows = await list();
    }
    if (rows.length === 0) return { contained: true, forced };
    throw plainError(
      phrase`Processes could not be ended: ${rows.map(({ pid }) => pid).join(", ")}`,
    );
  } catch (error) {
    return { contained: false, forced, errors: [toError(error)] };
  }
}
