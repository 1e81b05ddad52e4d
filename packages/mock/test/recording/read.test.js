import { readFileSync } from "node:fs";
import { ConfigurationError, SessionBrokenError } from "@shell-next/core";
import { MockScenario } from "@shell-next/mock";
import { describe, expect, test } from "vitest";
import { changingApp, poolApp } from "../support/changing-app.js";
import { EXPECTED, recordedApp } from "../support/recorded-app.js";
import { configFor, open, rejection, TOOL } from "../support/sessions.js";

// Written by recordScenario from a run of recordedApp on Bash. It stands for the files that users
// have committed, so it must never be written again: a new format gets a new file.
const FILE = readFileSync(new URL("../support/recording-v1.json", import.meta.url));
const TEXT = FILE.toString();

describe("a version 1 file", () => {
  test.each([
    ["as bytes", FILE],
    ["as text", TEXT],
    ["already parsed", JSON.parse(TEXT)],
    ["with a BOM, as bytes", Buffer.from(`\uFEFF${TEXT}`)],
    ["with a BOM, as text", `\uFEFF${TEXT}`],
    ["with CRLF", TEXT.replaceAll("\n", "\r\n")],
  ])("replays whole %s", async (_, json) => {
    const scenario = MockScenario.fromJSON(json);
    expect(await recordedApp(configFor(scenario), "another token")).toEqual(EXPECTED);
    scenario.assertConsumed();
    scenario.assertNoUnexpectedCalls();
  });

  test.each([
    ["UTF-16", Buffer.from(`\uFEFF${TEXT}`, "utf16le")],
    ["UTF-16, read as text", Buffer.from(`\uFEFF${TEXT}`, "utf16le").toString()],
    ["Latin-1", Buffer.from(TEXT, "latin1")],
  ])("saved as %s is refused, with the cause", (_, json) => {
    expect(() => MockScenario.fromJSON(json)).toThrow("saved as UTF-8");
  });
});

// Written in the same way from changingApp and then poolApp, and likewise never to be written again.
test("a version 2 file replays whole", async () => {
  const file = readFileSync(new URL("../support/recording-v2.json", import.meta.url));
  const scenario = MockScenario.fromJSON(file);
  await changingApp(configFor(scenario));
  await poolApp(configFor(scenario), { workers: 2, jobs: ["ccc", "a", "bb"] });
  scenario.assertConsumed();
  scenario.assertNoUnexpectedCalls();
});

test("a recorded reply answers only the call that has its argument", async () => {
  const state = ["A", "B"].map((name) => ({ call: "getEnv", argument: name, value: name }));
  const shell = await open(MockScenario.fromJSON({ version: 2, sessions: [{ state }] }));
  expect([await shell.getEnv("B"), await shell.getEnv("B"), await shell.getEnv("A")]).toEqual([
    "B",
    undefined,
    "A",
  ]);
});

const withCommand = (command) => ({
  version: 1,
  sessions: [{ commands: [{ script: "" }, command] }],
});
const withData = (emit) => withCommand({ script: "", steps: [{ emit }] });

test.each([
  ["", "must be JSON"],
  ['{\r\n"version": 1,\r\n}', "at line 3"],
  [
    '{\n  "version": 1,\n  "sessions": NaN,\n  "more": "text"\n}',
    "Unexpected token 'N' near line 3",
  ],
  ["// a comment\n{}", "Unexpected token '/' near line 1"],
  [undefined, "recording must be an object"],
  ["[]", "recording must be an object"],
  [{ sessions: [] }, "recording.version must be 1 or 2"],
  [
    { version: 3, novelty: true },
    "recording.version must be 1 or 2, the versions that this @shell-next/mock reads, not 3",
  ],
  [{ version: 1 }, "recording.sessions must be an array"],
  [{ version: 1, sessions: [], extra: 1 }, "Unknown option recording.extra"],
  [{ version: 1, sessions: [{ state: [{}] }] }, "recording.sessions[0].state[0].call must be"],
  [
    { version: 2, sessions: [], placeholders: { a: 1 } },
    "recording.placeholders.a must be a string",
  ],
  [{ version: 2, sessions: [{ pool: 0 }] }, "recording.sessions[0].pool must be a whole number"],
  [withCommand({ script: "", hints: [] }), "commands[1].hints must be an object"],
  [withCommand({ script: "", late: [{ emit: "" }] }), "commands[1].late[0].read must be"],
  [withCommand({}), 'recording.sessions[0].commands[1] must have either "process" or "script"'],
  [withCommand({ script: "", process: ["a"] }), "commands[1] must have either"],
  [withCommand({ process: [] }), "commands[1].process[0] must be a string"],
  [withCommand({ process: ["a\0"] }), "commands[1].process[0] contains a NUL"],
  [withCommand({ script: "", code: "0" }), "commands[1].code must be a whole number"],
  [withData(7), "commands[1].steps[0].emit must be a string or { base64 }"],
  [withData({}), "steps[0].emit.base64 must be a string"],
  [withData({ base64: "AA!A" }), "steps[0].emit.base64 must be valid base64"],
])("malformed %j is refused, with the place", (json, message) => {
  expect(() => MockScenario.fromJSON(json)).toThrow(ConfigurationError);
  expect(() => MockScenario.fromJSON(json)).toThrow(message);
});

test("a file written by hand may leave out all that is empty", async () => {
  const sessions = [
    { commands: [{ process: ["tool"], stdout: "ok" }], state: [{ call: "ping", error: {} }] },
  ];
  const shell = await open(MockScenario.fromJSON({ version: 1, sessions }));
  expect((await shell.run(TOOL)).text()).toBe("ok");
  expect(await rejection(shell.ping())).toBeInstanceOf(SessionBrokenError);
});
