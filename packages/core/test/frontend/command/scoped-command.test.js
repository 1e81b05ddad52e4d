import { setTimeout as sleep } from "node:timers/promises";
import {
  AbortError,
  CommandFailedError,
  CommandStartupError,
  ConfigurationError,
  SessionScript,
} from "@shell-next/core";
import { describe, expect, test, vi } from "vitest";
import { settle } from "../../support/manual-clock.js";
import { collect, job, never, openPuppet, rejection } from "../../support/puppet.js";

describe("command()", () => {
  test("closes stdin and waits when the callback returns", async () => {
    const rig = await openPuppet();
    const scoped = rig.shell.command(job, { stdin: "manual", check: true }, (handle) =>
      handle.send("a"),
    );
    await settle();
    expect(rig.last.log).toEqual(["execute", "closeStdin"]);
    rig.last.exit(1);
    await expect(scoped).rejects.toThrow(CommandFailedError);
  });

  test("stops the command and keeps the error when the callback throws", async () => {
    const rig = await openPuppet();
    const mine = new Error("mine");
    const scoped = rig.shell.command(job, { check: true }, () => {
      throw mine;
    });
    expect(await rejection(scoped)).toBe(mine);
    expect(rig.last.log).toEqual(["execute", "softStop", "release"]);
  });

  test.each([
    ["waits for output", (handle) => handle.expect("x")],
    ["never returns", never],
  ])("rejects with an AbortError while the callback %s", async (_, scope) => {
    const rig = await openPuppet();
    const controller = new AbortController();
    const scoped = rejection(
      rig.shell.command(job, { signal: controller.signal }, (handle) =>
        scope(handle, controller.signal),
      ),
    );
    await settle();
    controller.abort();
    expect(await scoped).toBeInstanceOf(AbortError);
  });

  test("an error that the abort causes in the callback gives way to the AbortError", async () => {
    const rig = await openPuppet({ command: { softStop() {} } });
    const controller = new AbortController();
    const { signal } = controller;
    const scoped = rejection(
      rig.shell.command(job, { signal }, () => sleep(60_000, undefined, { signal })),
    );
    await settle();
    controller.abort();
    await settle();
    rig.last.exit(130);
    expect(await scoped).toMatchObject({ code: "ABORT", result: { outcome: "stopped" } });
  });

  test("an abort while the callback's error is being cleaned up does not hide that error", async () => {
    const rig = await openPuppet({ command: { softStop() {} } });
    const controller = new AbortController();
    const scoped = rejection(
      rig.shell.command(job, { signal: controller.signal }, () => Promise.reject("mine")),
    );
    await settle();
    controller.abort();
    rig.last.exit(130);
    expect(await scoped).toBe("mine");
  });

  test("does not call back for a command that never started", async () => {
    const rig = await openPuppet({ command: { prepare: () => Promise.reject(new Error("no")) } });
    const scope = vi.fn();
    expect((await rig.shell.command(job, undefined, scope)).outcome).toBe("startup_failure");
    expect(scope).not.toHaveBeenCalled();
  });

  test("needs a callback", async () => {
    const rig = await openPuppet();
    await expect(rig.shell.command(job, {})).rejects.toThrow(ConfigurationError);
    expect(rig.commands).toEqual([]);
  });
});

describe("background()", () => {
  test("frees the session, and a forced job does not break it", async () => {
    const rig = await openPuppet({ command: { softStop() {} } });
    const server = await rig.shell.background(new SessionScript("serve"));
    expect(rig.shell.snapshot()).toMatchObject({ state: "idle", backgroundJobs: 1 });
    const stopping = server.stop();
    await rig.clock.advance(10_000);
    expect(await stopping).toMatchObject({
      cleanup: { forced: true, contained: true },
      sessionReusable: true,
    });
    expect(rig.shell.snapshot().backgroundJobs).toBe(0);
  });

  test("keeps a burst of output from before the handle existed", async () => {
    const execute = function () {
      this.emit("line\n".repeat(200_000));
      this.exit(0);
      return Promise.resolve({ status: { code: 0 } });
    };
    const rig = await openPuppet({ command: { execute } });
    expect(await collect((await rig.shell.background(job)).lines())).toHaveLength(200_000);
  });

  test("rejects when the job cannot start", async () => {
    const execute = async () => ({
      status: { code: null },
      startupError: new CommandStartupError("missing"),
    });
    const rig = await openPuppet({ command: { execute } });
    await expect(rig.shell.background(job)).rejects.toThrow(CommandStartupError);
    await expect(rig.shell.background(job, { signal: AbortSignal.abort() })).rejects.toThrow(
      AbortError,
    );
  });

  test("a job dies with a session that breaks, and is released before the driver closes", async () => {
    const rig = await openPuppet();
    const server = await rig.shell.background(job);
    rig.driver.close = async () => ({ contained: rig.last.log.includes("release") });
    rig.context.lost(new Error("killed"));
    expect(await server.wait()).toMatchObject({
      outcome: "session_lost",
      cleanup: { forced: true, contained: true },
    });
  });
});
