import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { bash } from "@shell-next/bash";
import { ProcessCommand, SessionScript, ShellError, useShellSession } from "@shell-next/core";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { startRelay } from "../support/relay.js";
import { expectClean, openOn, sharedFolder, useSshd } from "../support/sessions.js";

const HOST = fileURLToPath(new URL("../support/doomed-host.js", import.meta.url));
const DAEMON = "(setsid sleep 600 >/dev/null 2>&1 &)";

describe("a link that fails", needs("sshd"), () => {
  const target = useSshd();

  /** The host's processes that use this target's config, which only its clients do. */
  const clients = () =>
    readdirSync("/proc").filter((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(target.args[1]);
      } catch {
        return false;
      }
    });

  async function expectBothSidesClean() {
    await expectClean(target);
    await vi.waitFor(() => expect(clients()).toEqual([]), { timeout: 30_000 });
  }

  async function openThroughRelay(options) {
    const relay = await startRelay(target.port);
    onTestFinished(relay.stop);
    const machine = target.machine({ args: ["-p", `${relay.port}`], ...options });
    return { relay, ...(await openOn(machine)) };
  }

  test("when cut, ends the command with its output so far, and claims no containment", async () => {
    const { relay, shell } = await openThroughRelay();
    const job = await shell.background(new ProcessCommand("sleep", ["600"]));
    const handle = shell.submit(new SessionScript(`${DAEMON}; echo before; sleep 600`));
    await handle.expect("before\n");
    relay.cut();
    const result = await handle.wait();
    expect([result.outcome, result.stdoutStr()]).toEqual(["session_lost", "before\n"]);
    expect([result.stdout.complete, result.cleanup.contained]).not.toContain(true);
    // The client's words depend on whether the cut met unread data, which resets the connection.
    expect(result.error.message).toMatch(
      /lost the link to ssh root@target.*(closed by remote host|Broken pipe|reset by peer)/s,
    );
    expect((await job.wait()).outcome).toBe("session_lost");
    expect((await shell.close()).contained).toBe(false);
    await expectBothSidesClean();
  });

  test.each([
    ["guarded script", new SessionScript("echo before; sleep 600"), false],
    ["guarded program", new ProcessCommand("sh", ["-c", "echo before; sleep 600"]), false],
    ["detached script", new SessionScript("echo before; sleep 600"), true],
  ])("when cut under a %s, is a lost session too", async (_, command, isDetached) => {
    const { relay, shell } = await openThroughRelay();
    const handle = shell.submit(command, { guarded: true });
    await handle.expect("before\n");
    if (isDetached) await handle.detach();
    relay.cut();
    const result = await handle.wait();
    expect([result.outcome, result.stdoutStr()]).toEqual(["session_lost", "before\n"]);
    expect([result.stdout.complete, result.cleanup.contained]).not.toContain(true);
    expect(result.error.message).toContain("lost the link");
    await expectBothSidesClean();
  });

  test("when cut during input, does not let the command take the part for the whole", async () => {
    const { relay, run } = await openThroughRelay();
    const cwd = sharedFolder(target);
    relay.cutAfter(1_000_000);
    const result = await run("cat >/dev/null; : >went-on", { cwd, input: Buffer.alloc(9_000_000) });
    await expectBothSidesClean();
    expect([result.outcome, readdirSync(cwd)]).toEqual(["session_lost", []]);
  });

  test("when cut while idle, breaks the session", async () => {
    const { relay, shell, run } = await openThroughRelay();
    relay.cut();
    await vi.waitFor(() => expect(shell.isUsable).toBe(false), { timeout: 30_000 });
    await expect(run("true")).rejects.toThrow("lost the link");
  });

  test.each([
    ["waits", "sleep 600", undefined],
    ["floods its output", "sleep .1; yes", undefined],
    ["is sent input", "cat >/dev/null", () => Buffer.alloc(200_000_000)],
  ])("when silent while a command %s, is given up on both sides", async (_, script, input) => {
    const { relay, shell } = await openThroughRelay({ linkTimeout: 2500 });
    const command = new SessionScript(`${DAEMON}; echo before; ${script}`);
    const handle = shell.submit(command, { input: input?.() });
    await handle.expect("before\n");
    relay.stall();
    const result = await handle.wait();
    expect(result.outcome).toBe("session_lost");
    expect(result.error.message).toContain("silent for 2500 ms");
    // sshd has heard nothing either, so its own process for the connection remains.
    const others = () => target.leftovers().filter((entry) => !entry.includes("sshd:"));
    await vi.waitFor(() => expect(others()).toEqual([]), { timeout: 30_000 });
    relay.cut();
    await expectBothSidesClean();
  });

  test("is not mistaken for a slow one, on which status and output still agree", async () => {
    const relay = await startRelay(target.port, { delay: 150 });
    onTestFinished(relay.stop);
    const machine = target.machine({ args: ["-p", `${relay.port}`] });
    const { shell, run, text } = await openOn(machine, { startupTimeout: 60_000 });
    const flood = await run("name=Ada; head -c 3000000 /dev/zero");
    expect(flood.stdout).toMatchObject({ received: 3_000_000, end: "eof" });
    expect((await run("sleep 600 & echo held")).stdoutStr()).toBe("held\n");
    const stopped = await run("sleep 600; name=lost", { timeout: 500 });
    expect([stopped.outcome, stopped.cleanup.contained]).toEqual(["timeout", true]);
    expect(await text("echo $name")).toBe("Ada");
    expect((await shell.close()).contained).toBe(true);
  });

  test("is not mistaken for a command that is silent for longer", async () => {
    const { text } = await openThroughRelay({ linkTimeout: 2500 });
    expect(await text("sleep 3; echo awake")).toBe("awake");
  });

  test("by the host's SIGKILL, leaves nothing on either side", async () => {
    const host = spawn(process.execPath, [HOST, "busy", ...target.args]);
    await once(host.stdout, "data");
    host.kill("SIGKILL");
    await expectBothSidesClean();
  });

  test("by the host's exit, which an idle session does not hold up, leaves nothing", async () => {
    const host = spawn(process.execPath, [HOST, "idle", ...target.args]);
    expect(await once(host, "exit")).toEqual([0, null]);
    await expectBothSidesClean();
  });

  test("200 times at random moments, runs no command twice and leaves nothing", {
    timeout: 300_000,
  }, async () => {
    const folder = sharedFolder(target);
    const input = Buffer.alloc(8000, "x\0");
    const steps = [
      (shell, log) => shell.run(new SessionScript(`${log}; ${DAEMON}`)),
      (shell, log) => shell.background(new SessionScript(`${log}; sleep 600`)),
      (shell, log) => shell.run(new SessionScript(`${log}; cat`), { input }),
      (shell, log) => shell.run(new SessionScript(`${log}; sleep 600`), { timeout: 10 }),
    ];
    /** Works until the relay has carried so many bytes, and returns how many steps were begun. */
    async function cutOnce(bytes, name) {
      const relay = await startRelay(target.port);
      relay.cutAfter(bytes);
      const backend = bash({ machine: target.machine({ args: ["-p", `${relay.port}`] }) });
      let begun = 0;
      const work = async (shell) => {
        for (;;) await steps[begun++ % steps.length](shell, `echo ${name}.${begun} >>log`);
      };
      await expect(useShellSession({ backend, cwd: folder }, work)).rejects.toThrow(ShellError);
      await relay.stop();
      return begun;
    }
    // A login and a start take about 40 KB, and one round of the steps about 40 KB more.
    const moments = fc.sample(fc.noBias(fc.nat(100_000)), { seed: 17, numRuns: 200 }).entries();
    const reached = new Set();
    const worker = async () => {
      for (const [name, bytes] of moments) reached.add(await cutOnce(bytes, name));
    };
    await Promise.all([worker(), worker(), worker(), worker()]);
    await expectBothSidesClean();
    expect(Math.min(...reached)).toBe(0);
    expect(Math.max(...reached)).toBeGreaterThan(steps.length);
    const ran = readFileSync(join(folder, "log"), "utf8").trim().split("\n");
    expect(ran).toEqual([...new Set(ran)]);
  });

  test("harms none of 49 other sessions that run at once", { timeout: 300_000 }, async () => {
    const open = () => openOn(target.machine(), { startupTimeout: 120_000 });
    const [doomed, ...others] = await Promise.all([
      openThroughRelay(),
      ...Array.from({ length: 49 }, open),
    ]);
    await Promise.all([doomed, ...others].map(({ text }, index) => text(`name=host${index}`)));
    doomed.relay.cut();
    const names = await Promise.all(others.map(({ text }) => text("echo $name")));
    expect(names).toEqual(others.map((_, index) => `host${index + 1}`));
    const reports = await Promise.all(others.map(({ shell }) => shell.close()));
    expect(reports.map((report) => report.contained)).toEqual(others.map(() => true));
    await expectBothSidesClean();
  });
});
