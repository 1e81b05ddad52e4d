import {
  CapabilityError,
  ConfigurationError,
  InputPlan,
  PrivilegeCleanupError,
  PrivilegeUnsupportedError,
  ProcessCommand,
} from "@shell-next/core";
import { expect, test } from "vitest";
import { job, openPuppet, rejection } from "../../support/puppet.js";

const program = new ProcessCommand("tool");
const elevated = (more) => ({ privilege: { requirement: "elevated", ...more } });

test.each([
  ["sessionScript", (shell) => shell.run(job)],
  ["processCommand", (shell) => shell.run(program)],
  ["backgroundJobs", (shell) => shell.background(job)],
  ["isolatedScripts", (shell) => shell.run(job, { isolated: true })],
  ["mergedStderr", (shell) => shell.run(job, { mergeStderr: true })],
  ["terminalMode", (shell) => shell.run(job, { terminal: true })],
  ["commandOverrides", (shell) => shell.run(job, { cwd: "/" })],
  ["commandOverrides", (shell) => shell.run(job, { env: { A: "1" } })],
  ["sequentialInput", (shell) => shell.run(job, { input: "" })],
  ["nativeStdinInteraction", (shell) => shell.run(program, { stdin: "manual" })],
  [
    "promptMatching",
    (shell) => shell.run(job, { stdin: new InputPlan([{ send: "a" }, { expect: "b" }]) }),
  ],
  ["promptMatching", (shell) => shell.submit(job).expect("b")],
  ["portableWorkingDirectory", (shell) => shell.chdir("/")],
  ["portableEnvironment", (shell) => shell.getEnv()],
  ["privilegeExecution", (shell) => shell.run(job, elevated()), PrivilegeUnsupportedError],
  [
    "strictPrivilegedCleanup",
    (shell) => shell.run(job, elevated({ strictCleanup: true })),
    PrivilegeCleanupError,
  ],
  [
    "interactivePrivilegeAuthentication",
    (shell) => shell.run(job, elevated({ passwordProvider: () => "" })),
    PrivilegeUnsupportedError,
  ],
])("without %s, the request is refused: %#", async (capability, call, kind = CapabilityError) => {
  const { shell } = await openPuppet({ capabilities: { [capability]: false } });
  const error = await rejection(call(shell));
  expect(error).toBeInstanceOf(kind);
  expect(error).toBeInstanceOf(CapabilityError);
  expect([error.message.includes(capability), shell.isUsable]).toEqual([true, true]);
});

test.each([
  ["ls", {}, "must be a ProcessCommand or a SessionScript"],
  [undefined, {}, "not undefined"],
  [{ kind: "script", text: "a\0" }, {}, "not this object"],
  [job, { timout: 1 }, "Unknown option options.timout"],
  [job, { constructor: 1 }, "Unknown option options.constructor"],
  [job, { timeouts: { drian: 1 } }, "options.timeouts.drian"],
  [job, { timeout: -1 }, "options.timeout must be 0 or more milliseconds, not -1"],
  [job, { timeout: Number.NaN }, "not NaN"],
  [job, { timeout: "5" }, "not this string"],
  [job, { check: "false" }, "true or false"],
  [job, { signal: {} }, "AbortSignal"],
  [job, { capture: { tailBytes: 1.5 } }, "whole number"],
  [job, { capture: { discard: true, directory: "x" } }, "both discard and directory"],
  [job, { stdin: "manual", input: "" }, "both stdin and input"],
  [job, { stdin: [] }, "not this array"],
  [job, { input: 5 }, "options.input"],
  [job, { env: new Map() }, "must be an object"],
  [job, { env: { A: 1 } }, "options.env.A"],
  [job, { tags: { a: {} } }, "options.tags.a"],
  [job, { tee: { stdout: null } }, "writable"],
  [job, { terminal: { rows: 0 } }, "options.terminal.rows"],
  [job, { privilege: { targetIdentity: "ada" } }, "privilege.requirement"],
  [
    job,
    { privilege: { requirement: "inherited", targetIdentity: "ada" } },
    'need requirement "elevated"',
  ],
  [job, elevated({ interactive: true }), "needs a passwordProvider"],
  [
    job,
    { mergeStderr: true, stdin: new InputPlan([{ expect: "a", stream: "stderr" }]) },
    "has no stderr stream",
  ],
  [job, null, "options must be an object, not null"],
])("bad input is refused by name, and nothing runs: %#", async (command, options, message) => {
  const { shell, commands } = await openPuppet();
  const error = await rejection(shell.run(command, options));
  expect(error).toBeInstanceOf(ConfigurationError);
  expect(error.message).toContain(message);
  expect([commands, shell.snapshot().state]).toEqual([[], "idle"]);
});

test("the backend's own checks apply, and their messages are masked", async () => {
  const refuse = (...found) => {
    throw new ConfigurationError(`no ${found[1] ?? found[0].command.text}`);
  };
  const { shell } = await openPuppet({
    backend: { checkCommand: refuse, checkVariable: refuse },
    secrets: ["job"],
  });
  await expect(shell.run(job)).rejects.toThrow("no ***");
  await expect(shell.run(job, { env: { A: "b" } })).rejects.toThrow("no b");
});

test("options merge over defaults field by field", async () => {
  const defaults = {
    env: { A: "1", B: "1" },
    tags: { a: 1, b: null },
    input: "x",
    ...elevated({ targetIdentity: "ada" }),
  };
  const rig = await openPuppet({ defaults });
  const options = {
    env: { B: undefined },
    tags: { a: 2 },
    stdin: "closed",
    privilege: { attempts: 2 },
    timeout: undefined,
  };
  const result = await rig.shell.submit(job, options).stop();
  expect(rig.last.request).toMatchObject({
    env: { A: "1", B: undefined },
    stdin: false,
    elevation: { targetIdentity: "ada" },
  });
  expect(result.tags).toEqual({ a: 2, b: null });
  await rig.shell
    .submit(program, { privilege: { requirement: "inherited" }, isolated: true, terminal: false })
    .stop();
  expect(rig.last.request).toMatchObject({
    elevation: undefined,
    stdin: true,
    isolated: false,
    terminal: undefined,
  });
});
