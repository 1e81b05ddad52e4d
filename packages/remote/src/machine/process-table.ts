import { type ProcessRow, type ProcessTable, parseStat } from "@shell-next/native";
import type { Link } from "../link/link.js";

/** Milliseconds by which a start time and the clock may differ: three of Linux's ticks. */
const RESOLUTION_MS = 30;

/** A mount option of `/proc` that hides other users' processes. */
const HIDES_OTHERS = /\bhidepid=(?!0|off)/;

/** What the agent found out about `/proc` when it started. */
export interface ProcFacts {
  readonly hasMarks: boolean;
  readonly isRoot: boolean;
  /** Its lines in the table of mounts. */
  readonly mounts: string;
}

/**
 * Reads the machine's `/proc` through the agent, in one round trip for each listing.
 *
 * @param link - The link.
 * @param facts - What the agent's greeting said.
 * @returns The table.
 */
export function remoteProcessTable(link: Link, facts: ProcFacts): ProcessTable {
  return {
    resolutionMs: RESOLUTION_MS,
    hasMarks: facts.hasMarks,
    hidesOthers: !facts.isRoot && HIDES_OTHERS.test(facts.mounts),
    async list() {
      const values = await link.call("list");
      const now = Number(values.pop()) * 1000;
      const rows: (ProcessRow | undefined)[] = [];
      for (let index = 0; index < values.length; index += 2) {
        rows.push(parseStat(values[index] as string, values[index + 1] as string));
      }
      return { now, rows: rows.filter((row) => row !== undefined) };
    },
    stdoutOf: async (pids) => (await link.call("stdout", pids)).map((name) => name || undefined),
    lastPid: () => 0,
  };
}
