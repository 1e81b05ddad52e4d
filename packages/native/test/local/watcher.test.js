import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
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
  const watcher = await Watcher.start(folder, mark);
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
    const outcomes = await Promise.allSettled(
      [["a", "b"], ["a"], ["c"]].map((names) => watcher.makeFifos(names)),
    );
    expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect(outcomes[1].reason.message).toMatch(/pipes could not be made: mkfifo/);
    expect(statSync(join(folder, "b")).mode).toBe(0o10700);
  });

  test("rejects what is asked before and after its death", async () => {
    const { watcher, child } = await start();
    child.process.kill("SIGKILL");
    await expect(watcher.makeFifos(["a"])).rejects.toThrow("watcher process has ended");
    await expect(watcher.makeFifos(["b"])).rejects.toThrow("watcher process has ended");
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
