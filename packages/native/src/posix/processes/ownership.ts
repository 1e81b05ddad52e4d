import type { ProcessRow } from "../../machine/processes.js";
import type { Listing, SessionProcesses } from "./session-processes.js";

/** Where a scope's processes come from. */
export interface ScopeOrigin {
  /** The id of the interpreter that starts them. */
  readonly interpreter: number;
  /** The number in the mark that the interpreter gives them, if it gives one. */
  readonly serial: number;
  /** For a command: the newest process that is not its own. */
  readonly lastPid?: number;
  /** For a background job: its first process. */
  readonly root?: number;
}

/** Tells one command's or job's processes from the session's others. */
export class Ownership {
  readonly #processes: SessionProcesses;
  readonly #origin: ScopeOrigin;
  readonly #began = performance.now();
  /** The last look's members, which stay members as orphans, and so do the groups that they lead. */
  #known: ReadonlySet<number> | undefined;

  /**
   * Notes when the command began.
   *
   * @param processes - The session's processes.
   * @param origin - Where this scope's come from.
   */
  constructor(processes: SessionProcesses, origin: ScopeOrigin) {
    this.#processes = processes;
    this.#origin = origin;
  }

  /**
   * Picks the members.
   *
   * @param listing - The session's processes.
   * @returns The members, each after its parent.
   */
  pick(listing: Listing): ProcessRow[] {
    const { root, serial } = this.#origin;
    const known = this.#known;
    const isOwn =
      root === undefined
        ? this.#commandTest(listing)
        : (top: ProcessRow): boolean => [top.pid, top.group, top.session].includes(root);
    const trees = listing.unmarked.filter(
      ([top]) => known?.has(top.pid) || known?.has(top.group) || isOwn(top),
    );
    const members = [...trees.flat(), ...(listing.marked.get(serial) ?? [])];
    const leaders = members.map(({ group }) => group).filter((group) => known?.has(group));
    this.#known = new Set([...members.map(({ pid }) => pid), ...leaders]);
    return members;
  }

  /**
   * Makes the test of whether an unmarked orphan, or child of an interpreter, is a command's.
   *
   * @param listing - The session's processes.
   * @returns The test.
   */
  #commandTest(listing: Listing): (top: ProcessRow) => boolean {
    const { interpreter, lastPid = 0 } = this.#origin;
    const { hasMarks, resolutionMs } = this.#processes.machine.processes;
    const began = listing.now - (listing.hostNow - this.#began);
    const startedAfter = (row: ProcessRow, pid: number): boolean =>
      Math.abs(row.started - began) > resolutionMs ? row.started > began : row.pid > pid;
    const isCandidate = (row: ProcessRow): boolean =>
      [row.group, row.session].every((id) => id === interpreter || !this.#processes.guards(id));
    if (hasMarks) return (top) => isCandidate(top) && startedAfter(top, lastPid);

    // Without marks, only the interpreter's new children are sure to be the command's. An orphan is
    // too if it came after one of those, and nothing older is left that could have started it.
    const tops = listing.unmarked.map(([top]) => top).filter(isCandidate);
    const children = tops.filter((top) => top.parent === interpreter && startedAfter(top, lastPid));
    const firstChild = Math.min(...children.map(({ pid }) => pid));
    const isNew = (top: ProcessRow): boolean =>
      children.includes(top) || startedAfter(top, firstChild) || this.#known?.has(top.pid) === true;
    const oldGroups = new Set(tops.filter((top) => !isNew(top)).map(({ group }) => group));
    return (top) =>
      children.includes(top) ||
      children.some(({ pid }) => pid === top.group) ||
      (top.session === interpreter && isCandidate(top) && !oldGroups.has(top.group));
  }
}
