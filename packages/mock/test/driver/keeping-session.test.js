import {
  CapabilityError,
  ConfigurationError,
  MockExpectationError,
  MockUnexpectedInputError,
  useShellSession,
} from "@shell-next/core";
import { MockScenario } from "@shell-next/mock";
import { describe, expect, test, vi } from "vitest";
import { backendWith } from "../support/backends.js";
import { configFor, mock, mockTool, open, rejection, script, TOOL } from "../support/sessions.js";

const STEP = script("step");
const CHANGE = [{ chdir: "/changed" }, { setEnv: { STAGE: "changed" } }];
const [BEFORE, AFTER] = [
  ["/start", undefined],
  ["/changed", "changed"],
];
const stateOf = async (shell) => [await shell.getCwd(), await shell.getEnv("STAGE")];
const mockStep = (behavior) => mock([{ command: STEP, ...behavior }], { cwd: "/start", env: {} });

describe("a guarded script", () => {
  test.each([
    ["ends normally", { steps: CHANGE }, "exited", AFTER],
    ["exits", { steps: [...CHANGE, { loseSession: true }], code: 3 }, "exited", AFTER],
    [
      "has a fatal error",
      { steps: [...CHANGE, { loseSession: true }], stateKept: false },
      "exited",
      BEFORE,
    ],
    ["is stopped", { steps: [...CHANGE, { hang: true }] }, "timeout", AFTER],
    [
      "is forced",
      { steps: [...CHANGE, { hang: true }], onStop: { ignore: true } },
      "timeout",
      BEFORE,
    ],
  ])(
    "that %s leaves the session, with the state that it reports",
    async (_, behavior, outcome, state) => {
      const { shell } = await mockStep(behavior);
      expect(await shell.run(STEP, { guarded: true, timeout: 1000 })).toMatchObject({
        outcome,
        stateKept: state === AFTER,
        sessionReusable: true,
      });
      expect(await stateOf(shell)).toEqual(state);
    },
  );

  test.each([
    { steps: [{ loseSession: true, evenIfGuarded: true }] },
    { steps: [{ hang: true }], onStop: { ignore: true, breaksSession: true } },
  ])("loses it only where the scenario insists: %j", async (behavior) => {
    const { shell } = await mockStep(behavior);
    expect((await shell.run(STEP, { guarded: true, timeout: 1000 })).sessionReusable).toBe(false);
  });
});

describe("detach", () => {
  test("frees the session with the earlier state, and the job plays on", async () => {
    const steps = [
      ...CHANGE,
      { emit: "a" },
      { advance: 60_000 },
      { receiveDetach: true },
      { emit: "b" },
    ];
    const { shell } = await mockStep({ steps });
    const handle = shell.submit(STEP, { guarded: true });
    await expect(handle.wait({ waitTimeout: 10_000 })).rejects.toThrow();
    await handle.detach();
    expect(await stateOf(shell)).toEqual(BEFORE);
    const result = await handle.wait();
    expect([result.text(), result.stateKept, await stateOf(shell)]).toEqual(["ab", false, BEFORE]);
  });

  test("can be declined", async () => {
    const { shell } = await mockStep({ steps: [{ advance: 10 }], detachFailure: "not now" });
    const handle = shell.submit(STEP, { guarded: true });
    await expect(handle.detach()).rejects.toThrow(CapabilityError);
    expect((await handle.wait()).stateKept).toBe(true);
  });
});

describe("a signal", () => {
  const signalled = async (behavior, ...names) => {
    const handle = await (await mockTool(behavior)).shell.background(TOOL);
    for (const name of names) handle.signal(name);
    return handle.wait();
  };

  test.each([
    ["SIGTERM", {}, 143],
    ["SIGKILL", { onStop: { ignore: true } }, 137],
    ["SIGTERM", { onStop: { ignore: true } }, 0],
    ["SIGWINCH", {}, 0],
    ["SIGINT", { steps: undefined }, 130],
    ["SIGHUP", { onStop: { steps: [{ receiveSignal: "SIGHUP" }] } }, 0],
  ])("%s to %j gives code %i", async (name, behavior, code) => {
    expect((await signalled({ steps: [{ advance: 10 }], ...behavior }, name)).status.code).toBe(
      code,
    );
  });

  test("reaches the step that waits for it, before or after it comes", async () => {
    const steps = [{ receiveSignal: "SIGHUP" }, { emit: "reloaded" }, { receiveSignal: "SIGUSR1" }];
    const { shell, scenario } = await mockTool({ steps });
    const handle = await shell.background(TOOL);
    handle.signal("SIGHUP");
    await handle.expect("reloaded");
    await new Promise(setImmediate);
    handle.signal("SIGUSR1");
    expect((await handle.wait()).success).toBe(true);
    expect(scenario.calls.filter(({ type }) => type === "signal").map(({ name }) => name)).toEqual([
      "SIGHUP",
      "SIGUSR1",
    ]);
  });

  test("that never comes is an error and not a hang", async () => {
    const error = await rejection(signalled({ steps: [{ receiveSignal: "SIGHUP" }] }));
    expect(error).toBeInstanceOf(MockUnexpectedInputError);
    expect(error.message).toContain("expected SIGHUP, but it never came");
  });

  test("must be named in full", () => {
    expect(() => new MockScenario([{ command: TOOL, steps: [{ receiveSignal: "HUP" }] }])).toThrow(
      'such as "SIGHUP"',
    );
  });
});

describe("a checkpoint", () => {
  test("restores through JSON, and forks, without the host's variables coming back", async () => {
    const { shell, scenario } = await mock([{ command: STEP, steps: CHANGE }], {
      env: { HOST: "1" },
    });
    await shell.run(STEP);
    await shell.unsetEnv("HOST");
    const restore = JSON.parse(JSON.stringify(await shell.checkpoint()));
    const fork = await shell.fork();
    await shell.chdir("/later");
    for (const copy of [fork, await open(scenario, { restore })])
      expect([await copy.getCwd(), await copy.getEnv()]).toEqual([
        "/changed",
        { STAGE: "changed" },
      ]);
  });

  const restoring = async (state, backend) => {
    const saved = JSON.parse(JSON.stringify(await (await mock([])).shell.checkpoint()));
    const config = configFor(new MockScenario([], { cwd: "/start" }), {
      restore: { ...saved, state },
      backend,
    });
    return useShellSession(config, (shell) => shell.getCwd());
  };

  // An app under test may have saved one, so this literal stands for version 1 and must not change.
  test("of version 1 opens", async () => {
    expect(await restoring({ mock: 1, cwd: "/saved", env: { A: "b" } }, backendWith())).toBe(
      "/saved",
    );
  });

  test.each([
    { mock: 2, cwd: "/", env: {} },
    { mock: 1, env: {} },
  ])("that is damaged is refused: %j", async (state) => {
    await expect(restoring(state, backendWith())).rejects.toThrow(ConfigurationError);
  });

  test("of the real backend is checked by it, and gives the usual first state", async () => {
    const checkState = vi.fn();
    expect(await restoring({ real: true }, backendWith({}, { checkState }))).toBe("/start");
    expect(checkState).toHaveBeenCalledWith({ real: true });
  });
});

describe("late output", () => {
  const WAIT = { command: script("wait"), steps: [{ advance: 150 }] };
  const lateOf = (shell) => shell.lateOutput().map(({ stream, text }) => [stream, text]);

  test("comes in virtual time, outside the result, until the session closes", async () => {
    const never = vi.fn(() => "");
    const afterExit = [
      { advance: 100 },
      { emit: "ready", stream: "stderr" },
      { advance: 100 },
      { emit: never },
    ];
    const { shell, scenario } = await mock([{ command: TOOL, afterExit }, WAIT, WAIT]);
    expect([(await shell.run(TOOL)).stderrStr(), lateOf(shell)]).toEqual(["", []]);
    await shell.run(WAIT.command);
    expect(lateOf(shell)).toEqual([["stderr", "ready"]]);
    await shell.close();
    await (await open(scenario)).run(WAIT.command);
    expect(never).not.toHaveBeenCalled();
  });

  test("from a function that throws fails the scenario", async () => {
    const { shell, scenario } = await mock([
      { command: TOOL, afterExit: [{ emit: () => 7 }] },
      WAIT,
    ]);
    await shell.run(TOOL);
    await shell.run(WAIT.command);
    expect(() => scenario.assertNoUnexpectedCalls()).toThrow(MockExpectationError);
  });

  test("can only be written and waited for", () => {
    expect(() => new MockScenario([{ command: TOOL, afterExit: [{ hang: true }] }])).toThrow(
      "afterExit[0].hang",
    );
  });
});

test("background jobs with terminals start in order, and run together", async () => {
  const job = (name) => ({ command: script(name), steps: [{ advance: 100 }], stdout: `${name}\n` });
  const jobs = ["a", "b", "c"].map(job);
  const { shell } = await mock(jobs);
  const handles = await Promise.all(
    jobs.map(({ command }) => shell.background(command, { terminal: true })),
  );
  const results = await Promise.all(handles.map((handle) => handle.wait()));
  expect(
    results.map(({ terminal, timing }) => [terminal.tail.toString(), timing.finishedAt]),
  ).toEqual([
    ["a\r\n", 100],
    ["b\r\n", 100],
    ["c\r\n", 100],
  ]);
});
