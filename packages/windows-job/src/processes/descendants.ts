import { phrase, plainError } from "@shell-next/core/internal";
import type { Win32 } from "../win32/api.js";

/** Class `SystemProcessInformation`, and the status for a buffer that is too small for it. */
const SYSTEM_PROCESSES = 5;
const LENGTH_MISMATCH: number = 0xc000_0004 | 0;
/** Bytes first offered for the list. A desktop needs a few times more, and gets it on a retry. */
const FIRST_LIST_BYTES = 262_144;
/** Byte offsets in `SYSTEM_PROCESS_INFORMATION`, which begins with the distance to the next entry. */
const OFFSET = { created: 0x20, pid: 0x50, parent: 0x58 } as const;

/** One process of the system. */
export interface ProcessRow {
  readonly pid: number;
  /** The id of the process that started it, which may have passed to another since. */
  readonly parent: number;
  /** When it started, in Windows' own units. */
  readonly created: bigint;
}

/**
 * Lists the system's processes.
 *
 * @param win32 - The system.
 * @param bytes - The size of buffer to try.
 * @returns The processes.
 * @throws If Windows will not say.
 */
export function listProcesses(win32: Win32, bytes: number = FIRST_LIST_BYTES): ProcessRow[] {
  const list = Buffer.alloc(bytes);
  const { value } = win32.attempt("NtQuerySystemInformation", SYSTEM_PROCESSES, list, bytes, 0);
  if (value === LENGTH_MISMATCH) return listProcesses(win32, bytes * 4);
  if (value !== 0) throw plainError(phrase`Windows would not list its processes: status ${value}`);
  const rows: ProcessRow[] = [];
  for (let at = 0, step = 1; step > 0; step = list.readUInt32LE(at), at += step) {
    rows.push({
      pid: list.readUInt32LE(at + OFFSET.pid),
      parent: list.readUInt32LE(at + OFFSET.parent),
      created: list.readBigInt64LE(at + OFFSET.created),
    });
  }
  return rows;
}

/**
 * Finds what some processes have started, directly or not. A process that is older than its parent
 * was started by an earlier owner of that id, and is left out.
 *
 * @param rows - The system's processes.
 * @param ancestors - When each of those processes started, by id.
 * @returns The descendants that are not among the ancestors, each after its parent.
 */
export function findDescendants(
  rows: readonly ProcessRow[],
  ancestors: ReadonlyMap<number, bigint>,
): ProcessRow[] {
  const known = new Map(ancestors);
  const found: ProcessRow[] = [];
  for (const [pid, created] of known) {
    for (const row of rows) {
      if (row.parent !== pid || row.created < created || known.has(row.pid)) continue;
      known.set(row.pid, row.created);
      found.push(row);
    }
  }
  return found;
}
