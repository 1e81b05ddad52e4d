import { CapabilityError, ConfigurationError, SessionProtocolError } from "@shell-next/core";
import { describe, expect, test, vi } from "vitest";
import { settle } from "../../support/manual-clock.js";
import { deferred, job, never, openPuppet, rejection } from "../../support/puppet.js";

const GUARDED = { guarded: true };

describe("detach", () => {
  test.each([GUARDED, { isolated: true }])(
    "makes a job of a command with %j, once",
    async (options) => {
      const detach = vi.fn(settle);
      const rig = await openPuppet({ concurrency: "queue", command: { detach, softStop() {} } });
      const handle = rig.shell.submit(job, options);
      const next = rig.shell.getCwd();
      rig.last.emit("before ");
      await Promise.all([handle.detach(), handle.detach(), next]);
      expect(rig.shell.snapshot()).toMatchObject({ state: "idle", backgroundJobs: 1 });
      rig.last.emit("after");
      const stopping = handle.stop();
      await rig.clock.advance(10_000);
      const result = await stopping;
      expect(result).toMatchObject({
        cleanup: { forced: true },
        sessionReusable: true,
        stateKept: false,
      });
      expect([result.text(), detach.mock.calls.length]).toEqual(["before after", 1]);
      expect(rig.calls).toContainEqual({ type: "detach", commandId: handle.commandId });
    },
  );

  test("waits for a queued command to start", async () => {
    const rig = await openPuppet({ concurrency: "queue", command: { detach: settle } });
    rig.shell.submit(job);
    const detaching = rig.shell.submit(job, GUARDED).detach();
    rig.last.exit(0);
    await detaching;
    expect(rig.shell.snapshot()).toMatchObject({ state: "idle", backgroundJobs: 1 });
  });

  test("resolves with the session free when the command ends first, or is stopping", async () => {
    const freed = deferred();
    const rig = await openPuppet({ command: { detach: () => freed.promise } });
    const ending = rig.shell.submit(job, GUARDED);
    const detaching = ending.detach();
    rig.last.exit(0);
    freed.resolve();
    await detaching;
    const stopped = rig.shell.submit(job, GUARDED);
    stopped.stop();
    await stopped.detach();
    expect([(await ending.wait()).stateKept, rig.shell.snapshot().state]).toEqual([true, "idle"]);
  });

  test("does nothing to a job, and a late word from its driver does nothing to the next command", async () => {
    const rig = await openPuppet();
    await (await rig.shell.background(job)).detach();
    const { commandId } = rig.shell.submit(job);
    rig.commands[0].observer.detached();
    expect(rig.shell.snapshot()).toMatchObject({ activeCommandId: commandId, backgroundJobs: 1 });
  });

  test("is refused for a command that is neither guarded nor isolated", async () => {
    const { shell } = await openPuppet();
    await expect(shell.submit(job).detach()).rejects.toThrow(ConfigurationError);
  });

  test("may be declined, and tried again", async () => {
    const detach = vi.fn(settle).mockRejectedValueOnce(new CapabilityError("not for s3cret"));
    const { shell } = await openPuppet({ command: { detach }, secrets: ["s3cret"] });
    const handle = shell.submit(job, GUARDED);
    await expect(handle.detach()).rejects.toMatchObject({
      code: "CAPABILITY",
      message: "not for ***",
    });
    expect(shell.snapshot().state).toBe("busy");
    await handle.detach();
    expect(shell.snapshot().state).toBe("idle");
  });

  test.each([
    [never, "not free within 10000 ms"],
    [() => Promise.reject(new Error("bug")), "detach failed: bug"],
  ])("that fails breaks the session: %#", async (detach, message) => {
    const rig = await openPuppet({ command: { detach } });
    const handle = rig.shell.submit(job, GUARDED);
    const detaching = rejection(handle.detach());
    await rig.clock.advance(10_000);
    expect(await detaching).toBeInstanceOf(SessionProtocolError);
    expect((await detaching).message).toContain(message);
    expect((await handle.wait()).outcome).toBe("session_lost");
  });
});

describe("signal", () => {
  test("reaches only a running command, and a failure is secondary", async () => {
    const signal = vi.fn().mockRejectedValueOnce(new Error("EPERM"));
    const rig = await openPuppet({ concurrency: "queue", command: { signal } });
    const [running, queued] = [rig.shell.submit(job), rig.shell.submit(job)];
    expect([running.signal("SIGHUP"), queued.signal("SIGINT")]).toEqual([true, false]);
    await settle();
    rig.last.exit(0);
    expect(await running.wait()).toMatchObject({
      success: true,
      secondaryErrors: [{ message: "EPERM" }],
    });
    expect([running.signal("SIGKILL"), signal.mock.calls]).toEqual([false, [["SIGHUP"]]]);
  });

  test.each(["INT", "sigint", 2, undefined, "SIGINT; id"])("refuses the name %j", async (name) => {
    const { shell } = await openPuppet();
    expect(() => shell.submit(job).signal(name)).toThrow(/The signal must be "SIGHUP" or/);
  });
});

test("stopping a job that has exited ends what it left running, once, while the session is usable", async () => {
  const stopLeftovers = vi.fn(async () => ({ contained: true }));
  const rig = await openPuppet();
  const jobs = [await rig.shell.background(job), await rig.shell.background(job)];
  for (const command of rig.commands) command.exit(0, { stopLeftovers });
  const result = await jobs[0].wait();
  expect([await jobs[0].stop(), await jobs[0].stop()]).toEqual([result, result]);
  await rig.shell.close();
  await jobs[1].stop();
  expect(stopLeftovers.mock.calls).toEqual([[10_000]]);
});
