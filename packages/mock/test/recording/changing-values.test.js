import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bash } from "@shell-next/bash";
import { useShellSession } from "@shell-next/core";
import { MockScenario, recordScenario } from "@shell-next/mock";
import { afterEach, expect, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { changingApp } from "../support/changing-app.js";
import { scriptedBackend } from "../support/scripted-backend.js";
import { configFor, open, program, TOOL } from "../support/sessions.js";

const ECHO = scriptedBackend(({ emit, request }) => emit(request.command.args.join(" ")));
const record = (app, config, options) =>
  recordScenario({ backend: ECHO, ...config }, (given) => useShellSession(given, app), options);
const echo = (shell, ...words) =>
  shell.run(program("echo", ...words)).then((result) => result.text());
const replay = (json) => open(MockScenario.fromJSON(json));

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

test("a real run with new ids, times and folders replays with others", needs("bash"), async () => {
  const json = await recordScenario({ backend: bash() }, changingApp);
  vi.setSystemTime(Date.now() + 1e11);
  const scenario = MockScenario.fromJSON(json);
  await changingApp(configFor(scenario, { backend: bash() }));
  scenario.assertConsumed();
});

test.each([
  ["seconds", () => `${Math.floor(Date.now() / 1000)}`],
  ["a date", () => `backup-${new Date().toISOString().slice(0, 10)}.tar`],
  ["a file name's time", () => new Date().toISOString().replace(/[:.]/g, "-")],
  ["a compact time", () => new Date().toISOString().replace(/\D/g, "").slice(0, 14)],
  ["a week ago", () => new Date(Date.now() - 7 * 86_400_000).toISOString()],
  ["a Date", () => `${new Date()}`],
  ["a folder of small letters", (run) => join(tmpdir(), ["app-qwerty", "app-Zx81Pq"][run], "out")],
  ["a folder with no separator", (run) => join(tmpdir(), ["appk3Jd9a", "app123456"][run])],
  ["nested folders", (run) => join(tmpdir(), `a-Ab12C${run}`, `b.Xy34Z${run}`)],
])("%s may differ", async (_, make) => {
  const json = await record((shell) => echo(shell, make(0)));
  vi.setSystemTime(Date.now() + 1e11);
  vi.stubEnv("TMPDIR", "/var/folders/x/T");
  expect(await echo(await replay(json), make(1))).toBe(make(1));
});

test.each([
  "2001-02-03T04:05:06Z",
  "1234567890",
  "10485760",
  "da39a3ee5e6b4b0d3255bfef95601890afd80709",
  "/var/tmp/output.txt",
  "some-letter",
])("the constant %s is kept", async (value) => {
  const { placeholders, sessions } = JSON.parse(await record((shell) => echo(shell, value)));
  expect([placeholders, sessions[0].commands[0].process]).toEqual([{}, ["echo", value]]);
});

test("an id must stay the same, but a time that was read twice need not", async () => {
  const [id, now] = [randomUUID(), Date.now()];
  const json = await record(async (shell) => [
    await echo(shell, id, `${now}`),
    await echo(shell, id, `${now}`),
  ]);
  const [shell, next] = [await replay(json), randomUUID()];
  await echo(shell, next, "1");
  await expect(echo(shell, id, "1")).rejects.toThrow(`expected "${next}"`);
  expect(await echo(shell, next, "2")).toBe(`${next} 2`);
});

test("an id that the shell made is replayed, however reads split it, and the app must keep to it", async () => {
  const id = randomUUID();
  const backend = scriptedBackend(
    ({ emit }) => void [emit(id.slice(0, 9)), emit(".", "stderr"), emit(id.slice(9))],
  );
  const shell = await replay(
    await record(async (real) => echo(real, await echo(real)), { backend }),
  );
  expect(await echo(shell)).toBe(id);
  await expect(echo(shell, randomUUID())).rejects.toThrow("unexpected command");
  expect(await echo(shell, id)).toBe(id);
});

test("option placeholders adds the app's own kinds, or turns all off", async () => {
  const own = await record(
    (shell) => echo(shell, "pid=12"),
    {},
    { placeholders: [/(?<=pid=)(\d*)|x*/y] },
  );
  expect(await echo(await replay(own), "pid=345")).toBe("pid=345");
  const exact = await record((shell) => echo(shell, randomUUID()), {}, { placeholders: false });
  await expect(echo(await replay(exact), randomUUID())).rejects.toThrow("unexpected command");
  await expect(record(() => {}, {}, { placeholders: ["pid"] })).rejects.toThrow(
    "options.placeholders[0] must be a RegExp",
  );
});

test("text that looks like a placeholder stays text", async () => {
  const app = async (shell) => [
    await echo(shell, randomUUID()).then(() => 1),
    (await shell.run(TOOL)).text(),
  ];
  const backend = scriptedBackend(({ emit }) => emit("{{uuid:1}}"));
  expect(await app(await replay(await record(app, { backend })))).toEqual([1, "{{uuid:1}}"]);
});

test("a value that only the shell wrote is kept as it is", async () => {
  const own = randomUUID();
  const backend = scriptedBackend(({ emit }) => emit(own));
  const json = await record((shell) => echo(shell, randomUUID()), { backend });
  expect(JSON.parse(json).sessions[0].commands[0].steps).toEqual([{ emit: own }]);
});

test("neither a secret nor a variable gets into the file by looking like an id", async () => {
  const [secret, key, id] = [randomUUID(), randomUUID(), randomUUID()];
  const env = { KEY: key, URL: `db://ada:hunter2@host/${id}?key=${key}` };
  const json = await record((shell) => echo(shell, secret, id), { secrets: [secret], env });
  for (const hidden of [secret, key, "hunter2"]) expect(json).not.toContain(hidden);
  expect(JSON.parse(json).sessions[0].state[0].hints).toEqual({ $URL: "***/{{uuid:2}}?***" });
});
