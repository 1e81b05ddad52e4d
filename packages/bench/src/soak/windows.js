import {
  countHandles,
  countThreads,
  listProcesses,
  watchNewcomers,
} from "../../../windows-job/test/support/handles.js";

const isNew = watchNewcomers();

/**
 * Counts what this process holds on Windows, which keeps a dead parent's id on its children, so
 * that `spawned` finds the orphans of our shells.
 */
export function countSystem(spawned) {
  const own = listProcesses()
    .filter(isNew)
    .filter(({ parent }) => parent === process.pid || spawned.has(parent));
  return { processes: own.length, handles: countHandles(), threads: countThreads() };
}
