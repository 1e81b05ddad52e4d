import { tmpdir } from "node:os";
import { bash } from "@shell-next/bash";
import { MockScenario, recordScenario } from "@shell-next/mock";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { EXPECTED, recordedApp } from "../support/recorded-app.js";
import { expectFaithfulReplay } from "../support/replay.js";
import { configFor, MANUAL, program, script } from "../support/sessions.js";

describe("a run on real Bash", needs("bash"), () => {
  test("replays to the same results, without its secret", async () => {
    const json = await recordScenario({ backend: bash(), secrets: ["hunter2"] }, async (config) => {
      expect(await recordedApp(config, "hunter2")).toEqual(EXPECTED);
    });
    expect(json).not.toContain("hunter2");
    expect(
      await recordedApp(configFor(MockScenario.fromJSON(json), { backend: bash() }), "dummy"),
    ).toEqual(EXPECTED);
  });

  test("replays guarded scripts, detach, signals, forks, late output and terminal jobs", async () => {
    const guarded = (text, options) => (shell) =>
      shell.run(script(text), { guarded: true, ...options });
    const whenReady = (text, options, act) => async (shell) => {
      const handle = shell.submit(script(text), options);
      await handle.expect("ready");
      await act(handle, shell);
      return handle.wait();
    };
    const STUBBORN = `sh -c 'trap "" INT TERM; echo ready; sleep 600'`;
    const { real } = await expectFaithfulReplay(
      { backend: bash(), cwd: tmpdir() },
      guarded("export STAGE=one; exit 3"),
      guarded("export STAGE=two; kill -9 $$"),
      whenReady(STUBBORN, { guarded: true, timeouts: { softStop: 50 } }, (handle) => handle.stop()),
      whenReady(
        "export STAGE=three; echo ready; read -r",
        { guarded: true, ...MANUAL },
        async (handle, shell) => {
          await handle.detach();
          await shell.run(program("true"));
          await handle.sendline();
        },
      ),
      whenReady(
        `sh -c 'trap "exit 5" USR1; echo ready; while :; do sleep 0.01; done' 2>&-`,
        {},
        (handle) => handle.signal("SIGUSR1"),
      ),
      async (shell) => (await shell.fork()).getEnv("STAGE"),
      async (shell) => (await shell.background(program("echo", "hi"), { terminal: true })).wait(),
      async (shell) => {
        await shell.run(script("mkfifo late-$$; { read -r <late-$$; echo late; } &"), {
          timeouts: { drain: 1 },
        });
        await shell.run(script("echo >late-$$; wait $!; rm late-$$; sleep 0.1"));
        return shell.lateOutput().map(({ text }) => text);
      },
    );
    expect(real).toMatchObject([
      { status: { code: 3 }, stateKept: true },
      { stateKept: false, sessionReusable: true },
      { cleanup: { forced: true }, sessionReusable: true },
      { success: true, stateKept: false },
      { status: { code: 5 } },
      "one",
      { success: true },
      ["late\n"],
    ]);
  });

  test("replays deadlines, terminals, unread input, held pipes and force", async () => {
    const converse = (text, options, talk) => (shell) =>
      shell.command(script(text), { ...MANUAL, ...options }, async (handle) =>
        talk(await handle.expect("> ").then(() => handle)),
      );
    const { real } = await expectFaithfulReplay(
      { backend: bash() },
      (shell) => shell.run(program("sleep", "600"), { timeout: 100 }),
      converse('printf "> "; read line; echo "got $line"', { terminal: true }, (handle) =>
        handle.sendline("é").then(() => handle.wait()),
      ),
      (shell) => shell.run(program("true"), { input: Buffer.alloc(1_000_000) }),
      (shell) => shell.run(program("cat"), { input: Buffer.alloc(300_000, "\xff\n", "latin1") }),
      (shell) => shell.run(script("sleep 600 &")),
      converse(
        `sh -c 'trap "" INT TERM; printf "> "; sleep 600'`,
        { timeouts: { softStop: 50 } },
        (handle) => handle.stop(),
      ),
    );
    expect(real.map((facts) => facts.outcome)).toEqual([
      "timeout",
      "exited",
      "exited",
      "exited",
      "exited",
      "stopped",
    ]);
  });
});
