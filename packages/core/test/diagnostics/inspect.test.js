import { inspect } from "node:util";
import { ProcessCommand, SessionScript } from "@shell-next/core";
import { boundedInspect } from "@shell-next/core/internal";
import { expect, test } from "vitest";
import { job, openPuppet, resultOf } from "../support/puppet.js";

test("strings, bytes, collections and nesting are bounded", () => {
  const loop = { name: "x" };
  loop.self = loop;
  const text = boundedInspect("Record", {
    text: "a".repeat(1e6),
    bytes: Buffer.alloc(1e6, "b"),
    list: Array(1000).fill(1),
    loop,
    error: new Error("e"),
    pattern: /p/,
    none: {},
  });
  expect(text.length).toBeLessThan(900);
  for (const part of [
    "aaa…'",
    "<1000000 bytes 'bbb",
    "… 976 more",
    "self: { … 2 more }",
    "[Error: e]",
    "[/p/]",
    "none: {}",
  ])
    expect(text).toContain(part);
});

test("commands show their text", () => {
  expect(inspect(new ProcessCommand("ls", ["-l"]))).toBe(
    "ProcessCommand { executable: 'ls', args: [ '-l' ] }",
  );
  expect(inspect(new SessionScript("a\nb"))).toBe("SessionScript { text: 'a\\nb' }");
});

test("a result shows its output and not its command; a secret is hidden even where the tail cuts it", async () => {
  const config = { secrets: ["topsecret"] };
  const result = await resultOf(["topsecret shown", ["topsecret!", "stderr"]], {
    config,
    code: 1,
    tags: { key: "topsecret" },
    capture: { tailBytes: 9 },
  });
  expect(inspect(result)).toMatch(/outcome: 'exited'.*tail: '\*\*\* shown'.*key: '\*\*\*'/s);
  expect(inspect(result) + result.error.message).not.toMatch(/job'|secret|ret/);
});

test("a command in a message is masked before it is quoted or cut", async () => {
  const secret = `a"b${"c".repeat(300)}`;
  const rig = await openPuppet({ secrets: [secret] });
  const { error } = await rig.shell
    .submit(new ProcessCommand("curl", [`key ${secret}`, ""]))
    .stop();
  expect(error.message).toBe('Command `curl "key ***" ""` was stopped');
});

test("secondary errors and their causes are masked", async () => {
  const release = () => Promise.reject(new Error("at topsecret", { cause: new Error("clean") }));
  const result = await resultOf([], { config: { secrets: ["topsecret"], command: { release } } });
  expect(result.secondaryErrors.map((error) => [error.message, error.cause.message])).toEqual([
    ["at ***", "clean"],
  ]);
});

test("sessions and handles show identifiers, state and counts", async () => {
  const rig = await openPuppet({ runtime: { sessionId: "s" } });
  const handle = rig.shell.submit(job);
  rig.last.emit("abc");
  expect(inspect(handle)).toBe("CommandHandle { commandId: 's-1', state: 'running', received: 3 }");
  expect(inspect(rig.shell)).toMatch(/^ShellSession \{.*sessionId: 's'.*state: 'busy'.*queued: 0/s);
});

test("a short secret is masked in the user's text, and not in our own words and names", async () => {
  const result = await resultOf(["say no"], {
    config: { secrets: ["no", "exit", "te", "ou"] },
    tags: { state: "no", note: 1 },
    tee: { write: JSON.parse },
    capture: { overload: "truncate" },
  });
  const text = inspect(result);
  for (const part of ["outcome: 'exited'", "state: 'none'", "[CaptureError: tee stopped: "])
    expect(text).toContain(part);
  expect(text).toMatch(/tail: 'say \*\*\*'.*tags: \{ sta\*\*\*: '\*\*\*', \*{6}: 1 \}/s);
});
