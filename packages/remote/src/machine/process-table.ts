import {
  completeRow,
  hiddenChildren,
  type ProcessRow,
  type ProcessTable,
  type ProcFeatures,
  parseStat,
  resolutionOf,
} from "@shell-next/native";
import type { Link } from "../link/link.js";

/** What the agent found when it started: its own `stat`, that of process 1, and whether a mark held. */
export type ProcProbes = readonly [ownStat: string, firstStat: string, marks: string];

/**
 * Reads the machine's `/proc` through the agent, in one round trip for each listing.
 *
 * @param link - The link.
 * @param probes - The end of the agent's greeting.
 * @returns The table.
 */
export function remoteProcessTable(link: Link, probes: ProcProbes): ProcessTable {
  const [ownStat, firstStat, marks] = probes;
  const agent = parseStat(ownStat, "") as ProcessRow;
  const features: ProcFeatures = {
    hasMarks: marks === "1",
    hasStartTimes: agent.started > 0,
    hasDetails: !agent.image.endsWith(" 0"),
    hidesOthers: firstStat === "",
  };
  const extras = [Number(!features.hasDetails), Number(features.hidesOthers)];
  return {
    resolutionMs: resolutionOf(features),
    hasMarks: features.hasMarks,
    hidesOthers: features.hidesOthers,
    async list() {
      const values = await link.call("list", extras);
      const files = new Map<string, string>();
      for (let index = 0; index < values.length; index += 2) {
        files.set(values[index] as string, values[index + 1] as string);
      }
      const read = (name: string): string => files.get(name) ?? "";
      const rows = [...files.keys()]
        .filter((name) => name.endsWith("/stat"))
        .flatMap((name) => parseStat(read(name), "") ?? [])
        .map((row) => completeRow(row, features, read));
      const now = Number.parseFloat(read("uptime")) * 1000;
      return { now, rows: [...rows, ...hiddenChildren(rows, read)] };
    },
    stdoutOf: async (pids) => (await link.call("stdout", pids)).map((name) => name || undefined),
    lastPid: () => 0,
  };
}
