import { createReadStream } from "node:fs";
import { PassThrough, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { settle } from "../support/manual-clock.js";
import { deferred, job, openPuppet } from "../support/puppet.js";

/** Runs a command on the input, lets `during` happen, and gives what the command was sent. */
async function feed(rig, input, during) {
  const running = rig.shell.run(job, { input });
  await settle();
  await during?.();
  await settle();
  rig.last.exit(0);
  expect((await running).success).toBe(true);
  return rig.last.stdin;
}

test("a Node stream serves command after command, and then its owner", async () => {
  const rig = await openPuppet();
  const input = new PassThrough();
  for (let count = 0; count < 12; count++) {
    expect(await feed(rig, input, () => input.write(`${count}`))).toEqual([`${count}`]);
    expect([input.isPaused(), input.listenerCount("data")]).toEqual([true, 0]);
  }
  expect(input.listenerCount("error")).toBe(1);
  expect(await text(input.end("rest"))).toBe("rest");
});

test("one that has ended gives the next command EOF", async () => {
  const rig = await openPuppet();
  const input = Readable.from(["a", "b"]);
  expect([await feed(rig, input), await feed(rig, input)]).toEqual([["a", "b"], []]);
  expect(rig.last.log).toContain("closeStdin");
});

test("one that ends while a send is under way still gives EOF", async () => {
  const write = deferred();
  const rig = await openPuppet({ command: { write: () => write.promise } });
  const input = new PassThrough().end("all");
  await feed(rig, input, () => write.resolve(3));
  expect(rig.last.log).toContain("closeStdin");
});

test("a piece that comes while the command is ending is left in the stream", async () => {
  const rig = await openPuppet();
  const input = new PassThrough();
  const running = rig.shell.run(job, { input });
  await settle();
  rig.last.status(0);
  await settle();
  input.write("late");
  await rig.clock.advance(1000);
  await running;
  expect([rig.last.stdin, await text(input.end())]).toEqual([[], "late"]);
});

test("one that was flowing flows on, and its other listener sees each piece once", async () => {
  const write = deferred();
  const rig = await openPuppet({ command: { write: () => write.promise, release: write.resolve } });
  const seen = [];
  const input = new PassThrough().on("data", (piece) => seen.push(`${piece}`));
  await feed(rig, input, async () => {
    input.write("first");
    await settle();
    input.resume().write("second");
  });
  input.write("third");
  await settle();
  expect(seen).toEqual(["first", "second", "third"]);
});

test("a web stream is neither cancelled nor left locked", async () => {
  const rig = await openPuppet();
  let controller;
  const input = new ReadableStream({ start: (given) => (controller = given) });
  for (const piece of ["a", "b"])
    expect(await feed(rig, input, () => controller.enqueue(piece))).toEqual([piece]);
  expect(input.locked).toBe(false);
});

test("a generator is returned, and its failure to clean up ends nothing", async () => {
  const rig = await openPuppet({ command: { write: async () => 0 } });
  let returned = false;
  async function* pieces() {
    try {
      yield "a";
    } finally {
      returned = true;
      await Promise.reject(new Error("cleanup"));
    }
  }
  await feed(rig, pieces());
  expect(returned).toBe(true);
});

test("a stream that opened a file is closed, read to its end or not", async () => {
  const rig = await openPuppet({ command: { write: async () => 0 } });
  const input = createReadStream(new URL(import.meta.url), { highWaterMark: 1 });
  await feed(rig, input);
  expect(input.destroyed).toBe(true);
});
