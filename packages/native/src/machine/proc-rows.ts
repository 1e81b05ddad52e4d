import { TICK_MS } from "./proc-stat.js";
import type { ProcessRow } from "./processes.js";

/** What a system's `/proc` tells. Linux tells all; gVisor, for one, leaves fields at zero. */
export interface ProcFeatures {
  readonly hasMarks: boolean;
  readonly hasStartTimes: boolean;
  /** Whether it has signal masks and stack addresses. */
  readonly hasDetails: boolean;
  readonly hidesOthers: boolean;
}

/** Gives the text of a file below `/proc`, which is empty if its process is out of sight. */
export type ProcReader = (name: string) => string;

/** Milliseconds by which a start time and the clock may differ, as both are rounded to ticks. */
const RESOLUTION_MS: number = 3 * TICK_MS;

/**
 * Says how exact a system's times are.
 *
 * @param features - What it tells.
 * @returns How many milliseconds off a start time may be.
 */
export function resolutionOf(features: ProcFeatures): number {
  return features.hasStartTimes ? RESOLUTION_MS : Infinity;
}

/**
 * Adds what `stat` lacks to a row.
 *
 * @param row - A process.
 * @param features - What the system tells.
 * @param readProc - Reads its other files.
 * @returns The whole row. Without a stack address, the arguments tell a fork from a new program.
 */
export function completeRow(
  row: ProcessRow,
  features: ProcFeatures,
  readProc: ProcReader,
): ProcessRow {
  const limits = features.hasMarks ? readProc(`${row.pid}/limits`) : "";
  const mark = /^Max file locks +(\d*)/m.exec(limits)?.[1] ?? "";
  if (features.hasDetails) return { ...row, mark };
  const { ignored, caught, ...rest } = row;
  return { ...rest, mark, image: `${row.image} ${readProc(`${row.pid}/cmdline`)}` };
}

/**
 * Finds the children that `hidepid` hides, such as sudo, through their parents' lists.
 *
 * @param rows - The processes in sight.
 * @param readProc - Reads their lists.
 * @returns A row for each hidden child, with what can be inferred from its parent.
 */
export function hiddenChildren(rows: readonly ProcessRow[], readProc: ProcReader): ProcessRow[] {
  return rows.flatMap(({ pid: parent, group, session, started, mark }) =>
    (readProc(`${parent}/task/${parent}/children`).match(/\d+/g) ?? [])
      .filter((pid) => readProc(`${pid}/stat`) === "")
      .map((pid) => ({
        pid: Number(pid),
        parent,
        group,
        session,
        started,
        mark,
        state: "S",
        image: "",
      })),
  );
}
