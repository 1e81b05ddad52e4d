import {
  countHandles,
  countThreads,
  listProcesses,
} from "../../../windows-job/test/support/handles.js";

const identify = ({ pid, parent, name }) => `${pid} ${parent} ${name}`;

/** The processes that were there before any session. A shell may get the id of one's dead parent. */
const strangers = new Set(listProcesses().map(identify));

/**
 * Counts what this process holds on Windows, which keeps a dead parent's id on its children, so
 * that `spawned` finds the orphans of our shells.
 */
export function countSystem(spawned) {
  const own = listProcesses()
    .filter((entry) => !strangers.has(identify(entry)))
    .filter(({ parent }) => parent === process.pid || spawned.has(parent));
  return { processes: own.length, handles: countHandles(), threads: countThreads() };
}
