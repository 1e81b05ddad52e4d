import { setImmediate } from "node:timers/promises";
import { INPUT_RELAY, type MachineConnection } from "../../machine/machine.js";
import type { ProcessRow, Signal } from "../../machine/processes.js";

/** Digits of a mark that number its command. With the session's nine, a mark fits in 63 bits. */
const SERIAL_DIGITS = 9;

/** Milliseconds between looks at groups that may have ended: far too short for an id's reuse. */
const SWEEP_MS = 2000;

/** The session's processes at one moment. In each list, a process comes after its parent. */
export interface Listing {
  /** That moment on the machine's clock, and about when it was on the host's. */
  readonly now: number;
  readonly hostNow: number;
  readonly members: ReadonlyMap<number, ProcessRow>;
  /** The processes that carry a command's mark, and their unmarked descendants, by its serial. */
  readonly marked: ReadonlyMap<number, readonly ProcessRow[]>;
  /** The others but for interpreters and relays, as trees. Each starts with an orphan or an interpreter's child. */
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
  /** The OS sessions of interpreters, and process groups of jobs, that may still have a member. */
  readonly #guarded = new Set<number>();
  /** The last listing's members, which stay members when their parents die. */
  #known: ReadonlyMap<number, ProcessRow> = new Map();
  /** The scan that has yet to start, which every caller until then shares. */
  #nextScan: Promise<Listing> | undefined;
  #lastScan: Promise<unknown> | undefined;
  #isOver = false;
  #sweep: NodeJS.Timeout | undefined;
  /** The members that have been sent TERM, and what each ran at the time. */
  readonly #termed = new Map<number, string>();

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

  /**
   * Notes that an interpreter has exited. Its OS session counts until that is empty.
   *
   * @param pid - The interpreter.
   */
  retire(pid: number): void {
    this.interpreters.delete(pid);
    this.#sweepLater();
  }

  /**
   * Counts a job's process group as the session's, until it is empty.
   *
   * @param id - The group.
   */
  guardGroup(id: number): void {
    this.#guarded.add(id);
    this.machine.guard(id);
    this.#sweepLater();
  }

  /**
   * Recognizes an interpreter's OS session or a job's group.
   *
   * @param id - An OS session or process group.
   * @returns Whether it is one.
   */
  guards(id: number): boolean {
    return this.#guarded.has(id);
  }

  /**
   * Plans a TERM, unless the process has had one. Many servers take a second to mean "quit now".
   *
   * @param row - A member.
   * @returns The signal to send, if any.
   */
  termOnce(row: ProcessRow): Signal[] {
    if (this.#termed.get(row.pid) === row.image) return [];
    this.#termed.set(row.pid, row.image);
    return [[row.pid, "SIGTERM"]];
  }

  /** Ends the looks that nobody asks for. */
  stopSweeping(): void {
    this.#isOver = true;
    clearTimeout(this.#sweep);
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
    const leaderless = this.#leaderless();
    const { now, rows } = await this.machine.processes.list();
    const hostNow = performance.now();
    this.#forgetEnded(leaderless, rows);
    const relay = `${INPUT_RELAY} ${this.machine.folder}/`;
    const members = new Map<number, ProcessRow>();
    const marked = new Map<number, ProcessRow[]>();
    const unmarked: [ProcessRow][] = [];
    const listOf = new Map<number, ProcessRow[]>();
    for (const row of parentsFirst(rows)) {
      const hasMark = row.mark.slice(0, -SERIAL_DIGITS) === this.#prefix;
      if (!hasMark && !members.has(row.parent) && !this.#isOwn(row)) continue;
      members.set(row.pid, row);
      // An input relay is no command's: it ends with its channel, and a signal would cut the input short.
      if (this.interpreters.has(row.pid) || row.image.startsWith(relay)) continue;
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
    for (const pid of this.#termed.keys()) if (!members.has(pid)) this.#termed.delete(pid);
    return { now, hostNow, members, marked, unmarked };
  }

  /**
   * Lists the ids that no live interpreter keeps from being given out again.
   *
   * @returns The guarded OS sessions and groups that may have ended.
   */
  #leaderless(): number[] {
    return [...this.#guarded].filter((id) => !this.interpreters.has(id));
  }

  /** Looks again and again while such an id is guarded, so that it is dropped before its reuse. */
  #sweepLater(): void {
    if (this.#sweep || this.#isOver || this.#leaderless().length === 0) return;
    this.#sweep = setTimeout(async () => {
      await Promise.allSettled([this.list()]);
      this.#sweep = undefined;
      this.#sweepLater();
    }, SWEEP_MS).unref();
  }

  /**
   * Stops guarding the OS sessions and groups that are empty.
   *
   * @param leaderless - Those that may have ended before the snapshot.
   * @param rows - The snapshot.
   */
  #forgetEnded(leaderless: readonly number[], rows: readonly ProcessRow[]): void {
    const inUse = new Set(rows.flatMap((row) => [row.session, row.group]));
    for (const id of leaderless) {
      if (!inUse.has(id) && this.#guarded.delete(id)) this.machine.unguard(id);
    }
  }

  /**
   * Recognizes a process without its mark or its parent.
   *
   * @param row - The process.
   * @returns Whether it is in a guarded OS session or group, or was a member at the last look.
   */
  #isOwn(row: ProcessRow): boolean {
    if (this.#guarded.has(row.session) || this.#guarded.has(row.group)) return true;
    const { resolutionMs } = this.machine.processes;
    const known = this.#known.get(row.pid);
    // Where no start is told, only what it runs tells it from a process that got the same id.
    if (resolutionMs === Infinity) return known?.image === row.image;
    return known !== undefined && Math.abs(row.started - known.started) <= resolutionMs;
  }
}
