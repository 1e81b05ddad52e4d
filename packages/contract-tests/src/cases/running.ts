import { expect, vi } from "vitest";
import { AMPLE, MOMENT, WITH_INPUT } from "../suite/constants.js";
import type { CaseGroup } from "../suite/contract-case.js";
import { expectReady } from "../suite/trial.js";

/** Selects the drivers that can detach a program. */
const WITH_DETACH = { detach: true, guardedCommands: true } as const;

/** What goes on beside the session: a detached command, signals, and processes that outlive a command. */
export const RUNNING: CaseGroup = {
  name: "detach, signals and late output",
  cases: [
    {
      name: "a detached command frees the session, and keeps its input, output and code",
      when: { ...WITH_DETACH, ...WITH_INPUT },
      run: async (trial) => {
        const program = trial.program(
          { emit: "ready\n" },
          { read: "go" },
          { emit: "done" },
          { exit: 6 },
        );
        const handle = trial.shell.submit(program, { guarded: true, stdin: "manual" });
        await expectReady(handle);
        await handle.detach();
        expect(trial.shell.snapshot()).toMatchObject({ state: "idle", backgroundJobs: 1 });
        await trial.expectUsable(trial.shell);
        await handle.send("go");
        const result = await handle.wait();
        expect(result).toMatchObject({ outcome: "exited", status: { code: 6 }, stateKept: false });
        expect(result.text()).toBe("ready\ndone");
        await trial.expectUsable(trial.shell);
      },
    },
    {
      name: "the state survives a detach, and forcing the detached command spares the session",
      when: { ...WITH_DETACH, forceStop: true, portableEnvironment: true },
      run: async (trial) => {
        await trial.shell.setEnv("SUITE_DETACHED", "kept");
        const options = { guarded: true, timeouts: { softStop: MOMENT } };
        const handle = await trial.startEndless(trial.shell, options, { ignoreSignals: true });
        await handle.detach();
        expect(await handle.stop()).toMatchObject({ outcome: "stopped", sessionReusable: true });
        await trial.expectNoSurvivors();
        expect(await trial.observe(trial.shell, { reportEnv: ["SUITE_DETACHED"] })).toEqual([
          "kept",
        ]);
      },
    },
    {
      name: "a detach that races the command's end leaves the session free either way",
      when: WITH_DETACH,
      run: async (trial) => {
        const handle = trial.shell.submit(trial.program({ emit: "brief" }), { guarded: true });
        await handle.detach();
        await trial.expectUsable(trial.shell);
        expect((await handle.wait()).text()).toBe("brief");
      },
    },
    {
      name: "a signal reaches the command's program, and not the shell",
      when: { signals: true },
      run: async (trial) => {
        const handle = trial.shell.submit(
          trial.program({ awaitSignal: "SIGUSR2" }, { emit: "heard" }),
        );
        await expectReady(handle);
        expect(handle.signal("SIGUSR2")).toBe(true);
        const result = await handle.wait();
        expect([result.success, result.lines()]).toEqual([true, ["ready", "heard"]]);
        expect(handle.signal("SIGKILL")).toBe(false);
        await trial.expectUsable(trial.shell);
      },
    },
    {
      name: "a signal spares background jobs",
      when: { signals: true, backgroundJobs: true },
      run: async (trial) => {
        const job = await trial.shell.background(
          trial.program({ emit: "ready\n" }, { hang: true }),
        );
        await expectReady(job);
        const handle = await trial.startEndless(trial.shell);
        handle.signal("SIGKILL");
        expect(await handle.wait()).toMatchObject({
          outcome: "exited",
          success: false,
          sessionReusable: true,
        });
        expect((await job.stop()).outcome).toBe("stopped");
      },
    },
    {
      name: "what a process writes after its command has ended comes as that command's late output",
      when: { lateOutput: true },
      run: async (trial) => {
        const shell = await trial.open();
        const { commandId } = await shell.run(trial.program({ descendant: true }), { check: true });
        await trial.expectUsable(shell);
        const text = expect.stringContaining("descendant\n");
        await vi.waitFor(
          () =>
            expect(shell.lateOutput()).toMatchObject([
              { commandId, stream: "stderr", text, omitted: 0 },
            ]),
          { timeout: AMPLE },
        );
        expect(shell.lateOutput()).toEqual([]);
      },
    },
  ],
};
