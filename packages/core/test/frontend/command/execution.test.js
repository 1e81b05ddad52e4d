import { getEventListeners } from "node:events";
import {
  AbortError,
  CommandFailedError,
  CommandStartupError,
  CommandStoppedError,
  CommandTimeoutError,
  InputError,
  MockUnexpectedCommandError,
  MockUnexpectedInputError,
  ProcessCommand,
  SessionBrokenError,
  SessionProtocolError,
} from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { settle } from "../../support/manual-clock.js";
import { deferred, job, never, openPuppet, rejection, resultOf } from "../../support/puppet.js";

const deaf = { softStop() {} };
const fail = (message) => () => {
  throw new Error(message);
};

describe("a command that runs to its end", () => {
  test("gives a full result and leaves no timer", async () => {
    const rig = await openPuppet();
    const running = rig.shell.run(job, { timeout: 1000, tags: { step: 1 } });
    await rig.clock.advance(7);
    rig.last.emit("out");
    rig.last.exit(0);
    const result = await running;
    expect(result).toMatchObject({
      backend: "puppet",
      kind: "script",
      outcome: "exited",
      success: true,
      status: { code: 0 },
      timing: { submittedAt: 0, startedAt: 0, finishedAt: 7, duration: 7 },
      input: { mode: "closed", state: "none" },
      privilege: { requirement: "inherited" },
      cleanup: { softStop: false, forced: false, contained: null, errors: [] },
      secondaryErrors: [],
      tags: { step: 1 },
      sessionReusable: true,
      terminal: null,
      error: undefined,
    });
    expect(result.command).toBe(job);
    expect(result.commandId).toBe(`${result.sessionId}-1`);
    expect(rig.last.log).toEqual(["execute", "release"]);
    expect(rig.clock.timers.size).toBe(0);
  });

  test("throws under check, with the command and the end of stderr", async () => {
    const lines = Array.from({ length: 30 }, (_, index) => `line ${index}\n`).join("");
    const error = await rejection(resultOf([[lines, "stderr"]], { code: 3, check: true }));
    expect(error).toBeInstanceOf(CommandFailedError);
    expect(error.message).toMatch(/^Command `job` failed with code 3\n {2}line 20\n.*line 29$/s);
    expect(error.result.error).toBe(error);
  });

  test("quotes stdout when stderr is merged into it", async () => {
    const result = await resultOf(["oops\n"], { code: 1, mergeStderr: true });
    expect(result.error.message).toContain("oops");
    expect(result.stderr).toMatchObject({ received: 0, complete: true });
  });

  test("follows the shell's own verdict", async () => {
    const rig = await openPuppet();
    const running = rig.shell.run(job);
    rig.last.exit(0, { success: false, status: { code: 0, terminatingError: "boom" } });
    expect((await running).error.message).toBe("Command `job` failed: boom");
  });
});

describe("deadlines", () => {
  test("a timeout stops softly, keeps the output and the session", async () => {
    const rig = await openPuppet();
    const running = rig.shell.run(job, { timeout: 60_000 });
    rig.last.emit("progress");
    await rig.clock.advance(59_999);
    expect(rig.last.log).toEqual(["execute"]);
    await rig.clock.advance(1);
    const result = await running;
    expect(result).toMatchObject({
      outcome: "timeout",
      sessionReusable: true,
      cleanup: { softStop: true, forced: false, contained: true },
    });
    expect(result.text()).toBe("progress");
    expect(result.error).toBeInstanceOf(CommandTimeoutError);
  });

  test("Infinity lifts a default timeout", async () => {
    const rig = await openPuppet({ defaults: { timeout: 5 } });
    rig.shell.submit(job, { timeout: Infinity });
    expect(rig.clock.timers.size).toBe(0);
  });

  test("force follows the grace period, and breaks the session", async () => {
    const rig = await openPuppet({ command: deaf });
    const running = rig.shell.run(job, { timeout: 10, timeouts: { softStop: 50 } });
    await rig.clock.advance(59);
    expect(rig.last.log).not.toContain("forceStop");
    await rig.clock.advance(1);
    expect(await running).toMatchObject({
      outcome: "timeout",
      status: { code: null },
      sessionReusable: false,
      cleanup: { softStop: true, forced: true, contained: true },
      stdout: { end: "forced", complete: false, unreadPossible: true },
    });
    expect(rig.closes).toEqual([0]);
    expect(rig.shell.snapshot().state).toBe("broken");
    await expect(rig.shell.run(job)).rejects.toThrow(SessionBrokenError);
  });

  test("a backend with no soft stop is forced at once, and a status that comes meanwhile is not reported", async () => {
    const forceStop = async function () {
      this.exit(1);
      await settle();
      return { contained: true };
    };
    const rig = await openPuppet({ capabilities: { softStop: false }, command: { forceStop } });
    const result = await rig.shell.submit(job).stop();
    expect(result).toMatchObject({
      status: { code: null },
      cleanup: { softStop: false, forced: true },
    });
    expect(result.error).toBeInstanceOf(CommandStoppedError);
  });

  test.each([
    ["never ends", never, /within 5000 ms/],
    ["throws", fail("no kill"), /no kill/],
  ])("a force stop that %s contains nothing", async (_, forceStop, message) => {
    const rig = await openPuppet({ command: { ...deaf, forceStop } });
    const stopping = rig.shell.submit(job).stop();
    await rig.clock.advance(16_000);
    const { cleanup, outcome } = await stopping;
    expect([outcome, cleanup.contained]).toEqual(["stopped", false]);
    expect(cleanup.errors[0].message).toMatch(message);
  });

  test("a stop that the driver did not check is not contained", async () => {
    const rig = await openPuppet({
      command: {
        softStop() {
          this.exit(130);
        },
      },
    });
    expect((await rig.shell.submit(job).stop()).cleanup.contained).toBe(false);
  });

  test("a driver that had to kill its shell breaks the session", async () => {
    const rig = await openPuppet({
      command: {
        softStop() {
          this.exit(null, { forced: true });
        },
      },
    });
    expect(await rig.shell.submit(job).stop()).toMatchObject({
      cleanup: { forced: true, contained: true },
      sessionReusable: false,
    });
  });

  test("idleTimeout restarts on output", async () => {
    const rig = await openPuppet();
    const running = rig.shell.run(job, { idleTimeout: 100 });
    await rig.clock.advance(99);
    rig.last.emit(".", "stderr");
    await rig.clock.advance(1000);
    const result = await running;
    expect([result.outcome, result.timing.duration]).toEqual(["timeout", 199]);
    expect(result.error.message).toContain("wrote nothing for 100 ms");
  });

  test("prepare has its own deadline, and what arrives late does not run", async () => {
    const late = deferred();
    const rig = await openPuppet({ command: { prepare: () => late.promise } });
    const running = rig.shell.run(job, { timeout: 1, timeouts: { prepare: 30 } });
    await rig.clock.advance(30);
    expect(await running).toMatchObject({
      outcome: "timeout",
      timing: { startedAt: null, duration: 0 },
      stdout: { end: "not_started", complete: false, unreadPossible: false },
      sessionReusable: true,
    });
    late.resolve();
    await settle();
    expect(rig.last.log).toEqual(["release"]);
  });

  test("drain bounds the wait for writers, and keeps what release delivers", async () => {
    const rig = await openPuppet({
      command: {
        release() {
          this.emit("last");
        },
      },
    });
    const running = rig.shell.run(job);
    rig.last.status(0);
    await rig.clock.advance(249);
    rig.last.observer.ended("stderr", "eof");
    await rig.clock.advance(1);
    const result = await running;
    rig.last.emit("too late");
    rig.last.observer.ended("stdout", "failed");
    expect(result.stdout).toMatchObject({
      received: 4,
      end: "drain_timeout",
      complete: false,
      unreadPossible: true,
    });
    expect([result.success, result.text(), result.stderr.complete]).toEqual([true, "last", true]);
  });

  test("a stop after the status does not rewrite the outcome", async () => {
    const rig = await openPuppet();
    const handle = rig.shell.submit(job);
    rig.last.status(0);
    await settle();
    const stopping = handle.stop();
    rig.last.endStreams();
    expect((await stopping).outcome).toBe("exited");
  });
});

describe("cancellation", () => {
  test("run stops its command, then rejects with the cause and the result", async () => {
    const rig = await openPuppet();
    const controller = new AbortController();
    const running = rejection(rig.shell.run(job, { signal: controller.signal }));
    controller.abort("enough");
    const error = await running;
    expect(error).toBeInstanceOf(AbortError);
    expect(error).toMatchObject({
      name: "AbortError",
      cause: "enough",
      result: { outcome: "stopped" },
    });
    expect(rig.shell.snapshot().state).toBe("idle");
  });

  test("a signal that has aborted runs nothing", async () => {
    const rig = await openPuppet();
    const error = await rejection(rig.shell.run(job, { signal: AbortSignal.abort() }));
    expect(error.result.command).toBe(job);
    expect(rig.commands).toEqual([]);
  });

  test("many commands put one listener on a signal, and leave none", async () => {
    const rig = await openPuppet({
      concurrency: "queue",
      command: {
        async execute() {
          this.endStreams();
          return { status: { code: 0 } };
        },
      },
    });
    const { signal } = new AbortController();
    const runs = Array.from({ length: 50 }, () => rig.shell.run(job, { signal }));
    expect(getEventListeners(signal, "abort")).toHaveLength(1);
    await Promise.all(runs);
    expect(getEventListeners(signal, "abort")).toHaveLength(0);
  });
});

describe("a driver's failures", () => {
  test.each([
    ["throws", fail("EMFILE")],
    ["rejects", () => Promise.reject("EMFILE")],
  ])("a prepare that %s is a startup failure", async (_, prepare) => {
    const rig = await openPuppet({ command: { prepare } });
    const result = await rig.shell.run(new ProcessCommand("tool", ["a b"]));
    expect(result).toMatchObject({ outcome: "startup_failure", sessionReusable: true });
    expect(result.error).toBeInstanceOf(CommandStartupError);
    expect(result.error.message).toBe('Command `tool "a b"` could not start: EMFILE');
    expect(result.error.cause.message).toBe("EMFILE");
  });

  test("a command that cannot be created is a startup failure", async () => {
    const rig = await openPuppet({ driver: { createCommand: fail("no") } });
    expect((await rig.shell.run(job)).outcome).toBe("startup_failure");
  });

  test("a session error while preparing breaks the session", async () => {
    const rig = await openPuppet({
      command: { prepare: () => Promise.reject(new SessionProtocolError("folder gone")) },
    });
    const result = await rig.shell.run(job);
    expect(result).toMatchObject({ outcome: "session_lost", sessionReusable: false });
    expect(result.error.message).toContain("folder gone");
  });

  test("a refusal rejects without check, and carries the result", async () => {
    const rig = await openPuppet({
      command: { prepare: () => Promise.reject(new MockUnexpectedCommandError("no")) },
    });
    const error = await rejection(rig.shell.run(job));
    expect(error).toBeInstanceOf(MockUnexpectedCommandError);
    expect(error.result.outcome).toBe("startup_failure");
  });

  test("a program that is missing waits for no stream", async () => {
    const rig = await openPuppet();
    const running = rig.shell.run(job);
    rig.last.status(null, { startupError: new CommandStartupError("not found") });
    expect(await running).toMatchObject({
      outcome: "startup_failure",
      stdout: { end: "not_started" },
    });
  });

  test("input that the driver refuses is an input failure", async () => {
    const rig = await openPuppet();
    const running = rig.shell.run(job);
    rig.last.exit(null, { inputError: new InputError("bad") });
    expect((await running).outcome).toBe("input_failure");
    const refused = rig.shell.run(job);
    rig.last.exit(null, { inputError: new MockUnexpectedInputError("bad") });
    await expect(refused).rejects.toThrow(MockUnexpectedInputError);
  });

  test("a lost shell keeps its code and output, and is torn down before the result", async () => {
    const rig = await openPuppet();
    const running = rig.shell.run(job);
    rig.last.emit("before");
    rig.last.exit(7, { sessionLost: new Error("the shell exited") });
    const result = await running;
    expect(result).toMatchObject({
      outcome: "session_lost",
      status: { code: 7 },
      cleanup: { forced: false, contained: true },
      sessionReusable: false,
    });
    expect([result.text(), rig.closes]).toEqual(["before", [0]]);
    expect(result.error).toBeInstanceOf(SessionBrokenError);
  });

  test.each([
    ["throws", fail("bug")],
    ["rejects", () => Promise.reject(new Error("bug"))],
  ])("an execute that %s is an internal failure", async (_, execute) => {
    const rig = await openPuppet({ command: { execute } });
    const running = rig.shell.run(job);
    await rig.clock.advance(250);
    expect(await running).toMatchObject({ outcome: "internal_failure", sessionReusable: false });
  });

  test("a soft stop that throws is secondary to the stop", async () => {
    const rig = await openPuppet({ command: { softStop: fail("bug") } });
    const stopping = rig.shell.submit(job).stop();
    await rig.clock.advance(250);
    const result = await stopping;
    expect(result).toMatchObject({ outcome: "stopped", sessionReusable: false });
    expect(result.secondaryErrors[0].message).toContain("bug");
  });

  test.each([
    ["never ends", never, /did not release/],
    ["throws", fail("stuck"), /stuck/],
  ])("a release that %s keeps the outcome and breaks the session", async (_, release, message) => {
    const rig = await openPuppet({ command: { release } });
    const running = rig.shell.run(job);
    rig.last.exit(0);
    await rig.clock.advance(5000);
    const result = await running;
    expect(result).toMatchObject({ outcome: "exited", sessionReusable: false });
    expect(result.secondaryErrors[0].message).toMatch(message);
  });

  test("a prepare and a release that take a while are waited for", async () => {
    const rig = await openPuppet({ command: { prepare: settle, release: settle } });
    const handle = rig.shell.submit(job);
    expect(handle.snapshot().state).toBe("preparing");
    await settle();
    expect(handle.snapshot().state).toBe("running");
    rig.last.exit(0);
    expect(await handle.wait()).toMatchObject({ success: true, sessionReusable: true });
  });
});
