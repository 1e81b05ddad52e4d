import type { CommandOptions } from "@shell-next/core";
import { expect } from "vitest";
import type { Statement } from "../harness/harness.js";
import { MOMENT } from "../suite/constants.js";
import type { CaseGroup, ContractCase } from "../suite/contract-case.js";
import { expectReady } from "../suite/trial.js";

/** Selects the drivers whose scripts leave state. */
const WITH_STATE = { sessionScript: true, persistentSessionState: true } as const;

/** Has a guarded program that ignores a stop forced at once. */
const IMPATIENT: CommandOptions = { guarded: true, timeouts: { softStop: MOMENT } };

/**
 * Makes the test of one way for a guarded script to end.
 *
 * @param name - The test's name.
 * @param last - The script's last statement.
 * @param expected - What its result must show.
 * @returns The test, which holds the state to what `stateKept` says.
 */
function ending(name: string, last: Statement, expected: object): ContractCase {
  return {
    name,
    when: WITH_STATE,
    run: async (trial) => {
      const { shell, harness } = trial;
      const set = (word: string): Statement[] => [
        ["setEnv", "SUITE_X", word],
        ["setEnv", "SUITE_Y", word],
      ];
      await shell.run(harness.script(set("old")), { check: true });
      const script = harness.script([...set("new"), ["print", "before"], last]);
      const result = await shell.run(script, { guarded: true });
      expect(result).toMatchObject({ outcome: "exited", sessionReusable: true, ...expected });
      expect(result.lines()[0]).toBe("before");
      const word = ["old", "new"][Number(result.stateKept)];
      expect(await trial.observe(shell, { reportEnv: ["SUITE_X", "SUITE_Y"] })).toEqual([
        word,
        word,
      ]);
    },
  };
}

/** Commands that cannot cost the session. */
export const GUARDED: CaseGroup = {
  name: "guarded commands",
  when: { guardedCommands: true },
  cases: [
    ending("a script that ends normally keeps its changes", ["print", "after"], {
      success: true,
      stateKept: true,
    }),
    ending("exit ends only the script, and keeps its changes", ["exit", "4"], {
      status: { code: 4 },
      stateKept: true,
    }),
    ending(
      "the shell's own end costs only the script, and the result says which state is left",
      ["endShell"],
      {},
    ),
    {
      name: "force ends only the command",
      when: { forceStop: true, portableEnvironment: true },
      run: async (trial) => {
        await trial.shell.setEnv("SUITE_GUARDED", "kept");
        const handle = await trial.startEndless(trial.shell, IMPATIENT, { ignoreSignals: true });
        expect(await handle.stop()).toMatchObject({
          outcome: "stopped",
          status: { code: null },
          sessionReusable: true,
        });
        await trial.expectNoSurvivors();
        expect(await trial.observe(trial.shell, { reportEnv: ["SUITE_GUARDED"] })).toEqual([
          "kept",
        ]);
      },
    },
    {
      name: "a job outlives a guarded command that ends its shell, and one that is forced",
      when: { ...WITH_STATE, backgroundJobs: true, forceStop: true },
      run: async (trial) => {
        const { shell, harness } = trial;
        const job = await shell.background(trial.program({ emit: "ready\n" }, { hang: true }));
        await expectReady(job);
        await shell.run(harness.script([["endShell"]]), { guarded: true });
        await (await trial.startEndless(shell, IMPATIENT, { ignoreSignals: true })).stop();
        await trial.expectUsable(shell);
        expect(await job.stop()).toMatchObject({ outcome: "stopped", sessionReusable: true });
        await trial.expectNoSurvivors();
      },
    },
  ],
};
