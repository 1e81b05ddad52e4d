import { expect } from "vitest";
import { MOMENT, WITH_PROMPTS, WITH_SURVIVAL } from "../suite/constants.js";
import type { CaseGroup } from "../suite/contract-case.js";
import { collect, expectReady } from "../suite/trial.js";

/** A server: it says that it is ready, and runs until it is stopped. */
const SERVER = [{ emit: "ready\n" }, { hang: true }] as const;

/** Jobs that run beside the session's commands. */
export const BACKGROUND: CaseGroup = {
  name: "background jobs",
  when: { backgroundJobs: true },
  cases: [
    {
      name: "a job leaves the session free, and stopping it spares the session",
      run: async (trial) => {
        const job = await trial.shell.background(trial.program(...SERVER));
        await expectReady(job);
        await trial.expectUsable(trial.shell);
        expect(trial.shell.snapshot()).toMatchObject({ state: "idle", backgroundJobs: 1 });
        const result = await job.stop();
        expect(result).toMatchObject({ outcome: "stopped", sessionReusable: true });
        expect(result.stdoutStr()).toBe("ready\n");
        await trial.expectNoSurvivors();
        await trial.expectUsable(trial.shell);
      },
    },
    {
      name: "a job has the state from its start, and its own exit code",
      when: { portableEnvironment: true },
      run: async (trial) => {
        await trial.shell.setEnv("SUITE_JOB", "before");
        const program = trial.program({ sleep: MOMENT }, { reportEnv: ["SUITE_JOB"] }, { exit: 5 });
        const job = await trial.shell.background(program);
        const lines = collect(job.lines());
        await trial.shell.setEnv("SUITE_JOB", "after");
        expect(await lines).toEqual(['["before"]']);
        expect(await job.wait()).toMatchObject({ outcome: "exited", status: { code: 5 } });
      },
    },
    {
      name: "a job cannot change the session",
      when: { sessionScript: true },
      run: async (trial) => {
        const job = await trial.shell.background(
          trial.harness.script([["setEnv", "SUITE_FROM_JOB", "leaked"]]),
        );
        expect((await job.wait()).success).toBe(true);
        expect(await trial.observe(trial.shell, { reportEnv: ["SUITE_FROM_JOB"] })).toEqual([null]);
      },
    },
    {
      name: "a job outlives another command's stop, and still takes input",
      when: { ...WITH_SURVIVAL, ...WITH_PROMPTS },
      run: async (trial) => {
        const program = trial.program({ emit: "ready" }, { read: "ping\n" }, { emit: "pong" });
        const job = await trial.shell.background(program, { stdin: "manual" });
        await job.expect("ready");
        await (await trial.startEndless(trial.shell)).stop();
        await job.sendline("ping");
        expect((await job.wait()).text()).toBe("readypong");
      },
    },
    {
      name: "forcing a job to end spares the session",
      when: { forceStop: true },
      run: async (trial) => {
        const program = trial.program({ ignoreSignals: true }, ...SERVER);
        const job = await trial.shell.background(program, { timeouts: { softStop: MOMENT } });
        await expectReady(job);
        expect(await job.stop()).toMatchObject({ outcome: "stopped", sessionReusable: true });
        await trial.expectNoSurvivors();
        await trial.expectUsable(trial.shell);
      },
    },
    {
      name: "jobs that are asked for at once all start, in order",
      run: async (trial) => {
        const words = ["a", "b", "c"];
        const jobs = await Promise.all(
          words.map((emit) => trial.shell.background(trial.program({ emit }))),
        );
        const results = await Promise.all(jobs.map((job) => job.wait()));
        expect(results.map((result) => result.text())).toEqual(words);
        const starts = results.map((result) => result.timing.startedAt as number);
        expect(starts).toEqual(starts.toSorted((left, right) => left - right));
      },
    },
    {
      name: "jobs have a terminal each, at the same time",
      when: { terminalMode: true, terminalBackgroundJobs: true },
      run: async (trial) => {
        const program = trial.program({ report: "terminal" }, ...SERVER);
        const jobs = await Promise.all(
          [90, 100].map(async (columns) => {
            const job = await trial.shell.background(program, { terminal: { columns, rows: 30 } });
            await expectReady(job);
            return job;
          }),
        );
        await trial.expectUsable(trial.shell);
        const results = await Promise.all(jobs.map((job) => job.stop()));
        expect(results.map((result) => result.lines()[0])).toEqual(["[90,30]", "[100,30]"]);
        await trial.expectNoSurvivors();
      },
    },
    {
      name: "a job says so when its session is lost",
      when: { sessionScript: true, persistentSessionState: true },
      run: async (trial) => {
        const job = await trial.shell.background(trial.program(...SERVER));
        await expectReady(job);
        await trial.shell.run(trial.harness.script([["endShell"]]));
        expect(await job.wait()).toMatchObject({ outcome: "session_lost", status: { code: null } });
        await trial.expectNoSurvivors();
      },
    },
    {
      name: "a job ends with its session",
      run: async (trial) => {
        const job = await trial.shell.background(trial.program(...SERVER));
        await expectReady(job);
        expect((await trial.shell.close()).stopped).toBe(1);
        expect((await job.wait()).outcome).toBe("stopped");
        await trial.expectNoSurvivors();
      },
    },
  ],
};
