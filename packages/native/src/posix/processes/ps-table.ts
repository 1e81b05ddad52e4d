import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { ProcessTable } from "./table.js";

/** The columns to list, all of which both macOS and procps know. */
const COLUMNS: readonly string[] = ["pid", "ppid", "pgid", "state", "etime", "args"];

/** One row that is not a zombie's. Its elapsed time reads `[[days-]hours:]minutes:seconds`. */
const ROW = /^ *(\d+) +(\d+) +(\d+) +([^Z ])\S* +(?:(?:(\d+)-)?(\d+):)?(\d+):(\d+) +(.*)$/gm;

/** The process table of a system without `/proc`, such as macOS. */
export const psTable: ProcessTable = {
  resolutionMs: 2000,
  hasMarks: false,
  glance: () => [],
  async list() {
    const args = ["-A", ...COLUMNS.flatMap((column) => ["-o", `${column}=`])];
    const { stdout } = await promisify(execFile)("/bin/ps", args, { maxBuffer: Infinity });
    return [...stdout.matchAll(ROW)].map(
      ([, pid, parent, group, state, days = 0, hours = 0, minutes, seconds, image]) => ({
        pid: Number(pid),
        parent: Number(parent),
        session: Number(group),
        asleep: state === "S" || state === "I",
        age: (((+days * 24 + +hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000,
        image: image as string,
      }),
    );
  },
  markOf: () => "",
  lastPid: () => 0,
};
