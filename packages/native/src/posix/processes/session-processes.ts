import { setImmediate } from "node:timers/promises";
import type { MachineConnection } from "../../machine/machine.js";
import type { ProcessRow } from "../../machine/processes.js";

/** Digits of a mark that number its command. With the session's nine, a mark fits in 63 bits. */
const SERIAL_DIGITS = 9;

/** The session's processes at one moment. In each list, a process comes after its parent. */
export interface Listing {
  /** That moment on the machine's clock, and about when it was on the host's. */
  readonly now: number;
  readonly hostNow: number;
  readonly members: ReadonlyMap<number, ProcessRow>;
  /** The processes that carry a command's mark, and their unmarked descendants, by its serial. */
  readonly marked: ReadonlyMap<number, readonly ProcessRow[]>;
  /** The others but for interpreters, as trees. Each starts with an orphan or an interpreter's child. */
  readonly unmarked: readonly (readonly [ProcessRow, ...ProcessRow[]])[];
}

/**
 * Sorts processes by descent.
 *
 * @param rows - Processes in any order.
 * @returns The same, each after its parent.
 */
function parentsFirst(rows: readonly ProcessRow[]): ProcessRow[] {
  const pids = new Set(rows.map((row) => row.pid));
  const sorted: ProcessRow[] = [];
  const children = new Map([[-1, sorted]]);
  for (const row of rows) {
    const parent = pids.has(row.parent) && row.parent !== row.pid ? row.parent : -1;
    const siblings = children.get(parent);
    if (siblings) siblings.push(row);
    else children.set(parent, [row]);
  }
  for (const row of sorted) for (const child of children.get(row.pid) ?? []) sorted.push(child);
  return sorted;
}

/** Finds one session's processes: by OS session, by mark, and by descent from either. */
export class SessionProcesses {
  readonly machine: MachineConnection;
  /** The interpreters that are not known to have exited. */
  readonly interpreters: Set<number> = new Set();
  readonly #prefix: string;
  /** The OS sessions that may still have a member, by the id of the interpreter that led each. */
  readonly #guarded = new Set<number>();
  /** The last listing's members, which stay members when their parents die. */
  #known: ReadonlyMap<number, ProcessRow> = new Map();
  /** The scan that has yet to start, which every caller until then shares. */
  #nextScan: Promise<Listing> | undefined;
  #lastScan: Promise<unknown> | undefined;

  /**
   * Starts with no process.
   *
   * @param machine - Where they run.
   * @param prefix - The session's own digits, with which each of its marks starts.
   */
  constructor(machine: MachineConnection, prefix: string) {
    this.machine = machine;
    this.#prefix = prefix;
  }

  /**
   * Spells a mark.
   *
   * @param serial - A command's number, or 0 for the session as a whole.
   * @returns The mark.
   */
  mark(serial: number): string {
    return this.#prefix + String(serial).padStart(SERIAL_DIGITS, "0");
  }

  /**
   * Counts an interpreter, and its OS session, as the session's.
   *
   * @param pid - The interpreter.
   */
  adopt(pid: number): void {
    this.interpreters.add(pid);
    this.#guarded.add(pid);
    this.machine.guard(pid);
  }

  /** Forgets every id, once a check has found no process, since the ids may become another's. */
  clear(): void {
    for (const id of this.#guarded) this.machine.unguard(id);
    this.#guarded.clear();
    this.interpreters.clear();
  }

  /**
   * Looks at the machine's processes. Calls that come together share one scan, so that stopping
   * many jobs costs little more than stopping one.
   *
   * @returns A listing that was begun after this call.
   */
  list(): Promise<Listing> {
    this.#nextScan ??= Promise.allSettled([this.#lastScan, setImmediate()]).then(() => {
      this.#lastScan = this.#nextScan;
      this.#nextScan = undefined;
      return this.#scan();
    });
    return this.#nextScan;
  }

  /**
   * Takes one snapshot, and picks the session's processes from it.
   *
   * @returns The listing.
   */
  async #scan(): Promise<Listing> {
    const leaderless = [...this.#guarded].filter((id) => !this.interpreters.has(id));
    const { now, rows } = await this.machine.processes.list();
    const hostNow = performance.now();
    this.#forgetEnded(leaderless, rows);
    const members = new Map<number, ProcessRow>();
    const marked = new Map<number, ProcessRow[]>();
    const unmarked: [ProcessRow][] = [];
    const listOf = new Map<number, ProcessRow[]>();
    for (const row of parentsFirst(rows)) {
      const hasMark = row.mark.slice(0, -SERIAL_DIGITS) === this.#prefix;
      if (!hasMark && !members.has(row.parent) && !this.#isOwn(row)) continue;
      members.set(row.pid, row);
      if (this.interpreters.has(row.pid)) continue;
      const serial = hasMark ? Number(row.mark.slice(-SERIAL_DIGITS)) : 0;
      let list = serial > 0 ? marked.get(serial) : listOf.get(row.parent);
      if (list) list.push(row);
      else {
        list = [row];
        if (serial > 0) marked.set(serial, list);
        else unmarked.push(list as [ProcessRow]);
      }
      listOf.set(row.pid, list);
    }
    this.#known = members;
    return { now, hostNow, members, marked, unmarked };
  }

  /**
   * Stops guarding the OS sessions that are over. One whose leader is back is somebody else's.
   *
   * @param leaderless - The sessions whose interpreters had exited before the snapshot.
   * @param rows - The snapshot.
   */
  #forgetEnded(leaderless: readonly number[], rows: readonly ProcessRow[]): void {
    const inUse = new Set(rows.map((row) => row.session));
    for (const row of rows) inUse.delete(row.pid);
    for (const id of leaderless) {
      if (!inUse.has(id) && this.#guarded.delete(id)) this.machine.unguard(id);
    }
  }

  /**
   * Recognizes a process without its mark or its parent.
   *
   * @param row - The process.
   * @returns Whether it is in an interpreter's OS session, or was a member at the last look.
   */
  #isOwn(row: ProcessRow): boolean {
    const drift = Math.abs(row.started - (this.#known.get(row.pid)?.started ?? Infinity));
    return this.#guarded.has(row.session) || drift <= this.machine.processes.resolutionMs;
  }
}
