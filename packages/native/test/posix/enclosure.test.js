import { readFileSync, rmSync, statSync } from "node:fs";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { psTable } from "../../src/local/ps-table.js";
import { openShell, runs, sleeper, startShell } from "../support/enclosed-shell.js";
import { posixPlatform } from "../support/posix-platform.js";

vi.mock("node:fs", { spy: true });
afterEach(() => vi.unstubAllEnvs());

const children = () => readFileSync(`/proc/self/task/${process.pid}/children`, "utf8");

describe("a POSIX enclosure", needs("linux", "bash"), () => {
  test.each([
    ["/proc", undefined],
    ["ps", psTable],
  ])("ends orphans and other process groups, with %s", async (_, table) => {
    const { enclosure, shell, ask } = await openShell({ table });
    const pids = [
      shell.pid,
      await ask(`(${sleeper()} &)`),
      await ask(`timeout 60 ${sleeper('trap "" TERM')} &`),
      await ask(`(setsid ${sleeper()}; :) &`),
    ];
    expect(await enclosure.terminate(50)).toEqual({ contained: true, forced: true });
    expect(await Promise.all(pids.map(runs))).toEqual([false, false, false, false]);
    expect(await enclosure.terminate()).toEqual({ contained: true, forced: false });
  });

  test("kills one interpreter and its command, and no job or other interpreter", async () => {
    const { enclosure, shell, ask } = await openShell();
    const job = await ask(
      `ulimit -Sx ${enclosure.markOf(enclosure.watchCommand())}; ${sleeper()} &`,
    );
    const scope = enclosure.watchCommand();
    const own = await ask(`ulimit -Sx ${enclosure.markOf(scope)}; (setsid ${sleeper()} &)`);
    const second = await startShell(enclosure);
    const pids = [shell.pid, own, job, second.shell.pid, await second.ask(`${sleeper()} &`)];
    expect(await scope.killWithInterpreter()).toMatchObject({ contained: true });
    enclosure.retire(shell.pid);
    expect(await Promise.all(pids.map(runs))).toEqual([false, false, true, true, true]);
    expect((await scope.look()).interpreter).toBeUndefined();
    await enclosure.terminate();
    expect(await Promise.all(pids.map(runs))).not.toContain(true);
  });

  test("refuses a shell that is not the process that was started", async () => {
    const { enclosure, shell, ask } = await openShell();
    enclosure.checkInterpreter(shell.pid, await ask("echo $$"));
    const child = await ask("bash -c 'echo $$'");
    expect(() => enclosure.checkInterpreter(shell.pid, child)).toThrow("must `exec` the shell");
  });

  test("goes on following its processes after a check has failed", async () => {
    const { enclosure, shell } = await openShell();
    vi.spyOn(enclosure.machine.processes, "list").mockRejectedValueOnce(
      new Error("no descriptors"),
    );
    expect((await enclosure.terminate()).contained).toBe(false);
    expect((await enclosure.terminate()).contained).toBe(true);
    expect(await runs(shell.pid)).toBe(false);
  });

  test("has a private folder, and reports a failure to remove it", async () => {
    const enclosure = await posixPlatform.open();
    onTestFinished(() => rmSync(enclosure.folder, { recursive: true }));
    expect(statSync(enclosure.folder).mode & 0o777).toBe(0o700);
    const error = new Error("busy");
    rmSync.mockImplementationOnce(() => {
      throw error;
    });
    expect(await enclosure.dispose()).toEqual([error]);
  });

  test("leaves no watcher when its folder cannot be made", async () => {
    const before = children();
    vi.stubEnv("TMPDIR", "/dev/null/missing");
    await expect(posixPlatform.open()).rejects.toThrow("ENOTDIR");
    expect(children()).toBe(before);
  });
});
