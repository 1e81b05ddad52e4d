import * as fs from "node:fs";
import { afterEach, describe, expect, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { openShell, runs, sleeper } from "../support/enclosed-shell.js";

vi.mock("node:fs", { spy: true });
afterEach(() => vi.resetAllMocks());
const real = await vi.importActual("node:fs");

/** Loads the local machine anew, on a system whose files in /proc read as `edit` returns them. */
async function systemWith(edit, ps = true) {
  const paths = new Map();
  fs.openSync.mockImplementation((path, ...rest) => {
    const descriptor = real.openSync(path, ...rest);
    paths.set(descriptor, path);
    return descriptor;
  });
  fs.readSync.mockImplementation((descriptor, buffer, ...rest) => {
    const size = real.readSync(descriptor, buffer, ...rest);
    const path = paths.get(descriptor);
    if (!path?.startsWith("/proc/")) return size;
    return buffer.write(edit(path, buffer.toString("latin1", 0, size)), "latin1");
  });
  vi.resetModules();
  const { psTable } = await import("../../src/local/ps-table.js");
  if (!ps) psTable.list = () => Promise.reject(new Error("EPERM"));
  const { localMachine } = await import("../../src/local/machine.js");
  return openShell({ machine: localMachine });
}

/** Leaves the start time, the stack address and the masks at zero, and has no limits. */
function sparse(path, text) {
  if (path.endsWith("/limits")) return "";
  if (!path.endsWith("/stat")) return text;
  const [head, tail] = text.split(/(?<=\)) (?=[^)]*$)/);
  const fields = tail.split(" ").map((field, at) => ([19, 25, 30, 31].includes(at) ? 0 : field));
  return `${head} ${fields.join(" ")}`;
}

describe("what a system can do is found by trying", needs("linux", "bash"), () => {
  test("Linux limits nothing", async () => {
    expect((await systemWith((_, text) => text)).enclosure.limitations).toBeUndefined();
  });

  test("a /proc that tells little still tells a subshell from a child shell", async () => {
    const { enclosure, ask, next } = await systemWith(sparse);
    expect(enclosure.limitations).toEqual({ processContainment: false });
    const scope = enclosure.watchCommand();
    await ask(
      `(bash -c 'trap "echo 7; exit" TERM; echo 0; while :; do sleep .01; done'; echo 8) &`,
    );
    await scope.signal("SIGTERM");
    expect(await next()).toBe("7");
    await expect.poll(() => scope.isEmpty(), { timeout: 30_000 }).toBe(true);
    expect(await ask("echo 9")).toBe(9);
  });

  test("a child that /proc hides is still signalled", async () => {
    const hidden = new Set(["/proc/1/stat"]);
    const { enclosure, ask } = await systemWith((path, text) => (hidden.has(path) ? "" : text));
    expect(enclosure.limitations).toEqual({ processContainment: false });
    const scope = enclosure.watchCommand();
    const pid = await ask(`ulimit -Sx ${enclosure.markOf(scope)}; ${sleeper()} &`);
    hidden.add(`/proc/${pid}/stat`);
    await scope.signal("SIGTERM");
    await expect.poll(() => runs(pid), { timeout: 30_000 }).toBe(false);
  });

  test("without /proc, ps is asked", async () => {
    const { enclosure, shell } = await systemWith(() => "");
    expect(enclosure.limitations).toEqual({ processContainment: false });
    expect((await enclosure.watchCommand().look()).interpreter.pid).toBe(shell.pid);
  });

  test("without ps either, whole groups are ended", async () => {
    const { enclosure, shell, ask } = await systemWith(() => "", false);
    expect(enclosure.limitations).toMatchObject({ softStop: false, processContainment: false });
    const own = await ask(`${sleeper()} &`);
    const job = await ask(`set -m; ${sleeper()} &`);
    await enclosure.watchJob(job).kill();
    expect(await Promise.all([job, own, shell.pid].map(runs))).toEqual([false, true, true]);
    await enclosure.watchCommand().killWithInterpreter();
    expect(await Promise.all([own, shell.pid].map(runs))).toEqual([false, false]);
  });
});
