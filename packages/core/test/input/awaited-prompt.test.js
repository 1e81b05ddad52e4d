import { InputPlan } from "@shell-next/core";
import { expect, test } from "vitest";
import { job, openPuppet } from "../support/puppet.js";

const ADVICE = " (a program that prompts only at a terminal needs option terminal)";

async function messageOf(options, step = {}, output = "") {
  const rig = await openPuppet({ secrets: ["hunter2"] });
  const stdin = new InputPlan([{ expect: ["Password: ", /hunter2/], ...step }, { sendline: "x" }]);
  const running = rig.shell.run(job, { stdin, ...options });
  rig.last.emit(output);
  await rig.clock.advance(100);
  return (await running).error.message;
}

test.each([
  [{ timeout: 100 }, "timed out after 100 ms", ADVICE],
  [{ idleTimeout: 100 }, "wrote nothing for 100 ms", ADVICE],
  [{ timeout: 100, terminal: true }, "timed out after 100 ms", ""],
])("a timeout under %j names the prompt that never came", async (options, what, advice) => {
  expect(await messageOf(options)).toBe(
    `Command \`job\` ${what} while its input plan waited for "Password: " or /***/${advice}`,
  );
});

test("a step's own timeout suggests a terminal too", async () => {
  expect(await messageOf({}, { timeout: 100 })).toContain(`its input plan${ADVICE}: "Password: "`);
});

test("a timeout after the prompt came says nothing of it", async () => {
  expect(await messageOf({ timeout: 100 }, {}, "Password: ")).not.toContain("plan");
});
