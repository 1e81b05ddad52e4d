import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { cmd } from "@shell-next/cmd";
import { ProcessCommand, SessionScript, useShellSession } from "@shell-next/core";
import { powershell } from "@shell-next/powershell";
import { describe, expect, test } from "vitest";
import { needs } from "../../../scripts/test/tools.js";
import { countHandles, countThreads, listDescendants, watchNewcomers } from "./support/handles.js";
import { isRunning, useTempFolder } from "./support/rig.js";

const node = (code) => new ProcessCommand(process.execPath, ["-e", code]);
const ENDLESS = node("console.log('pid ' + process.pid + ';'); setTimeout(() => {}, 120000)");
const ECHO = new SessionScript("echo hi");
const pidOf = async (handle) => Number((await handle.expect(/pid (\d+);/)).groups[0]);

/** Ways to use a session and leave it. Each resolves to the processes that must then be gone. */
const USES = [
  async (shell) => {
    const copy = node("process.stdin.pipe(process.stdout)");
    expect((await shell.run(copy, { input: "hi" })).text()).toBe("hi");
    await shell.run(node(""), { input: Buffer.alloc(1 << 20) });
    return [];
  },
  async (shell) => {
    const handle = shell.submit(ENDLESS, { stdin: "manual" });
    const pid = await pidOf(handle);
    await handle.stop();
    return [pid];
  },
  async (shell) => [
    await pidOf(await shell.background(ENDLESS)),
    await pidOf(shell.submit(ENDLESS)),
  ],
  async (shell) => {
    await shell.run(new SessionScript("exit 3"));
    return [];
  },
];

function census(temp, isNew) {
  return {
    handles: countHandles(),
    threads: countThreads(),
    processes: listDescendants().filter(isNew).length,
    files: readdirSync(temp).length,
    resources: process.getActiveResourcesInfo().length,
  };
}

/** Waits until nothing is above its earlier count. `vi.waitFor` would add timers of its own. */
async function returnsTo(before, temp, isNew) {
  const grown = () =>
    Object.entries(census(temp, isNew)).filter(([kind, count]) => count > before[kind]);
  for (let tries = 0; tries < 50 && grown().length > 0; tries++) await sleep(200);
  expect(grown(), JSON.stringify(before)).toEqual([]);
}

describe.for([
  { name: "cmd", backend: cmd(), rounds: 4, options: needs("windows") },
  { name: "PowerShell", backend: powershell(), rounds: 1, options: needs("windows", "pwsh") },
])("$name on Windows", ({ backend, rounds, options }) => {
  const slow = { ...options, timeout: 300_000 };

  test("gives back every handle, thread, process and file of its sessions", slow, async () => {
    const temp = useTempFolder();
    const round = () =>
      Promise.all(
        USES.map(async (use) => {
          const pids = await useShellSession({ backend, startupTimeout: 120_000 }, use);
          expect(pids.filter(isRunning)).toEqual([]);
        }),
      );
    const isNew = watchNewcomers();
    // The first round starts Node's own thread pools.
    await round();
    const before = { ...census(temp, isNew), processes: 0, files: 0 };
    for (let done = 0; done < rounds; done++) await round();
    await returnsTo(before, temp, isNew);
  });

  test("holds no more after many commands than after one", slow, async () => {
    const temp = useTempFolder();
    const isNew = watchNewcomers();
    await useShellSession({ backend }, async (shell) => {
      const run = (count) => shell.run(ECHO, { check: true, input: count % 2 ? "x" : undefined });
      await run(0);
      await run(1);
      const before = census(temp, isNew);
      const [folder] = readdirSync(temp).filter((name) => name.startsWith("shell-next-"));
      const files = readdirSync(`${temp}/${folder}`).length;
      for (let count = 0; count < 100; count++) await run(count);
      await returnsTo(before, temp, isNew);
      expect(readdirSync(`${temp}/${folder}`).length).toBeLessThanOrEqual(files);
    });
  });
});
