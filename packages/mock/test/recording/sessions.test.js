import { setTimeout as sleep } from "node:timers/promises";
import { bash } from "@shell-next/bash";
import { MockExpectationNotConsumedError, useShellSession } from "@shell-next/core";
import { MockScenario, recordScenario } from "@shell-next/mock";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { poolApp } from "../support/changing-app.js";
import { scriptedBackend } from "../support/scripted-backend.js";
import { configFor, MANUAL, open, program, rejection, TOOL } from "../support/sessions.js";

const saying = (text, members) => scriptedBackend(({ emit }) => emit(text), { members });
const textOf = async (shell, command = TOOL, options) => (await shell.run(command, options)).text();
const poolsOf = (json) => JSON.parse(json).sessions.map(({ pool }) => pool);

describe("a worker pool", () => {
  test("replays whichever session each job falls to", needs("bash"), async () => {
    const jobs = ["a", "bbbbbbb", "cc", "d", "eeee", "f", "gg"];
    const json = await recordScenario({ backend: bash() }, (config) =>
      poolApp(config, { workers: 3, jobs }),
    );
    const order = fc.shuffledSubarray(jobs, { minLength: jobs.length });
    const property = fc.asyncProperty(
      fc.integer({ min: 1, max: 5 }),
      order,
      async (workers, shuffled) => {
        const scenario = MockScenario.fromJSON(json);
        await poolApp(configFor(scenario, { backend: bash() }), { workers, jobs: shuffled });
        scenario.assertConsumed();
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  const recordPair = () => {
    let count = 0;
    const backend = scriptedBackend(({ emit }) => emit(`${++count}`));
    return recordScenario({ backend }, (config) =>
      useShellSession(config, (first) =>
        useShellSession(config, async (second) => [await textOf(second), await textOf(first)]),
      ),
    );
  };

  test("gives each session its own answers where nothing else tells them apart", async () => {
    const scenario = MockScenario.fromJSON(await recordPair());
    const [first, second] = [await open(scenario), await open(scenario)];
    expect([await textOf(first), await textOf(second)]).toEqual(["2", "1"]);
  });

  test("still reports another command, one too many and one left over", async () => {
    const scenario = MockScenario.fromJSON(await recordPair());
    const shell = await open(scenario);
    await expect(shell.run(program("tools"))).rejects.toThrow("expected: [0] tool (used 0 of 1)");
    await shell.run(TOOL);
    expect(() => scenario.assertConsumed()).toThrow(MockExpectationNotConsumedError);
    await shell.run(TOOL);
    await expect(shell.run(TOOL)).rejects.toThrow("expected: nothing more");
  });

  const poolOf = (commands) =>
    MockScenario.fromJSON({ version: 2, sessions: [{ pool: 1, commands }] });

  test("reports input that no job had, or that never comes", async () => {
    const reads = { process: ["tool"], steps: [{ receive: "a" }] };
    const shell = await open(poolOf([reads, reads, { process: ["tool"] }]));
    await expect(shell.run(TOOL, { input: "b" })).rejects.toThrow('expected "a", got "b"');
    const handle = shell.submit(TOOL, MANUAL);
    await handle.closeStdin();
    expect((await handle.wait()).success).toBe(true);
  });

  test("takes the earliest of many equal commands whose variables all differ", async () => {
    const commands = Array.from({ length: 300 }, (_, at) => ({
      process: ["tool"],
      hints: { $A: "#0" },
      stdout: `${at}`,
    }));
    const shell = await open(poolOf(commands));
    expect([await textOf(shell), await textOf(shell)]).toEqual(["0", "1"]);
  });

  test("is only sessions of one backend that were open together", async () => {
    const failing = saying("", { open: () => Promise.reject(new Error("no")) });
    const json = await recordScenario({ backend: saying("") }, async (config) => {
      await useShellSession({ ...config, backend: failing }).catch(() => {});
      await useShellSession(config, textOf);
      await useShellSession(config, async () => {
        await useShellSession(config, textOf);
        await useShellSession(
          { ...config, backend: saying("", { settings: { host: "b" } }) },
          textOf,
        );
        await useShellSession(config, textOf);
      });
    });
    expect(poolsOf(json)).toEqual([undefined, undefined, 1, 1, undefined, 1]);
  });
});

test("a session with its own backend and secrets is recorded", async () => {
  const app = async (config) => [
    await useShellSession(config, textOf),
    await useShellSession(
      { ...config, backend: saying("own hunter2"), secrets: ["hunter2"] },
      textOf,
    ),
  ];
  const json = await recordScenario({ backend: saying("given") }, app);
  expect(await app(configFor(MockScenario.fromJSON(json)))).toEqual(["given", "own ***"]);
});

test("so is one that takes only the backend", async () => {
  const json = await recordScenario({ backend: saying("given") }, ({ backend }) =>
    useShellSession({ backend }, textOf),
  );
  expect(await textOf(await open(MockScenario.fromJSON(json)))).toBe("given");
});

describe("a run that throws", () => {
  const throwing = (thrown) =>
    rejection(
      recordScenario({ backend: saying("so far") }, async (config) => {
        await useShellSession(config, textOf);
        throw thrown;
      }),
    );

  test("rejects with its own error, whose recording replays the failure", async () => {
    const app = (config) => useShellSession(config, (shell) => shell.run(TOOL, { check: true }));
    const backend = scriptedBackend(() => ({ status: { code: 3 } }));
    const error = await rejection(recordScenario({ backend }, app));
    expect([error.name, Object.keys(error).includes("recording")]).toEqual([
      "CommandFailedError",
      false,
    ]);
    await expect(app(configFor(MockScenario.fromJSON(error.recording)))).rejects.toThrow(
      error.message,
    );
  });

  test.each(["text", undefined, Object.freeze(new Error("frozen"))])("wraps %s", async (thrown) => {
    const error = await throwing(thrown);
    expect(error.cause).toBe(thrown);
    expect(error.recording).toContain("so far");
  });

  test("keeps a command that was still running, as one that hangs", async () => {
    let shell;
    const backend = scriptedBackend(({ emit, stopped }) => emit("so far") ?? stopped);
    const error = await rejection(
      recordScenario({ backend }, async (config) => {
        shell = await useShellSession(config);
        shell.submit(TOOL);
        await sleep(10);
        throw new Error("another worker failed");
      }),
    );
    await shell.close();
    const result = await (await open(MockScenario.fromJSON(error.recording))).run(TOOL, {
      timeout: 60_000,
    });
    expect([result.outcome, result.text()]).toEqual(["timeout", "so far"]);
  });

  test("before it opens a session has nothing to give", async () => {
    const thrown = new Error("early");
    const error = await rejection(
      recordScenario({ backend: saying("") }, () => Promise.reject(thrown)),
    );
    expect([error === thrown, "recording" in error]).toEqual([true, false]);
  });
});
