import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readlinkSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { randomDigits } from "../../src/driver/random.js";
import { startChild } from "../../src/local/child.js";
import { Watcher } from "../../src/local/watcher.js";
import { runs, sleeper } from "../support/enclosed-shell.js";

vi.mock("../../src/local/child.js", { spy: true });

async function start() {
  const folder = mkdtempSync(join(tmpdir(), "watcher-"));
  const mark = randomDigits(9);
  const watcher = new Watcher(folder, mark);
  await watcher.start();
  onTestFinished(async () => {
    await watcher.dismiss();
    rmSync(folder, { recursive: true, force: true });
  });
  return { watcher, folder, mark, child: await startChild.mock.results.at(-1).value };
}

/** Starts a session leader, and resolves to its id and the one that its code prints. */
async function lead(code) {
  const shell = spawn("bash", ["-c", `${code}; sleep 60`], {
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const pids = [shell.pid, Number((await once(shell.stdout, "data"))[0])];
  onTestFinished(async () => {
    for (const pid of [-pids[0], pids[1]])
      if (await runs(Math.abs(pid))) process.kill(pid, "SIGKILL");
  });
  return pids;
}

describe("the watcher", needs("linux", "bash"), () => {
  test("makes private FIFOs, and says why it cannot", async () => {
    const { watcher, folder } = await start();
    expect([await watcher.makeFifos(2), await watcher.makeFifos(1)]).toEqual([["0", "1"], ["2"]]);
    expect(statSync(join(folder, "1")).mode).toBe(0o10700);
    rmSync(folder, { recursive: true });
    await expect(watcher.makeFifos(1)).rejects.toThrow(/pipes could not be made: .*cd/);
  });

  test("is replaced by one that knows all that it knew", async () => {
    const { watcher, folder, child } = await start();
    const pids = await lead(`${sleeper()} & :`);
    watcher.guard(pids[0]);
    const [name] = await watcher.makeFifos(1);
    watcher.hold(name);
    child.process.kill("SIGKILL");
    await Promise.all([watcher.makeFifos(1), watcher.makeFifos(1)]);
    expect(readlinkSync(`/proc/${await watcher.start()}/fd/3`)).toBe(join(folder, name));
    (await startChild.mock.results.at(-1).value).process.stdin.end();
    await vi.waitFor(() => expect(existsSync(folder)).toBe(false), 30_000);
    expect(await Promise.all(pids.map(runs))).toEqual([false, false]);
  });

  test("holds as many FIFOs as it has descriptors for", async () => {
    const { watcher } = await start();
    const held = async () => {
      await watcher.canMark();
      return readdirSync(`/proc/${await watcher.start()}/fd`).filter((fd) => fd > 2 && fd < 10);
    };
    const releases = (await watcher.makeFifos(8)).map((name) => watcher.hold(name));
    expect(await held()).toHaveLength(7);
    for (const release of [...releases, ...releases]) release();
    expect(await held()).toEqual([]);
  });

  test("gives up when every process ends at once, and starts none once dismissed", async () => {
    const watcher = new Watcher("/nowhere", "1");
    const { startChild: real } = await vi.importActual("../../src/local/child.js");
    await startChild.withImplementation(
      (file, _, options) => real(file, ["-c", ":"], options),
      () => expect(watcher.makeFifos(1)).rejects.toThrow("keeps ending"),
    );
    await watcher.dismiss();
    await expect(watcher.makeFifos(1)).rejects.toThrow("closed");
  });

  test.each([
    ["an orphan", `(${sleeper()} &)`],
    ["a child in its own OS session", `(setsid ${sleeper('trap "" TERM')}; :) & :`],
    ["a marked daemon", `ulimit -Sx MARK000000001; (setsid ${sleeper()} &)`],
  ])("ends %s once the host's pipe closes, and nobody else", async (_, code) => {
    const { watcher, folder, mark, child } = await start();
    const bystanders = await lead(`${sleeper()} & :`);
    const pids = await lead(code.replace("MARK", mark));
    watcher.guard(pids[0]);
    child.process.stdin.end();
    await vi.waitFor(() => expect(existsSync(folder)).toBe(false), 30_000);
    expect(await Promise.all([...pids, ...bystanders].map(runs))).toEqual([
      false,
      false,
      true,
      true,
    ]);
  });

  test("signals nobody once it is told that the processes are gone", async () => {
    const { watcher, folder, child } = await start();
    const pids = await lead(`${sleeper()} & :`);
    watcher.guard(pids[0]);
    watcher.unguard(pids[0]);
    child.process.stdin.end();
    await vi.waitFor(() => expect(existsSync(folder)).toBe(false), 30_000);
    expect(await Promise.all(pids.map(runs))).toEqual([true, true]);
  });
});
