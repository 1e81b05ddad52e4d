import { uptime } from "node:os";
import type { ProcessRow, ProcessTable } from "./table.js";

/** Digits of a mark that number its command. With the session's nine, a mark fits in 63 bits. */
const SERIAL_DIGITS = 9;

/** Milliseconds by which two readings of one start time may differ, on a slow and busy system. */
const CLOCK_SLACK_MS = 3000;

/** Milliseconds for which strangers are not read again: far too short for their ids to be reused. */
const STRANGER_MS = 100;

/** One of a session's processes. */
export interface Member extends ProcessRow {
  /** The command whose mark it carries, or 0. */
  readonly serial: number;
}

/** Finds one interpreter's processes: by OS session, by mark, and by descent from either. */
export class Family {
  readonly table: ProcessTable;
  readonly #prefix: string;
  readonly #born = uptime();
  /** When each member of the last listing started, so that it stays one if its parent dies. */
  #known = new Map<number, number>();
  /** The others at the start or the last full listing. None can join, so a quick stop or close skips them. */
  #strangers: { readonly until: number; readonly pids: number[] };
  /** The interpreter, from when it is adopted until all its processes are known to be gone. */
  leader: number | undefined;

  /**
   * Starts with no process.
   *
   * @param table - The system's processes.
   * @param prefix - The session's own digits, with which each of its marks starts.
   * @throws The system's error if it cannot tell which processes there are.
   */
  constructor(table: ProcessTable, prefix: string) {
    this.table = table;
    this.#prefix = prefix;
    this.#strangers = { until: performance.now() + STRANGER_MS, pids: table.glance() };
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
   * Looks at the system's processes.
   *
   * @returns The members, the interpreter too, each after its parent.
   */
  async list(): Promise<Member[]> {
    if (this.leader === undefined) return [];
    const start = performance.now();
    const isFull = start >= this.#strangers.until;
    const rows = await this.table.list(isFull ? [] : this.#strangers.pids);
    const now = performance.now();
    const lifetime = (uptime() - this.#born) * 1000;
    const pids = new Set(rows.map((row) => row.pid));
    const queue: ProcessRow[] = [];
    const children = new Map([[-1, queue]]);
    for (const row of rows) {
      const parent = pids.has(row.parent) && row.parent !== row.pid ? row.parent : -1;
      const siblings = children.get(parent);
      if (siblings) siblings.push(row);
      else children.set(parent, [row]);
    }
    const members = new Map<number, Member>();
    for (const row of queue) {
      for (const child of children.get(row.pid) ?? []) queue.push(child);
      const isYoung = row.age < lifetime + CLOCK_SLACK_MS;
      const mark = isYoung ? this.table.markOf(row.pid) : "";
      const marked = mark.slice(0, -SERIAL_DIGITS) === this.#prefix;
      if (marked || members.has(row.parent) || this.#isOwn(row, now)) {
        members.set(row.pid, { ...row, serial: marked ? Number(mark.slice(-SERIAL_DIGITS)) : 0 });
      }
    }
    this.#known = new Map([...members.values()].map((row) => [row.pid, now - row.age]));
    if (isFull) {
      const strangers = [...pids].filter((pid) => !members.has(pid));
      this.#strangers = { pids: strangers, until: start + STRANGER_MS };
    }
    return [...members.values()];
  }

  /**
   * Recognizes a process without its mark or its parent.
   *
   * @param row - The process.
   * @param now - When it was listed.
   * @returns Whether it is in the interpreter's OS session, or was a member at the last look.
   */
  #isOwn(row: ProcessRow, now: number): boolean {
    const drift = Math.abs(now - row.age - (this.#known.get(row.pid) ?? Infinity));
    return row.session === this.leader || drift < CLOCK_SLACK_MS;
  }
}
