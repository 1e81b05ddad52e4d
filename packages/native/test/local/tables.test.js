import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { openProcTable as openWith } from "../../src/local/proc-table.js";
import { psTable } from "../../src/local/ps-table.js";
import { hasSignal } from "../../src/posix/processes/signals.js";

const LINUX = { hasMarks: true, hasStartTimes: true, hasDetails: true, hidesOthers: false };
const openProcTable = (features) => openWith({ ...LINUX, ...features });

vi.mock("node:fs", { spy: true });
afterEach(() => vi.resetAllMocks());

/** Starts Bash as a session leader, and resolves to it and the number that it prints. */
async function start(code) {
  const child = spawn("bash", ["-c", code], {
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => child.kill("SIGKILL"));
  const [data] = await once(child.stdout, "data");
  return [child.pid, Number(data)];
}

describe.each([
  ["/proc", openProcTable],
  ["ps", () => psTable],
])("the table from %s", (_, open) => {
  test("describes a live process, and leaves out its zombie", needs("linux"), async () => {
    const table = open();
    const begun = performance.now();
    const [pid, zombie] = await start("sleep .1 & echo $!; exec sleep 60");
    await vi.waitFor(async () => {
      const { now, rows } = await table.list();
      const row = rows.find((candidate) => candidate.pid === pid);
      expect(row).toMatchObject({ parent: process.pid, session: pid, group: pid, state: "S" });
      expect(row.image).toContain("sleep");
      expect(now - row.started).toBeLessThan(performance.now() - begun + table.resolutionMs);
      expect(rows.map((other) => other.pid)).not.toContain(zombie);
    }, 30_000);
  });
});

describe("/proc", needs("linux"), () => {
  test("tells a process's mark and ignored signals, whatever its name", async () => {
    const procTable = openProcTable();
    const rename = "printf 'a) Z (b' >/proc/$$/comm";
    const [pid] = await start(`ulimit -Sx 1234; trap '' INT; ${rename}; echo 1; kill -STOP $$`);
    const row = (await procTable.list()).rows.find((candidate) => candidate.pid === pid);
    expect([hasSignal(row.ignored, "SIGINT"), hasSignal(row.ignored, "SIGTERM")]).toEqual([
      true,
      false,
    ]);
    expect([row.parent, row.mark]).toEqual([process.pid, "1234"]);
    expect(await procTable.stdoutOf([pid, 2 ** 22 + 1])).toEqual([
      expect.stringMatching(/^socket/),
      undefined,
    ]);
    expect(procTable.lastPid()).toBeGreaterThan(0);
  });

  test("passes over many processes that end during the scan, and finds one born in it", async () => {
    const procTable = openProcTable();
    const [pid] = await start("echo 1; exec sleep 60");
    const gone = Array.from({ length: 400 }, (_, index) => `${2 ** 22 + index + 1}`);
    fs.readdirSync.mockReturnValueOnce(gone);
    expect((await procTable.list()).rows.map((row) => row.pid)).toContain(pid);
  });

  test("leaves out older processes, and passes over them for a moment", async () => {
    const now = vi.spyOn(performance, "now").mockReturnValue(0);
    onTestFinished(() => now.mockRestore());
    const table = openProcTable();
    const reads = [];
    for (const time of [99, 1000, 1050, 1099, 1100]) {
      now.mockReturnValue(time);
      fs.openSync.mockClear();
      expect((await table.list()).rows.map((row) => row.pid)).not.toContain(process.pid);
      reads.push(fs.openSync.mock.calls.some(([path]) => path === `/proc/${process.pid}/stat`));
    }
    expect(reads).toEqual([false, true, false, false, true]);
  });

  test("fails, and does not report an empty table, when descriptors have run out", async () => {
    const procTable = openProcTable();
    fs.openSync.mockImplementation(() => {
      throw Object.assign(new Error("too many open files"), { code: "EMFILE" });
    });
    await expect(procTable.list()).rejects.toThrow("too many open files");
  });
});

test("ps tells no outputs, ids or signal masks", async () => {
  expect([await psTable.stdoutOf([1]), psTable.lastPid(), hasSignal(undefined, "SIGINT")]).toEqual([
    [undefined],
    0,
    false,
  ]);
});
