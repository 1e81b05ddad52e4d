import {
  CapabilityError,
  CommandFailedError,
  ConfigurationError,
  SessionBrokenError,
  SessionClosedError,
  SessionConfig,
  SessionProtocolError,
  SessionScript,
  SessionStartupError,
  SessionStateError,
  useShellSession,
} from "@shell-next/core";
import { ManagedSession } from "@shell-next/core/internal";
import { describe, expect, test, vi } from "vitest";
import { settle } from "../../support/manual-clock.js";
import { deferred, job, never, openPuppet, puppet, rejection } from "../../support/puppet.js";

describe("useShellSession", () => {
  test("gives the callback's value, closes, and verifies", async () => {
    const verify = vi.fn();
    const rig = puppet({
      cwd: "/a",
      env: { A: "1", B: undefined },
      inheritEnv: false,
    });
    rig.config._sessionCls.prototype.verify = verify;
    expect(await useShellSession(rig.config, (shell) => shell.isUsable)).toBe(true);
    expect(rig.context).toMatchObject({
      cwd: "/a",
      env: { A: "1", B: undefined },
      inheritEnv: false,
    });
    expect([rig.closes, verify.mock.calls.length]).toEqual([[2000], 1]);
    expect(rig.calls).toEqual([{ type: "open" }, { type: "close" }]);
  });

  test("closes without verifying when the callback throws", async () => {
    const verify = vi.fn();
    const rig = puppet();
    rig.config._sessionCls.prototype.verify = verify;
    await expect(useShellSession(rig.config, () => Promise.reject("mine"))).rejects.toBe("mine");
    expect([rig.closes, verify.mock.calls]).toEqual([[2000], []]);
  });

  test("uses the production session and the caller's own config by default", async () => {
    const config = new SessionConfig({ ...puppet().config, _sessionCls: undefined });
    const shell = await useShellSession(config);
    config.concurrency = "queue";
    shell.submit(job);
    expect(() => shell.submit(job)).toThrow("is running");
    expect([
      shell.constructor,
      shell.config === config,
      Object.isFrozen(shell.capabilities),
    ]).toEqual([ManagedSession, true, true]);
    await shell[Symbol.asyncDispose]();
    expect(shell.snapshot().state).toBe("closed");
  });

  test("a runtime can stand in for the backend and name the session", async () => {
    const { driver } = puppet();
    const rig = await openPuppet({ runtime: { open: async () => driver, sessionId: "s" } });
    expect([rig.context, rig.shell.submit(job).commandId]).toEqual([undefined, "s-1"]);
  });

  test("refuses a second argument that is not a callback", async () => {
    await expect(useShellSession(puppet().config, {})).rejects.toThrow(ConfigurationError);
  });
});

describe("startup", () => {
  const failing = (error) =>
    puppet({ backend: { open: () => Promise.reject(error) }, secrets: ["hunter2"] }).config;

  test("names the cause of a failure, without secrets", async () => {
    const error = await rejection(useShellSession(failing(new Error("no /hunter2"))));
    expect(error).toBeInstanceOf(SessionStartupError);
    expect([error.message, error.cause.message]).toEqual([
      "The puppet session could not start: no /***",
      "no /***",
    ]);
  });

  test("keeps a driver's own cause, and its refusals", async () => {
    const cause = new Error("ENOENT");
    expect(
      (await rejection(useShellSession(failing(new SessionStartupError("x", { cause }))))).cause,
    ).toBe(cause);
    await expect(useShellSession(failing(new CapabilityError("Windows only")))).rejects.toThrow(
      CapabilityError,
    );
  });

  test.each([31_000, 99_000])("closes a driver that arrives after %i ms", async (delay) => {
    const late = deferred();
    const rig = puppet({ backend: { open: () => late.promise } });
    const opening = rejection(useShellSession(rig.config));
    await rig.clock.advance(delay);
    late.resolve(rig.driver);
    expect((await opening).message).toContain("over 30000 ms (startupTimeout)");
    await settle();
    expect(rig.closes).toEqual([0]);
  });

  test("fails when the shell dies as it opens", async () => {
    const rig = puppet();
    rig.config.backend.open = async (context) => {
      context.lost(new Error("died"));
      return rig.driver;
    };
    await expect(useShellSession(rig.config)).rejects.toThrow("could not start: died");
    expect(rig.closes).toEqual([0]);
  });

  test("runs the startup commands in order, without defaults, and fails with the first that does", async () => {
    const startup = [new SessionScript("a"), new SessionScript("b"), new SessionScript("c")];
    const rig = puppet({ startup, defaults: { isolated: true } });
    const opening = rejection(useShellSession(rig.config));
    for (const code of [0, 2]) {
      await settle();
      rig.last.exit(code);
    }
    const error = await opening;
    expect(error).toBeInstanceOf(SessionStartupError);
    expect(error.cause).toBeInstanceOf(CommandFailedError);
    expect([error.result.command, rig.last.request.isolated, rig.closes]).toEqual([
      startup[1],
      false,
      [0],
    ]);
  });

  test("startupTimeout bounds the startup commands", async () => {
    const rig = puppet({ startup: [job], startupTimeout: 50 });
    const opening = rejection(useShellSession(rig.config));
    await rig.clock.advance(50);
    expect((await opening).message).toContain("over 50 ms");
  });

  test("a session that is closed while it opens closes its driver", async () => {
    const late = deferred();
    const rig = puppet({ backend: { open: () => late.promise } });
    const session = new ManagedSession(new SessionConfig(rig.config));
    const opening = rejection(session.open());
    await expect(session.ping()).rejects.toThrow(SessionClosedError);
    await session.close();
    expect(session.open()).toBe(session.open());
    late.resolve(rig.driver);
    expect(await opening).toBeInstanceOf(SessionStartupError);
    expect([session.isUsable, rig.closes.length]).toEqual([false, 1]);
  });

  test("a session that is closed before it opens stays closed", async () => {
    const rig = puppet();
    const session = new ManagedSession(new SessionConfig(rig.config));
    expect((await session.close()).contained).toBe(true);
    await expect(session.open()).rejects.toThrow("closed meanwhile");
    expect(rig.closes).toEqual([0]);
  });
});

describe("state operations", () => {
  test("reach the driver and ignore defaults", async () => {
    const { shell, commands } = await openPuppet({
      defaults: { privilege: { requirement: "elevated" } },
    });
    await shell.chdir("/x");
    await shell.setEnv("A", "");
    await shell.setEnv("B", "2");
    await shell.unsetEnv("B");
    expect([await shell.getCwd(), await shell.getEnv("A"), await shell.getEnv(), commands]).toEqual(
      ["/x", "", { A: "" }, []],
    );
  });

  test.each([
    [(shell) => shell.chdir(""), /path must be a string that is not empty/],
    [(shell) => shell.chdir("a\0"), /NUL/],
    [(shell) => shell.setEnv("A=B", "1"), /must not contain "="/],
    [(shell) => shell.setEnv("A"), /value must be a string, not undefined/],
    [(shell) => shell.getEnv(1), /name must be a string, not 1/],
    [(shell) => shell.unsetEnv("BAD"), /backend says no/],
  ])("refuse bad input: %#", async (call, message) => {
    const checkVariable = () => {
      throw new ConfigurationError("backend says no");
    };
    const { shell } = await openPuppet({ backend: { checkVariable } });
    const error = await rejection(call(shell));
    expect([error.code, error.message]).toEqual(["CONFIGURATION", expect.stringMatching(message)]);
  });

  test.each([new SessionStateError("no /s3cret"), new ConfigurationError("no /s3cret")])(
    "one that is declined keeps the session",
    async (declined) => {
      const { shell } = await openPuppet({
        driver: { chdir: () => Promise.reject(declined) },
        secrets: ["s3cret"],
      });
      expect(await rejection(shell.chdir("/s3cret"))).toMatchObject({
        code: declined.code,
        message: "no /***",
      });
      expect(await shell.ping()).toBe(true);
    },
  );

  test.each([
    [never, "did not answer ping within 10000 ms"],
    [() => Promise.reject(new Error("EPIPE")), "ping failed: EPIPE"],
  ])("one that fails breaks the session: %#", async (ping, message) => {
    const rig = await openPuppet({ driver: { ping } });
    const pinging = rejection(rig.shell.ping());
    await rig.clock.advance(10_000);
    expect(await pinging).toBeInstanceOf(SessionProtocolError);
    expect((await pinging).message).toContain(message);
    await expect(rig.shell.ping()).rejects.toThrow(SessionBrokenError);
    expect(await rig.shell.close()).toMatchObject({ broken: true });
    expect(rig.closes).toEqual([0]);
  });
});

describe("close", () => {
  test("stops the command and the jobs, cancels the queue, and is idempotent", async () => {
    const rig = await openPuppet({ concurrency: "queue" });
    const handles = [await rig.shell.background(job), rig.shell.submit(job), rig.shell.submit(job)];
    const asking = rejection(rig.shell.getCwd());
    const closing = rig.shell.close();
    expect(() => rig.shell.submit(job)).toThrow(SessionClosedError);
    const report = await closing;
    expect(report).toMatchObject({
      broken: false,
      stopped: 2,
      cancelled: 2,
      forced: false,
      contained: true,
      errors: [],
    });
    expect(await rig.shell.close()).toBe(report);
    expect(await asking).toBeInstanceOf(SessionClosedError);
    for (const handle of handles)
      expect(await handle.wait()).toMatchObject({ outcome: "stopped", sessionReusable: false });
    rig.context.lost(new Error("as expected"));
    expect([rig.closes, rig.clock.timers.size]).toEqual([[2000], 0]);
  });

  test.each([
    [9999, "exited"],
    [10_000, "stopped"],
  ])("under the wait policy, a command that needs %i ms is %s", async (needed, outcome) => {
    const rig = await openPuppet({ closePolicy: "wait" });
    const handle = rig.shell.submit(job);
    const closing = rig.shell.close();
    await rig.clock.advance(needed);
    rig.last.exit(0);
    expect([(await closing).stopped, (await handle.wait()).outcome]).toEqual([
      outcome === "exited" ? 0 : 1,
      outcome,
    ]);
  });

  test("shutdownTimeout cuts a long grace period short", async () => {
    const rig = await openPuppet({ shutdownTimeout: 100, command: { softStop() {} } });
    const handle = rig.shell.submit(job, { timeouts: { softStop: 60_000 } });
    const closing = rig.shell.close();
    await rig.clock.advance(100);
    expect(await closing).toMatchObject({ forced: true, contained: true });
    expect((await handle.wait()).outcome).toBe("stopped");
  });

  test("does not force twice", async () => {
    const forceStop = vi.fn(never);
    const rig = await openPuppet({ shutdownTimeout: 3000, command: { softStop() {}, forceStop } });
    rig.shell.submit(job);
    const closing = rig.shell.close();
    await rig.clock.advance(9000);
    expect([(await closing).contained, forceStop.mock.calls.length]).toEqual([false, 1]);
  });

  test("reports a driver that cannot close", async () => {
    const rig = await openPuppet({ driver: { close: never } });
    const closing = rig.shell.close();
    await rig.clock.advance(7000);
    expect(await closing).toMatchObject({
      contained: false,
      errors: [{ code: "SESSION_PROTOCOL" }],
    });
  });
});
