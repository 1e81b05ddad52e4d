import { type CommandOptions, SessionBrokenError } from "@shell-next/core";
import { expect } from "vitest";
import type { Statement } from "../harness/harness.js";
import type { Capability, CaseGroup, ContractCase } from "../suite/contract-case.js";
import { collect, type Trial } from "../suite/trial.js";

/**
 * Runs a script in the shared session.
 *
 * @param trial - The test's context.
 * @param statements - The script.
 * @param options - The command's options.
 * @returns Its lines of output.
 */
async function runScript(
  trial: Trial,
  statements: Statement[],
  options?: CommandOptions,
): Promise<string[]> {
  return (
    await trial.shell.run(trial.harness.script(statements), { check: true, ...options })
  ).lines();
}

/**
 * Makes the test that one kind of definition outlives its script.
 *
 * @param capability - The capability that promises it.
 * @param define - The statement that defines a name.
 * @param use - The statement that prints what the name stands for.
 * @returns The test.
 */
function persists(capability: Capability, define: Statement[0], use: Statement[0]): ContractCase {
  return {
    name: `${capability} persist`,
    when: { [capability]: true },
    run: async (trial) => {
      await runScript(trial, [[define, `suite_${capability}`, "remembered"]]);
      expect(await runScript(trial, [[use, `suite_${capability}`]])).toEqual(["remembered"]);
    },
  };
}

/** Scripts in the shell's own language, and the state they leave. */
export const SCRIPTS: CaseGroup = {
  name: "scripts",
  when: { sessionScript: true },
  cases: [
    {
      name: "many scripts in a row each get their own output",
      run: async (trial) => {
        for (let count = 0; count < 20; count++) {
          const lines = await runScript(trial, [
            ["print", `first${count}`],
            ["print", "second"],
          ]);
          expect(lines).toEqual([`first${count}`, "second"]);
        }
      },
    },
    {
      name: "what a script or a startup command exports reaches later programs",
      when: { persistentSessionState: true },
      run: async (trial) => {
        const shell = await trial.open({
          startup: [trial.harness.script([["setEnv", "SUITE_A", "a"]])],
        });
        const result = await shell.run(trial.harness.script([["setEnv", "SUITE_B", "b"]]));
        expect(result.stateKept).toBe(true);
        expect(await trial.observe(shell, { reportEnv: ["SUITE_A", "SUITE_B"] })).toEqual([
          "a",
          "b",
        ]);
      },
    },
    persists("shellLocalVariables", "setVariable", "printVariable"),
    persists("functions", "defineFunction", "call"),
    persists("aliases", "defineAlias", "call"),
    {
      name: "an isolated script changes nothing, and its exit ends only itself",
      when: { isolatedScripts: true },
      run: async (trial) => {
        const script = trial.harness.script([
          ["setEnv", "SUITE_ISOLATED", "leaked"],
          ["print", "before"],
          ["exit", "4"],
          ["print", "after"],
        ]);
        const result = await trial.shell.run(script, { isolated: true });
        expect(result).toMatchObject({
          outcome: "exited",
          status: { code: 4 },
          stateKept: false,
          sessionReusable: true,
        });
        expect(result.lines()).toEqual(["before"]);
        expect(await trial.observe(trial.shell, { reportEnv: ["SUITE_ISOLATED"] })).toEqual([null]);
      },
    },
    {
      name: "a warning is labelled, and is no failure",
      when: { logicalOutputStreams: true },
      run: async (trial) => {
        const handle = trial.shell.submit(trial.harness.script([["warn", "careful"]]));
        const warnings = (await collect(handle.events())).filter(
          (event) => event.logicalStream === "warning",
        );
        expect(warnings.map((event) => event.data).join("")).toContain("careful");
        expect((await handle.wait()).success).toBe(true);
      },
    },
    {
      name: "a shell that exits is reported lost, and is never replaced",
      when: { persistentSessionState: true },
      run: async ({ shell, harness }) => {
        const result = await shell.run(harness.script([["endShell"]]));
        expect(result).toMatchObject({
          outcome: "session_lost",
          success: false,
          sessionReusable: false,
          stateKept: false,
        });
        expect(shell.isUsable).toBe(false);
        await expect(shell.run(harness.script([["print", "no"]]))).rejects.toBeInstanceOf(
          SessionBrokenError,
        );
        await expect(shell.ping()).rejects.toBeInstanceOf(SessionBrokenError);
        expect((await shell.close()).broken).toBe(true);
      },
    },
  ],
};
