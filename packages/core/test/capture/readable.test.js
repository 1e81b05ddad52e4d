import { once } from "node:events";
import { createReadStream } from "node:fs";
import { Writable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import {
  CaptureError,
  CommandFailedError,
  ConfigurationError,
  SessionBusyError,
  SessionReentrancyError,
} from "@shell-next/core";
import { expect, test } from "vitest";
import { settle } from "../support/manual-clock.js";
import { job, openPuppet, rejection } from "../support/puppet.js";

const MEBIBYTE = Buffer.alloc(2 ** 20);

async function start(options, config) {
  const rig = await openPuppet(config);
  rig.handle = rig.shell.submit(job, options);
  return rig;
}

test("gives every byte of a stream, those from before it was asked for included", async () => {
  const { handle, last } = await start({ capture: { discard: true } });
  last.emit("early ");
  const reading = [handle.readable(), handle.readable({ stream: "stderr" })].map(text);
  last.emit("late");
  last.emit("error", "stderr");
  last.exit(0);
  expect(await Promise.all(reading)).toEqual(["early late", "error"]);
  await handle.wait();
  expect(await text(handle.readable())).toBe("early late");
  expect(last.log).toEqual(["execute", "release"]);
});

test("a slow consumer holds the command back for as long as it likes, and is no overload or silence", async () => {
  const { handle, last, clock } = await start({ idleTimeout: 1000 });
  const readable = handle.readable();
  for (let count = 0; count < 3; count++) last.emit(MEBIBYTE);
  await clock.advance(600_000);
  expect(last.log).toEqual(["execute", "pause"]);
  const reading = buffer(readable);
  await settle();
  expect(last.log).toEqual(["execute", "pause", "resume"]);
  last.exit(0);
  expect((await reading).length).toBe(3 * 2 ** 20);
});

test("output that is still on its way at the exit is let through, and the result waits for no consumer", async () => {
  const { handle, last } = await start();
  const readable = handle.readable();
  for (let count = 0; count < 2; count++) last.emit(MEBIBYTE);
  last.status(0);
  await settle();
  expect(last.log).toEqual(["execute", "pause", "resume"]);
  last.emit(MEBIBYTE);
  last.endStreams();
  expect((await handle.wait()).success).toBe(true);
  expect((await buffer(readable)).length).toBe(3 * 2 ** 20);
});

test("a command that is being stopped is let write its last words", async () => {
  const { handle, last } = await start({}, { command: { softStop() {} } });
  handle.readable();
  for (let count = 0; count < 2; count++) last.emit(MEBIBYTE);
  void handle.stop();
  expect(last.log).toEqual(["execute", "pause", "resume"]);
});

test("fails with the command's error, after the bytes that came first", async () => {
  const { handle, last } = await start();
  const readable = handle.readable();
  last.emit("a");
  last.emit("b");
  last.exit(2);
  const result = await handle.wait();
  const seen = [];
  const slow = new Writable({
    highWaterMark: 1,
    write: (data, _, done) => setImmediate(done, void seen.push(`${data}`)),
  });
  const error = await rejection(pipeline(readable, slow));
  expect(error).toBeInstanceOf(CommandFailedError);
  expect([error.result, seen]).toEqual([result, ["a", "b"]]);
});

test("fails when the command succeeds and the stream is not whole", async () => {
  const { handle, last, clock } = await start();
  const failure = rejection(text(handle.readable()));
  last.status(0);
  await clock.advance(1000);
  expect(await failure).toBeInstanceOf(CaptureError);
  expect((await failure).message).toBe('stdout is not whole: its end is "drain_timeout"');
});

test("destroying it stops the command", async () => {
  const { handle, last } = await start();
  const readable = handle.readable();
  for (let count = 0; count < 2; count++) last.emit(MEBIBYTE);
  readable.destroy();
  expect((await handle.wait()).error.message).toContain("its readable() was destroyed");
  expect(last.log).toEqual(["execute", "pause", "resume", "softStop", "release"]);
});

test("one that comes too late gives an error and no byte", async () => {
  const { handle, last } = await start({ capture: { subscriberBytes: 100 } });
  for (let count = 0; count < 3; count++) last.emit("x".repeat(101));
  const readable = handle.readable();
  last.emit("more");
  await expect(readable[Symbol.asyncIterator]().next()).rejects.toThrow("no longer kept");
  expect((await handle.wait()).outcome).toBe("stopped");
});

test.each(["either", "terminal"])("refuses stream %j", async (stream) => {
  const { handle } = await start();
  expect(() => handle.readable({ stream })).toThrow(ConfigurationError);
});

test("as another command's input, its failure fails that command, which gets no EOF", async () => {
  const producer = await start();
  const consumer = await start({ input: producer.handle.readable() });
  producer.last.emit("half");
  producer.last.exit(1);
  expect((await consumer.handle.wait()).outcome).toBe("input_failure");
  expect([consumer.last.stdin, consumer.last.log]).toEqual([
    ["half"],
    ["execute", "softStop", "release"],
  ]);
});

test("as the input of a command that ends first, it stops its own", async () => {
  const producer = await start();
  const consumer = await start({ input: producer.handle.readable() });
  consumer.last.exit(0);
  expect((await consumer.handle.wait()).success).toBe(true);
  expect((await producer.handle.wait()).outcome).toBe("stopped");
});

test("after a loop over it is left, one next command waits for the stop", async () => {
  const { shell, handle, last, commands } = await start({}, { command: { softStop() {} } });
  last.emit("first");
  for await (const _ of handle.readable()) break;
  const next = shell.submit(job);
  expect(() => shell.submit(job)).toThrow(SessionBusyError);
  last.exit(130, { containment: { contained: true } });
  await handle.wait();
  handle.readable().destroy();
  expect(() => shell.submit(job)).toThrow(SessionBusyError);
  commands[1].exit(0);
  expect((await next.wait()).success).toBe(true);
});

test("as the input of a command that is refused, it stops its own", async () => {
  const producer = await start();
  const input = producer.handle.readable();
  await expect(start({ input, timeout: -1 })).rejects.toThrow(ConfigurationError);
  expect((await producer.handle.wait()).outcome).toBe("stopped");
});

test("a refused command closes a file stream too, even one that cannot be opened", async () => {
  const { shell } = await start();
  const input = createReadStream("no/such/file");
  expect(() => shell.submit(job, { input })).toThrow(SessionBusyError);
  expect(input.destroyed).toBe(true);
  await new Promise((resolve) => input.on("close", resolve));
});

test.each(["running", "queued"])(
  "is refused as input in the session where its command is %s",
  async (state) => {
    const { shell, handle } = await start({}, { concurrency: "queue" });
    const producer = state === "running" ? handle : shell.submit(job);
    expect(() => shell.submit(job, { input: producer.readable() })).toThrow(SessionReentrancyError);
    expect((await producer.wait()).outcome).toBe("stopped");
  },
);

test("that of a job serves as input in its own session", async () => {
  const rig = await openPuppet();
  const input = (await rig.shell.background(job)).readable();
  const consumer = rig.shell.submit(job, { input });
  rig.commands[0].emit("piped");
  rig.commands[0].exit(0);
  await once(input, "end");
  rig.last.exit(0);
  expect([(await consumer.wait()).success, rig.last.stdin]).toEqual([true, ["piped"]]);
});
