import { closeSync, openSync, readdirSync, readSync } from "node:fs";
import { readlink } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import {
  completeRow,
  hiddenChildren,
  type ProcFeatures,
  resolutionOf,
} from "../machine/proc-rows.js";
import { parseStat } from "../machine/proc-stat.js";
import type { ProcessRow, ProcessSnapshot, ProcessTable } from "../machine/processes.js";
import { shareScan } from "./shared-scan.js";
import type { Watcher } from "./watcher.js";

/** Processes read between turns of the event loop: about 2 ms of work. */
const ROWS_PER_TURN = 100;

/** Passes over `/proc` in one listing. Each finds the children of those that ended in the last. */
const MAX_PASSES = 150;

/** Milliseconds for which older processes are not read again: far too short for an id's reuse. */
const SKIP_MS = 100;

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
 * Reads the clock that start times are on.
 *
 * @returns Milliseconds since boot.
 */
function readClock(): number {
  return Number.parseFloat(readProc("uptime")) * 1000;
}

/**
 * Lists processes without reading them.
 *
 * @returns Their ids.
 */
function listPids(): number[] {
  return readdirSync("/proc").map(Number).filter(Boolean);
}

/**
 * Tries `/proc` on this process and on one that has just started.
 *
 * @param watcher - The new process.
 * @returns What it tells, or nothing if it is missing or belongs to another PID namespace.
 */
export async function probeProc(watcher: Watcher): Promise<ProcFeatures | undefined> {
  const own = parseStat(readProc("self/stat"), "");
  if (own?.pid !== process.pid) return undefined;
  const fresh = parseStat(readProc(`${await watcher.start()}/stat`), "");
  return {
    hasMarks: readProc("self/limits").includes("Max file locks") && (await watcher.canMark()),
    hasStartTimes: Number(fresh?.started) > 0,
    hasDetails: !own.image.endsWith(" 0"),
    hidesOthers: readProc("1/stat") === "",
  };
}

/**
 * Opens Linux's process table, for one session.
 *
 * @param features - What it tells.
 * @returns The table. It leaves out the processes that are older than itself.
 * @throws The system's error if it cannot tell which processes there are.
 */
export function openProcTable(features: ProcFeatures): ProcessTable {
  const resolutionMs = resolutionOf(features);
  const born = readClock() - resolutionMs;
  let older = { until: performance.now() + SKIP_MS, pids: listPids() };
  const scan = async (): Promise<ProcessSnapshot> => {
    const start = performance.now();
    const known = start < older.until ? older : { until: start + SKIP_MS, pids: [] };
    const seen = new Set(known.pids);
    const rows: ProcessRow[] = [];
    let count = 0;
    // A process that forks and exits during the scan would hide its child, so look again for more.
    for (let pass = 0, missed = true; missed && pass < MAX_PASSES; pass++) {
      missed = false;
      for (const pid of listPids()) {
        if (seen.has(pid)) continue;
        seen.add(pid);
        if (++count % ROWS_PER_TURN === 0) await setImmediate();
        const row = parseStat(readProc(`${pid}/stat`), "");
        if (!row) missed = true;
        else if (row.started < born) known.pids.push(pid);
        else rows.push(completeRow(row, features, readProc));
      }
    }
    older = known;
    if (features.hidesOthers) rows.push(...hiddenChildren(rows, readProc));
    return { now: readClock(), rows };
  };
  return {
    resolutionMs,
    hasMarks: features.hasMarks,
    hidesOthers: features.hidesOthers,
    list: () => shareScan({ born, scan }),
    stdoutOf: (pids) =>
      Promise.all(pids.map((pid) => readlink(`/proc/${pid}/fd/1`).catch(() => undefined))),
    lastPid: () => Number(readProc("loadavg").split(" ")[4]),
  };
}
