import type { ProcFeatures } from "../machine/proc-rows.js";
import type { ProcessRow, ProcessTable } from "../machine/processes.js";
import { openProcTable, probeProc } from "./proc-table.js";
import { psTable } from "./ps-table.js";
import type { Watcher } from "./watcher.js";

/** How this system lists processes, once a session has found a way. */
let source: ProcFeatures | "ps" | undefined;

/**
 * Makes the table of a system that lists no processes, such as a sandbox that denies `ps`.
 *
 * @param groups - The session's process groups.
 * @returns A table with one row for each that has a member. Its id is negative, as `kill` takes it.
 */
function groupTable(groups: ReadonlySet<number>): ProcessTable {
  const rowOf = (group: number): ProcessRow[] => {
    try {
      process.kill(-group, 0);
    } catch {
      return [];
    }
    const unknown = { parent: 0, state: "S", started: 0, image: "", mark: "" };
    return [{ pid: -group, group, session: group, ...unknown }];
  };
  return {
    ...psTable,
    resolutionMs: Infinity,
    groupsOnly: true,
    list: async () => ({ now: 0, rows: [...groups].flatMap(rowOf) }),
  };
}

/**
 * Tries `ps`.
 *
 * @returns Its name, if it runs and shows this process.
 */
async function probePs(): Promise<"ps" | undefined> {
  const { rows } = await psTable.list().catch(() => ({ rows: [] }));
  return rows.some((row) => row.pid === process.pid && row.parent === process.ppid)
    ? "ps"
    : undefined;
}

/**
 * Opens the best process table that works here, by trying each, whatever the system is called.
 *
 * @param watcher - The session's watcher, which was started a moment ago.
 * @returns The table.
 */
export async function openTable(watcher: Watcher): Promise<ProcessTable> {
  source ??= (await probeProc(watcher)) ?? (await probePs());
  if (source === undefined) return groupTable(watcher.guarded);
  return source === "ps" ? psTable : openProcTable(source);
}
