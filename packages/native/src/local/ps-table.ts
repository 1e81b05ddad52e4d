import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { ProcessTable } from "../machine/processes.js";

/** The columns to list, all of which both macOS and procps know. */
const COLUMNS: readonly string[] = ["pid", "ppid", "pgid", "state", "etime", "args"];

/** One row that is not a zombie's. Its elapsed time reads `[[days-]hours:]minutes:seconds`. */
const ROW = /^ *(\d+) +(\d+) +(\d+) +([^Z ])\S* +(?:(?:(\d+)-)?(\d+):)?(\d+):(\d+) +(.*)$/gm;

/** The elapsed time that procps prints for a process which started in the current tick: a million years. */
const NEGATIVE_AGE = / \d{9}-\d\d:\d\d:\d\d /g;

/** The process table of a system without `/proc`, such as macOS. */
export const psTable: ProcessTable = {
  resolutionMs: 2000,
  hasMarks: false,
  hidesOthers: false,
  async list() {
    const args = ["-A", ...COLUMNS.flatMap((column) => ["-o", `${column}=`])];
    const { stdout } = await promisify(execFile)("/bin/ps", args, { maxBuffer: Infinity });
    const now = performance.now();
    const rows = [...stdout.replace(NEGATIVE_AGE, " 00:00 ").matchAll(ROW)].map(
      ([, pid, parent, group, state, days = 0, hours = 0, minutes, seconds, image]) => ({
        pid: Number(pid),
        parent: Number(parent),
        group: Number(group),
        session: Number(group),
        // macOS calls a process idle once it has slept for 20 seconds.
        state: (state as string).replace("I", "S"),
        started:
          now - (((+days * 24 + +hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000,
        image: image as string,
        mark: "",
      }),
    );
    return { now, rows };
  },
  stdoutOf: async (pids) => pids.map(() => undefined),
  lastPid: () => 0,
};
