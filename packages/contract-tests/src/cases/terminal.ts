import { expect } from "vitest";
import { WITH_PROMPTS } from "../suite/constants.js";
import type { CaseGroup } from "../suite/contract-case.js";

/** Commands with a controlling terminal. */
export const TERMINAL: CaseGroup = {
  name: "terminal",
  when: { terminalMode: true },
  cases: [
    {
      name: "both streams go to the terminal, which has the size asked for",
      run: async (trial) => {
        const program = trial.program(
          { report: "terminal" },
          { emit: "error\n", stream: "stderr" },
          { exit: 3 },
        );
        const result = await trial.shell.run(program, { terminal: { columns: 100, rows: 30 } });
        expect(result.lines()).toEqual(["[100,30]", "error"]);
        expect(result).toMatchObject({
          status: { code: 3 },
          stdout: { received: 0 },
          stderr: { received: 0 },
        });
        await trial.expectUsable(trial.shell);
      },
    },
    {
      name: "it echoes input, and can be resized",
      when: WITH_PROMPTS,
      run: async (trial) => {
        const program = trial.program({ emit: "> " }, { read: "size\n" }, { report: "terminal" });
        const result = await trial.shell.command(
          program,
          { terminal: true, stdin: "manual" },
          async (handle) => {
            await handle.expect("> ");
            handle.resize({ columns: 120, rows: 40 });
            await handle.sendline("size");
            await handle.expect("]");
          },
        );
        expect(result.lines()).toEqual(["> size", "[120,40]"]);
      },
    },
    {
      name: "Ctrl-C interrupts the program, and not the session",
      when: WITH_PROMPTS,
      run: async (trial) => {
        const handle = await trial.startEndless(trial.shell, { terminal: true, stdin: "manual" });
        await handle.send("\x03");
        expect(await handle.wait()).toMatchObject({
          outcome: "exited",
          success: false,
          sessionReusable: true,
        });
        await trial.expectNoSurvivors();
      },
    },
    {
      name: "a stop ends the program and its descendants",
      when: { processContainment: true },
      run: async (trial) => {
        const handle = await trial.startEndless(
          trial.shell,
          { terminal: true },
          { descendant: true },
        );
        expect(await handle.stop()).toMatchObject({
          outcome: "stopped",
          cleanup: { contained: true },
        });
        await trial.expectNoSurvivors();
      },
    },
  ],
};
