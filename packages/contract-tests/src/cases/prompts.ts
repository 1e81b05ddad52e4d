import { InputPlan, InteractionError } from "@shell-next/core";
import { expect } from "vitest";
import { MOMENT, WITH_PROMPTS } from "../suite/constants.js";
import type { CaseGroup } from "../suite/contract-case.js";

/** Waiting for prompts and answering them. */
export const PROMPTS: CaseGroup = {
  name: "prompts",
  when: WITH_PROMPTS,
  cases: [
    {
      name: "a plan answers prompts that are split and have no newline",
      run: async (trial) => {
        const program = trial.program(
          { emit: "Na" },
          { sleep: 30 },
          { emit: "me: " },
          { read: "Ada\n" },
          { emit: "Key: ", stream: "stderr" },
          { read: "hunter2" },
          { readEof: true },
        );
        const stdin = new InputPlan([
          { expect: "Name: " },
          { sendline: "Ada" },
          { expect: "Key: " },
          { send: "hunter2", secret: true },
          { closeStdin: true },
        ]);
        const input = { mode: "plan", state: "submitted", submitted: 11 };
        expect(await trial.shell.run(program, { stdin })).toMatchObject({ success: true, input });
      },
    },
    {
      name: "expect takes expressions and alternatives, and its timeout spares the command",
      run: async (trial) => {
        const program = trial.program(
          { emit: "on port 8080\n" },
          { read: "go\n" },
          { emit: "bye" },
        );
        const result = await trial.shell.command(program, { stdin: "manual" }, async (handle) => {
          const found = await handle.expect(["failed", /port (\d+)\n/]);
          expect(found).toMatchObject({ index: 1, before: "on ", groups: ["8080"] });
          await expect(handle.expect("bye", { timeout: MOMENT })).rejects.toThrow();
          await handle.sendline("go");
          await handle.expect("bye");
        });
        expect(result.success).toBe(true);
      },
    },
    {
      name: "a plan fails at once when the program exits before its prompt",
      run: async (trial) => {
        const stdin = new InputPlan([{ expect: "Name: " }, { sendline: "Ada" }]);
        const result = await trial.shell.run(trial.program({ emit: "no config" }, { exit: 3 }), {
          stdin,
        });
        expect(result).toMatchObject({
          outcome: "input_failure",
          status: { code: 3 },
          sessionReusable: true,
        });
        expect(result.error).toBeInstanceOf(InteractionError);
        expect(result.error?.message).toMatch(/Name: .*no config/s);
        await trial.expectUsable(trial.shell);
      },
    },
  ],
};
