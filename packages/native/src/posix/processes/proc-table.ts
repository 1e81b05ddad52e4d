import { closeSync, openSync, readdirSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import type { ProcessRow, ProcessTable } from "./table.js";

/** Milliseconds in one tick of `/proc`, which Linux fixes at 100 a second. */
const TICK_MS = 10;

/** Processes read between turns of the event loop: about 2 ms of work. */
const ROWS_PER_TURN = 150;

/** Holds any one of the files read here; the longest, `limits`, has about 1,400 bytes. */
const buffer: Buffer = Buffer.allocUnsafeSlow(4096);

/** Codes that mean a process has gone or is hidden from this user, not that the check failed. */
const OUT_OF_SIGHT: readonly unknown[] = ["ENOENT", "ESRCH", "EACCES", "EPERM"];

/**
 * Reads a small file of `/proc`.
 *
 * @param name - Its path below `/proc`.
 * @returns Its text, which is empty if its process is out of sight.
 * @throws The system's error if the host is out of descriptors, for example.
 */
function readProc(name: string): string {
  try {
    const descriptor = openSync(`/proc/${name}`, "r");
    try {
      return buffer.toString("latin1", 0, readSync(descriptor, buffer, 0, buffer.length, null));
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    if (OUT_OF_SIGHT.includes((error as NodeJS.ErrnoException).code)) return "";
    throw error;
  }
}

/**
 * Reads one process, by the field numbers of proc_pid_stat(5) less three.
 *
 * @param pid - Its id.
 * @param uptime - Milliseconds since boot.
 * @returns Its row, unless it has ended. A zombie whose other threads still run has not.
 */
function readRow(pid: number, uptime: number): ProcessRow | undefined {
  const text = readProc(`${pid}/stat`);
  const end = text.lastIndexOf(")");
  const fields = text.slice(end + 2).split(" ", 32);
  if (end < 0 || (/[ZX]/.test(fields[0] as string) && Number(fields[17]) <= 1)) return undefined;
  return {
    pid,
    parent: Number(fields[1]),
    session: Number(fields[3]),
    asleep: fields[0] === "S",
    age: uptime - Number(fields[19]) * TICK_MS,
    image: `${text.slice(text.indexOf("("), end)} ${fields[25]}`,
    ignored: Number(fields[30]),
    caught: Number(fields[31]),
  };
}

/**
 * Lists processes without reading them.
 *
 * @returns Their ids.
 */
function listPids(): number[] {
  return readdirSync("/proc").map(Number).filter(Boolean);
}

/** Linux's process table. */
export const procTable: ProcessTable = {
  resolutionMs: 3 * TICK_MS,
  hasMarks: true,
  glance: listPids,
  async list(unwanted) {
    const rows: ProcessRow[] = [];
    const seen = new Set(unwanted);
    // A process that forks and exits during the scan would hide its child, so look again for more.
    for (let pass = 0, missed = true; missed && pass < ROWS_PER_TURN; pass++) {
      missed = false;
      let uptime = 0;
      let count = 0;
      for (const pid of listPids()) {
        if (seen.has(pid)) continue;
        seen.add(pid);
        if (count++ % ROWS_PER_TURN === 0) {
          if (count > 1) await setImmediate();
          uptime = Number.parseFloat(readProc("uptime")) * 1000;
        }
        const row = readRow(pid, uptime);
        if (row) rows.push(row);
        else missed = true;
      }
    }
    return rows;
  },
  markOf: (pid) => /^Max file locks +(\d*)/m.exec(readProc(`${pid}/limits`))?.[1] ?? "",
  lastPid: () => Number(readProc("loadavg").split(" ")[4]),
};
