import {
  AbortError,
  CommandFailedError,
  ConfigurationError,
  WaitTimeoutError,
} from "@shell-next/core";
import { expect, test } from "vitest";
import { collect, job, openPuppet, rejection } from "../../support/puppet.js";

test("waitTimeout and a signal end only that wait", async () => {
  const rig = await openPuppet();
  const handle = rig.shell.submit(job, { check: true });
  const controller = new AbortController();
  const waits = [
    handle.wait({ waitTimeout: 5 }),
    handle.wait({ signal: controller.signal }),
    handle.wait({ signal: AbortSignal.abort() }),
    handle.wait(),
  ].map(rejection);
  controller.abort("why");
  await rig.clock.advance(5);
  expect(rig.last.log).toEqual(["execute"]);
  rig.last.exit(1);
  const errors = await Promise.all(waits);
  expect(errors.map((error) => error.constructor)).toEqual([
    WaitTimeoutError,
    AbortError,
    AbortError,
    CommandFailedError,
  ]);
  expect(errors[1].cause).toBe("why");
  expect(await rejection(handle.wait())).toBe(errors[3]);
  expect((await handle.stop()).status.code).toBe(1);
});

test("a handle is not thenable, and a finished one cannot touch the next command", async () => {
  const rig = await openPuppet();
  const stale = rig.shell.submit(job, { stdin: "manual", terminal: true });
  rig.last.exit(0);
  await stale.wait();
  rig.shell.submit(job, { stdin: "manual" });
  await stale.closeStdin();
  await stale.stop();
  stale.resize({ columns: 1, rows: 1 });
  expect("then" in stale).toBe(false);
  expect(rig.commands.map((command) => command.log)).toEqual([["execute", "release"], ["execute"]]);
});

test("a snapshot holds the output so far, and does not change afterwards", async () => {
  const rig = await openPuppet();
  const handle = rig.shell.submit(job, { capture: { tailBytes: 3, headBytes: 5 } });
  rig.last.emit("abc");
  const snapshot = handle.snapshot();
  rig.last.emit("def");
  expect(snapshot).toMatchObject({
    state: "running",
    input: { mode: "closed" },
    stdout: { end: null, complete: false, sealed: false },
  });
  expect([
    snapshot.stdout.text(),
    String(snapshot.stdout.head),
    handle.snapshot().stdout.text(),
  ]).toEqual(["abc", "abc", "abcdef"]);
});

test("a terminal has one stream, a default size, and can be resized", async () => {
  const rig = await openPuppet();
  const handle = rig.shell.submit(job, { terminal: { rows: 50 }, mergeStderr: true });
  expect(rig.last.request).toMatchObject({
    streams: ["terminal"],
    terminal: { columns: 80, rows: 50 },
    mergeStderr: false,
  });
  handle.resize({ columns: 100, rows: 40 });
  rig.last.emit("a\r\nb\r\n");
  rig.last.exit(1);
  const result = await handle.wait();
  expect(rig.last.log).toContainEqual({ columns: 100, rows: 40 });
  expect([result.lines(), await collect(handle.lines()), result.stdout.received]).toEqual([
    ["a", "b"],
    ["a", "b"],
    0,
  ]);
  expect(result.error.message).toMatch(/\n {2}a\n {2}b$/);
  expect(() => rig.shell.submit(job).resize({ columns: 1, rows: 1 })).toThrow(ConfigurationError);
});

test("the runtime sees each operation in order", async () => {
  const rig = await openPuppet();
  const handle = rig.shell.submit(job, { stdin: "manual" });
  rig.last.emit("?");
  await handle.expect("?");
  await handle.sendline("x", { secret: true });
  await handle.closeStdin();
  await handle.stop();
  await handle.wait();
  expect(rig.calls.map((call) => call.type)).toEqual([
    "open",
    "submit",
    "expect",
    "send",
    "closeStdin",
    "stop",
    "wait",
  ]);
  expect(rig.calls[3]).toEqual({
    type: "send",
    commandId: handle.commandId,
    data: Buffer.from("x\n"),
    secret: true,
  });
});
