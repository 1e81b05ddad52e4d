import type { ProcessRow } from "./processes.js";

/** Milliseconds in one tick of `/proc`, which Linux fixes at 100 a second. */
export const TICK_MS = 10;

/**
 * Reads one process from Linux's `/proc/PID/stat`, by the field numbers of proc_pid_stat(5) less
 * three. Its start is on the clock of `/proc/uptime`.
 *
 * @param text - The file's text.
 * @param mark - The process's soft limit on file locks.
 * @returns Its row, unless it has ended. A zombie whose other threads still run has not.
 */
export function parseStat(text: string, mark: string): ProcessRow | undefined {
  const end = text.lastIndexOf(")");
  const fields = text.slice(end + 2).split(" ", 32);
  const state = fields[0] as string;
  if (end < 0 || (/[ZX]/.test(state) && Number(fields[17]) <= 1)) return undefined;
  return {
    pid: Number.parseInt(text, 10),
    parent: Number(fields[1]),
    group: Number(fields[2]),
    session: Number(fields[3]),
    state,
    started: Number(fields[19]) * TICK_MS,
    // The stack's address is new after each `exec`, even of the same program.
    image: `${text.slice(text.indexOf("(") + 1, end)} ${fields[25]}`,
    mark,
    ignored: Number(fields[30]),
    caught: Number(fields[31]),
  };
}
