import { CommandStartupError, ProcessCommand } from "@shell-next/core";
import { expect, test } from "vitest";
import { job, openPuppet, resultOf } from "../../support/puppet.js";

const program = new ProcessCommand("tool");
const elevated = { privilege: { requirement: "elevated" } };

test.each([
  ["a script", job, {}, {}, true],
  ["a program", program, {}, {}, true],
  ["an elevated program", program, elevated, {}, true],
  ["a guarded script", job, { guarded: true }, {}, true],
  ["a guarded script that was undone", job, { guarded: true }, { stateKept: false }, false],
  ["an isolated script", job, { isolated: true }, { stateKept: true }, false],
  ["an elevated script", job, elevated, {}, false],
  ["a script that lost its shell", job, {}, { sessionLost: new Error("gone") }, false],
  ["a script that never ran", job, {}, { startupError: new CommandStartupError("no") }, false],
])("stateKept of %s", async (_, command, options, exit, kept) => {
  const rig = await openPuppet();
  const running = rig.shell.run(command, options);
  rig.last.exit(1, exit);
  expect((await running).stateKept).toBe(kept);
});

test("a soft stop keeps the changes so far; a job, or a backend with no state, keeps none", async () => {
  const { shell } = await openPuppet();
  expect((await shell.submit(job).stop()).stateKept).toBe(true);
  expect((await (await shell.background(job)).stop()).stateKept).toBe(false);
  const config = { capabilities: { persistentSessionState: false } };
  expect((await resultOf([], { config })).stateKept).toBe(false);
});
