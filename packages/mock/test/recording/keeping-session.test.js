import { CapabilityError, useShellSession } from "@shell-next/core";
import { MockScenario, recordScenario } from "@shell-next/mock";
import { describe, expect, test, vi } from "vitest";
import { expectFaithfulReplay } from "../support/replay.js";
import { scriptedBackend } from "../support/scripted-backend.js";
import { configFor, script, TOOL } from "../support/sessions.js";

const STEP = script("step");
const GUARDED = { guarded: true };

/** A command that says it is ready, and ends with the exit once `member` of the driver's command is called. */
function endingOn(member, exit, react) {
  let end;
  const play = ({ emit }) =>
    new Promise((resolve) => {
      emit("ready");
      end = () => resolve(exit);
    });
  const call = async (...args) => {
    setImmediate(end);
    return react?.(...args);
  };
  return scriptedBackend(play, { command: { [member]: call } });
}

const whenReady = (act) => async (shell) => {
  const handle = shell.submit(STEP, GUARDED);
  await handle.expect("ready");
  const answer = await Promise.resolve(act(handle)).catch((error) => error.name);
  const { status, stateKept } = await handle.wait();
  return [answer, status.code, stateKept];
};

describe("a replay is faithful to", () => {
  test.each([
    [{ status: { code: 3 } }, { outcome: "exited", stateKept: true }],
    [{ stateKept: false }, { outcome: "exited", stateKept: false }],
    [{ sessionLost: new Error("gone") }, { outcome: "session_lost" }],
  ])("a guarded script that ends with %j", async (exit, facts) => {
    const backend = scriptedBackend(() => exit);
    const { real } = await expectFaithfulReplay({ backend }, (shell) => shell.run(STEP, GUARDED));
    expect(real[0]).toMatchObject(facts);
  });

  test("a guarded script that is forced", async () => {
    const backend = endingOn("forceStop", { stateKept: false }, () => ({ contained: true }));
    const options = { ...GUARDED, timeout: 1, timeouts: { softStop: 1 } };
    const { real } = await expectFaithfulReplay({ backend }, (shell) => shell.run(STEP, options));
    expect(real[0]).toMatchObject({ sessionReusable: true, cleanup: { forced: true } });
  });

  test("a signal", async () => {
    const heard = vi.fn();
    const backend = endingOn("signal", { status: { code: 7 } }, heard);
    const { real } = await expectFaithfulReplay(
      { backend },
      whenReady((handle) => handle.signal("SIGTERM")),
    );
    expect([real, heard.mock.calls]).toEqual([[[true, 7, true]], [["SIGTERM"]]]);
  });

  test("a detach", async () => {
    const { real } = await expectFaithfulReplay(
      { backend: endingOn("detach") },
      whenReady((handle) => handle.detach()),
    );
    expect(real).toEqual([[undefined, 0, false]]);
  });

  test("a detach that is declined", async () => {
    const backend = endingOn("detach", {}, () => Promise.reject(new CapabilityError("no")));
    const { real } = await expectFaithfulReplay(
      { backend },
      whenReady((handle) => handle.detach()),
    );
    expect(real).toEqual([["CapabilityError", 0, true]]);
  });

  test("late output, call by call and without its secret", async () => {
    const writes = [[], ["one hun", "ter2"], [], ["two"]];
    let first;
    const backend = scriptedBackend(({ observer }) => {
      first ??= observer;
      for (const piece of writes.shift()) first.lateOutput("stderr", Buffer.from(piece));
    });
    const app = (config) =>
      useShellSession(config, async (shell) => {
        const reads = [];
        while (reads.length < 4) {
          await shell.run(TOOL);
          reads.push(shell.lateOutput().map(({ stream, text }) => `${stream}: ${text}`));
        }
        return reads;
      });
    const json = await recordScenario({ backend, secrets: ["hunter2"] }, app);
    expect(await app(configFor(MockScenario.fromJSON(json)))).toEqual([
      [],
      ["stderr: one ***"],
      [],
      ["stderr: two"],
    ]);
  });

  test("a checkpoint and a fork, without the state", async () => {
    const checkState = vi.fn();
    const backend = scriptedBackend(({ emit }) => emit("ran"), {
      driver: { checkpoint: async () => ({ token: "hunter2" }) },
      members: { checkState },
    });
    const app = async (config) => {
      const [restore, forked] = await useShellSession(config, async (shell) => [
        await shell.checkpoint(),
        await (await shell.fork()).run(TOOL),
      ]);
      const restored = await useShellSession({ ...config, restore }, (shell) => shell.run(TOOL));
      return [forked.text(), restored.text()];
    };
    const json = await recordScenario({ backend }, app);
    expect(checkState).toHaveBeenCalledWith({ token: "hunter2" });
    expect(json).not.toContain("hunter2");
    expect(await app(configFor(MockScenario.fromJSON(json)))).toEqual(["ran", "ran"]);
  });
});
