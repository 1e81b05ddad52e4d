import { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import {
  CaptureError,
  CommandStartupError,
  ConfigurationError,
  InputPlan,
  PrivilegeExecutionError,
  SessionConfig,
  SessionStateError,
  useShellSession,
} from "@shell-next/core";
import { MockScenario, recordScenario } from "@shell-next/mock";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { expectFaithfulReplay } from "../support/replay.js";
import { scriptedBackend } from "../support/scripted-backend.js";
import { configFor, MANUAL, open, program, script, TOOL } from "../support/sessions.js";

const run = (options) => (shell) => shell.run(TOOL, options);
const stop = (options) => (shell) => shell.submit(TOOL, options).stop();
const fail = (error) => () => Promise.reject(error);
const never = () => new Promise(() => {});
const record = (config, app) =>
  recordScenario(config, (recorded) => useShellSession(recorded, app));
const ELEVATED = {
  privilege: { requirement: "elevated", passwordProvider: () => "hunter2", attempts: 2 },
};

describe("a replay is faithful to", () => {
  test.each([
    [
      "a full status",
      () => ({ status: { code: 1, lastSuccess: false, terminatingError: "boom" }, success: false }),
      run(),
    ],
    ["truncated output", ({ observer }) => void observer.ended("stderr", "truncated"), run()],
    [
      "a failed read",
      ({ observer }) => void observer.ended("stdout", "failed"),
      async (shell) => (await shell.run(TOOL)).outcome,
    ],
    ["a held stream", () => ({ keepOpen: true }), run({ timeouts: { drain: 1 } })],
    ["a lost shell", () => ({ status: { code: 4 }, sessionLost: new Error("gone") }), run()],
    [
      "a late startup failure",
      () => ({
        keepOpen: true,
        status: { code: null },
        startupError: new CommandStartupError("no"),
      }),
      run(),
    ],
    [
      "refused elevation",
      () => ({ startupError: new PrivilegeExecutionError("no") }),
      run(ELEVATED),
    ],
    [
      "elevation without a password",
      ({ observer }) => observer.authenticated(),
      run({ privilege: { requirement: "elevated" } }),
    ],
    [
      "a terminal",
      ({ emit }) => emit("bare\nand\r\n"),
      (shell) =>
        shell.command(TOOL, { terminal: true }, (handle) => handle.resize({ columns: 9, rows: 9 })),
    ],
    [
      "a background job",
      ({ observer }) => observer.detached(),
      async (shell) => (await shell.background(TOOL)).wait(),
    ],
  ])("%s", (_, play, call) =>
    expectFaithfulReplay({ backend: scriptedBackend(play) }, call).then(() => {}),
  );

  test.each([
    ["that is survived", { containment: { contained: true } }],
    ["that is uncertain", { containment: { contained: false } }],
    [
      "that breaks the session",
      { containment: { contained: true }, sessionLost: new Error("gone") },
    ],
    [
      "that the driver forces",
      { containment: { contained: true }, sessionLost: new Error("gone"), forced: true },
    ],
  ])("a stop %s", async (_, exit) => {
    const play = async ({ emit, stopped }) => {
      await stopped;
      emit("cleaning up");
      return { status: { code: 143 }, ...exit };
    };
    const { real } = await expectFaithfulReplay(
      { backend: scriptedBackend(play) },
      run({ timeout: 1 }),
    );
    expect(real[0].outcome).toBe("timeout");
  });

  test("a forced stop, and output that comes too late", async () => {
    let late;
    const backend = scriptedBackend((stage) => {
      late = () => [stage.emit("late"), stage.observer.ended("stdout", "eof")];
      return never();
    });
    const forced = run({ timeout: 20, timeouts: { softStop: 1, drain: 1 } });
    const { json, real } = await expectFaithfulReplay({ backend }, forced, async () => void late());
    expect(real[0].cleanup.forced).toBe(true);
    expect(json).not.toContain("late");
  });

  test("output that comes only with force", async () => {
    let stage;
    const forceStop = async () => {
      await sleep(60);
      stage.emit("Killed");
      return { contained: true };
    };
    const play = (given) => {
      stage = given;
      return never();
    };
    const backend = scriptedBackend(play, { command: { forceStop } });
    const { json } = await expectFaithfulReplay(
      { backend },
      run({ timeout: 1, timeouts: { softStop: 1, drain: 1 } }),
    );
    expect(json).toContain("Killed");
  });

  test.each([0, 1, 2, 3, 4, 5, 6, 7, 8, 20])(
    "a status that races force by %i promises",
    async (lead) => {
      let exit;
      const execute = () =>
        new Promise((resolve) => {
          exit = resolve;
        });
      const after = async (count) => {
        for (let left = count; left > 0; left--) await null;
      };
      const forceStop = async () => {
        void after(lead).then(() => exit({ status: { code: 137 } }));
        await after(3);
        return { contained: true };
      };
      const backend = scriptedBackend(never, { command: { execute, forceStop } });
      await expectFaithfulReplay(
        { backend },
        run({ timeout: 1, timeouts: { softStop: 1, drain: 1 } }),
      );
    },
  );

  test("a stop with no soft stop", async () => {
    const backend = scriptedBackend(never, { capabilities: { softStop: false } });
    await expectFaithfulReplay({ backend }, async (shell) => {
      const handle = shell.submit(TOOL, { timeouts: { drain: 1 } });
      await new Promise(setImmediate);
      return handle.stop();
    });
  });

  test("a stop before the command began", async () => {
    const backend = scriptedBackend(never, { command: { prepare: never } });
    await expectFaithfulReplay({ backend }, async (shell) => (await stop()(shell)).outcome);
  });

  test.each([new CommandStartupError("typed"), new Error("plain")])(
    "a failure to prepare: %s",
    async (error) => {
      const backend = scriptedBackend(never, { command: { prepare: fail(error) } });
      await expectFaithfulReplay(
        { backend },
        async (shell) => (await shell.run(TOOL)).error.message,
      );
    },
  );

  test("a driver that fails, in that the session breaks", async () => {
    const backend = scriptedBackend(fail(new Error("bug")));
    await expectFaithfulReplay(
      { backend },
      async (shell) => (await run({ timeouts: { drain: 1 } })(shell)).sessionReusable,
    );
  });

  test("a slow command, which a wait gives up on", async () => {
    const backend = scriptedBackend(() => sleep(120));
    const { real } = await expectFaithfulReplay({ backend }, async (shell) => {
      const handle = shell.submit(TOOL);
      return [
        await handle.wait({ waitTimeout: 20 }).catch((error) => error.name),
        (await handle.wait()).outcome,
      ];
    });
    expect(real).toEqual([["WaitTimeoutError", "exited"]]);
  });

  test("input that was only partly taken", async () => {
    const backend = scriptedBackend(() => {}, { command: { write: async () => 1 } });
    const { real } = await expectFaithfulReplay(
      { backend },
      run({ input: Buffer.alloc(1_000_000) }),
    );
    expect(real[0].input).toBe("partial");
  });

  test("labels, on any bytes however they are split", async () => {
    const piece = fc.tuple(
      fc.uint8Array({ minLength: 1 }),
      fc.constantFrom("stdout", "stderr"),
      fc.constantFrom(undefined, "warning"),
    );
    const labelled = async (shell) => {
      const seen = [];
      for await (const { data, stream, logicalStream } of shell.submit(TOOL).events()) {
        seen.push(...Array.from(data, (byte) => [byte, stream, logicalStream]));
      }
      return seen;
    };
    const property = fc.asyncProperty(fc.array(piece), async (pieces) => {
      const backend = scriptedBackend(({ emit }) => void pieces.map((args) => emit(...args)));
      await expectFaithfulReplay({ backend }, labelled);
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });

  test("state operations, and their failures", async () => {
    const driver = {
      chdir: vi.fn().mockRejectedValueOnce(new SessionStateError("missing")).mockResolvedValue(),
      setEnv: async () => {},
      getCwd: async () => "/resolved",
      getEnv: async (name) => ({ SET: "yes" })[name],
      getEnvironment: async () => ({ KEPT: "same", ADDED: "new" }),
      ping: fail(new Error("dead")),
    };
    const env = { KEPT: "same", REMOVED: "old", ABSENT: undefined };
    const { session } = await expectFaithfulReplay(
      { backend: scriptedBackend(never, { driver }), inheritEnv: false, env },
      (shell) => shell.chdir("link"),
      (shell) => shell.chdir("link"),
      (shell) => shell.getCwd(),
      (shell) => shell.setEnv("UNSET", "then removed by the shell"),
      (shell) => shell.getEnv("UNSET"),
      (shell) => shell.unsetEnv("UNSET"),
      (shell) => shell.getEnv("SET"),
      (shell) => shell.getEnv(),
      (shell) => shell.ping().catch(() => shell.isUsable),
    );
    expect(session.state.at(-2)).toEqual({
      call: "getEnvironment",
      set: { ADDED: "new" },
      unset: ["REMOVED"],
    });
  });

  test("a capability that the shell turned out to lack", async () => {
    const driver = { capabilities: { terminalMode: false, softStop: true } };
    const { real } = await expectFaithfulReplay(
      { backend: scriptedBackend(never, { driver }) },
      run({ terminal: true }),
    );
    expect(real).toEqual(["CapabilityError"]);
  });

  test("a failure to open", async () => {
    const backend = scriptedBackend(never, { members: { open: fail(new Error("no such shell")) } });
    expect((await expectFaithfulReplay({ backend })).real[0]).toContain("no such shell");
  });

  test("what the backend refuses", async () => {
    const refuse = () => {
      throw new ConfigurationError("refused");
    };
    const backend = scriptedBackend(never, {
      members: { checkCommand: refuse, checkVariable: refuse },
    });
    const { real } = await expectFaithfulReplay({ backend }, run(), (shell) =>
      shell.setEnv("A", "b"),
    );
    expect(real).toEqual(["ConfigurationError", "ConfigurationError"]);
  });
});

describe("secrets", () => {
  test("are masked wherever reads split them, between whatever else", async () => {
    const text = "a hunter2 and hunter2é\xff";
    const property = fc.asyncProperty(fc.uniqueArray(fc.nat(text.length)), async (cuts) => {
      const borders = [0, ...cuts.toSorted((a, b) => a - b), text.length];
      const backend = scriptedBackend(({ emit }) => {
        for (const [at, end] of borders.slice(1).entries()) {
          emit(Buffer.from(text.slice(borders[at], end), "latin1"));
          emit(".", "stderr");
        }
      });
      const json = await record({ backend, secrets: ["hunter2"] }, run());
      const result = await (await open(MockScenario.fromJSON(json))).run(TOOL);
      expect(result.stdout.tail.toString("latin1")).toBe("a *** and ***é\xff");
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });

  test("are masked whatever their source, even in what came before they were known", async () => {
    const all = "hunter-config hunter-sudo hunter2 hunter-sent";
    const backend = scriptedBackend(
      async ({ emit, request, observer }) => {
        emit(all);
        if (request.elevation)
          await request.elevation.password().then(() => observer.authenticated());
        return { status: { code: 0, terminatingError: all } };
      },
      { driver: { getEnv: async () => all, getEnvironment: async () => ({ code: all }) } },
    );
    const stdin = new InputPlan([
      { sendline: "hunter-sent", secret: true },
      { send: "hunter-" },
      { send: "config" },
      { send: "plain" },
    ]);
    const app = async (shell) => {
      await shell.run(script(`echo ${all}`));
      await shell.getEnv("TOKEN");
      await shell.getEnv();
      await shell.run(TOOL, { stdin });
      return shell.run(TOOL, ELEVATED);
    };
    const json = await record(
      { backend, secrets: ["hunter-config"], sudoPassword: "hunter-sudo" },
      app,
    );
    expect(json).not.toContain("hunter");
    const result = await app(await open(MockScenario.fromJSON(json)));
    expect([result.text(), result.privilege.attempts]).toEqual(["*** *** *** ***", 1]);
  });

  test("are masked when added at run time, also as Bash quotes them", async () => {
    const backend = scriptedBackend(({ emit }) => {
      for (const piece of ["hunté ", "$'hunt\\30", "3\\251'"]) {
        emit(piece);
        emit(".", "stderr");
      }
    });
    const json = await record({ backend }, async (shell) => {
      await shell.run(TOOL);
      shell.addSecret("hunté");
    });
    expect((await (await open(MockScenario.fromJSON(json))).run(TOOL)).text()).toBe("*** $'***'");
  });

  test("need not be known to the test that replays", async () => {
    const login = (token) => (shell) =>
      shell.command(program("login", `--token=${token}`), MANUAL, (handle) =>
        handle.sendline(token),
      );
    const json = await record(
      { backend: scriptedBackend(() => {}), secrets: ["hunter2"] },
      login("hunter2"),
    );
    const shell = await open(MockScenario.fromJSON(json));
    await expect(shell.run(program("login", "--user=ada"))).rejects.toThrow(
      'expected "--token=***"',
    );
    await expect(shell.run(program("login"))).rejects.toThrow("got nothing");
    expect((await login("dummy")(shell)).success).toBe(true);
  });

  test("do not include the host's environment", async () => {
    const driver = { getEnvironment: async () => ({ ...process.env }) };
    const json = await record({ backend: scriptedBackend(never, { driver }) }, (shell) =>
      shell.getEnv(),
    );
    expect(JSON.parse(json).sessions[0].state[1]).toEqual({
      call: "getEnvironment",
      set: {},
      unset: [],
    });
  });
});

test("each session is replayed from its own recording", async () => {
  let count = 0;
  const app = async (config) => [
    await useShellSession(config, run()),
    await useShellSession(config, run()),
  ];
  const config = new SessionConfig({ backend: scriptedBackend(({ emit }) => emit(`${++count}`)) });
  const { backend } = config;
  const scenario = MockScenario.fromJSON(await recordScenario(config, app));
  expect(config.backend).toBe(backend);
  expect((await app(configFor(scenario))).map((result) => result.text())).toEqual(["1", "2"]);
});

test("backpressure and resizing reach the real driver", async () => {
  const command = { setPaused: vi.fn(), resize: vi.fn() };
  const backend = scriptedBackend(({ emit }) => emit(Buffer.alloc(8 * 1024 * 1024, "x")), {
    command,
  });
  const options = { terminal: true, tee: new Writable({ write() {} }) };
  await record({ backend, capture: { overloadTimeout: 1 } }, (shell) =>
    shell.command(TOOL, options, (handle) => handle.resize({ columns: 1, rows: 2 })),
  );
  expect(command.setPaused).toHaveBeenCalledWith(true);
  expect(command.resize).toHaveBeenCalledWith({ columns: 1, rows: 2 });
});

test("a run that is not over is refused", async () => {
  let shell;
  const leaveRunning = async (config) => {
    shell = await useShellSession(config);
    shell.submit(TOOL);
  };
  const backend = scriptedBackend(({ stopped }) => stopped);
  await expect(recordScenario({ backend }, leaveRunning)).rejects.toThrow("still running");
  await shell.close();
});

test("a run that is too large, records nothing or is no function is refused", async () => {
  const backend = scriptedBackend(({ emit }) => emit(Buffer.alloc(64 * 1024 * 1024 + 1)));
  await expect(record({ backend }, run())).rejects.toBeInstanceOf(CaptureError);
  await expect(recordScenario({ backend }, () => {})).rejects.toThrow("Nothing was recorded");
  await expect(recordScenario({ backend })).rejects.toThrow("run must be a function");
});
