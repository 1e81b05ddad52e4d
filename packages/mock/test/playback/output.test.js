import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Writable } from "node:stream";
import { CaptureError, MockExpectationError } from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { backendWith } from "../support/backends.js";
import { MANUAL, mockTool, runTool, TOOL } from "../support/sessions.js";

async function eventsOf(behavior, config) {
  const events = [];
  for await (const event of (await mockTool(behavior, {}, config)).shell.submit(TOOL).events())
    events.push(event);
  return events;
}

test("steps come first, then stdout and stderr, then the status", async () => {
  const status = { lastSuccess: false, nativeExitCode: null, terminatingError: null };
  const behavior = {
    steps: [{ emit: "1" }],
    stdout: () => "2",
    stderr: Uint8Array.of(51),
    code: 0,
    status,
    success: false,
  };
  const result = await runTool(behavior, { mergeStderr: true });
  expect(result.text()).toBe("123");
  expect(result).toMatchObject({ success: false, status: { code: 0, ...status } });
});

test("output larger than a subscriber may lag still reaches it whole", async () => {
  const events = await eventsOf({ stdout: Buffer.alloc(20 * 1024 * 1024) });
  expect(events.reduce((bytes, event) => bytes + event.data.length, 0)).toBe(20 * 1024 * 1024);
});

test("only a backend with logical streams labels events", async () => {
  const behavior = { steps: [{ emit: "careful", stream: "stderr", logicalStream: "warning" }] };
  expect(await eventsOf(behavior)).toMatchObject([{ stream: "stderr", logicalStream: "warning" }]);
  const backend = backendWith({ logicalOutputStreams: false });
  expect(await eventsOf(behavior, { backend })).toMatchObject([{ logicalStream: undefined }]);
});

test("a function that makes no data fails the test", async () => {
  await expect(runTool({ stdout: () => 1 })).rejects.toBeInstanceOf(MockExpectationError);
});

test("truncated output is not complete", async () => {
  const result = await runTool({ steps: [{ emit: "part" }, { fault: "truncated" }] });
  expect(result).toMatchObject({
    stdout: { end: "truncated", complete: false },
    stderr: { complete: true },
  });
  expect(() => result.text()).toThrow(CaptureError);
});

test("a read that fails stops the command, and none of its later steps", async () => {
  const result = await runTool({
    steps: [{ fault: "failed", stream: "stderr" }, { emit: "later" }],
  });
  expect(result).toMatchObject({
    outcome: "output_failure",
    stderr: { end: "failed" },
    stdout: { received: 0 },
  });
  expect(result.error).toBeInstanceOf(CaptureError);
});

test("a stream that is held waits out the drain deadline", async () => {
  const result = await runTool({ steps: [{ fault: "held" }] });
  expect(result).toMatchObject({
    success: true,
    stdout: { end: "drain_timeout" },
    timing: { duration: 250 },
  });
});

test("a tee that never drains holds the command back, until it is overloaded", async () => {
  const tee = new Writable({ write() {} });
  const result = await runTool({ stdout: Buffer.alloc(8 * 1024 * 1024) }, { tee });
  expect(result).toMatchObject({ outcome: "output_failure", timing: { duration: 30_000 } });
  expect(result.stdout.received).toBeLessThan(2 * 1024 * 1024);
  expect(result.error).toBeInstanceOf(CaptureError);
});

test("a command that is held back can be stopped", async () => {
  const tee = new Writable({ write() {} });
  const result = await runTool({ stdout: Buffer.alloc(8 * 1024 * 1024) }, { tee, timeout: 1000 });
  expect(result).toMatchObject({ outcome: "timeout", cleanup: { forced: false } });
  expect(result.stdout.received).toBeLessThan(8 * 1024 * 1024);
});

test("capture stays in memory by default", async () => {
  const directory = join(tmpdir(), `never-made-${crypto.randomUUID()}`);
  const result = await runTool({ stdout: "kept" }, { capture: { directory } });
  expect([result.text(), result.stdout.path, existsSync(directory)]).toEqual(["kept", null, false]);
});

describe("a terminal", () => {
  const converse = async (behavior, talk) =>
    (await mockTool(behavior)).shell.command(TOOL, { ...MANUAL, terminal: true }, talk);

  test("echoes all but secrets, writes CRLF, and takes Ctrl-D for EOF", async () => {
    const steps = [{ receive: "ada\nhunter2\n" }, { receiveEof: true }, { emit: "bye\n" }];
    const result = await converse({ steps }, async (handle) => {
      await handle.sendline("ada");
      await handle.sendline("hunter2", { secret: true });
      await handle.send("\x04");
      await handle.expect("bye");
    });
    expect(result.terminal.text()).toBe("ada\r\nbye\r\n");
  });

  test("plays onStop for Ctrl-C", async () => {
    const behavior = { steps: [{ hang: true }], onStop: { steps: [{ emit: "^C" }], code: 1 } };
    const result = await converse(behavior, (handle) => handle.send("\x03"));
    expect([result.outcome, result.status.code, result.text()]).toEqual(["exited", 1, "^C"]);
  });

  test("does none of that when raw", async () => {
    const behavior = { rawTerminal: true, steps: [{ receive: "\x03" }], stdout: "a\n" };
    expect((await converse(behavior, (handle) => handle.send("\x03"))).terminal.text()).toBe("a\n");
  });
});
