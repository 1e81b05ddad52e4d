import { CaptureError } from "@shell-next/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { settle } from "../support/manual-clock.js";
import { pieces } from "../support/pieces.js";
import { collect, job, openPuppet } from "../support/puppet.js";

async function start(options) {
  const rig = await openPuppet();
  rig.handle = rig.shell.submit(job, options);
  return rig;
}

test("every subscriber gets each event, with its place and label", async () => {
  const { handle, last, clock } = await start();
  last.emit("ab");
  const readers = [handle.events(), handle.events()].map(collect);
  await clock.advance(3);
  last.emit("w", "stderr", "warning");
  last.emit("c");
  last.exit(0);
  const [first, second] = await Promise.all(readers);
  const base = { commandId: handle.commandId, persistence: "memory", logicalStream: undefined };
  expect(first).toEqual([
    { ...base, sequence: 0, stream: "stdout", offset: 0, data: Buffer.from("ab"), timestamp: 0 },
    {
      ...base,
      sequence: 1,
      stream: "stderr",
      offset: 0,
      data: Buffer.from("w"),
      timestamp: 3,
      logicalStream: "warning",
    },
    { ...base, sequence: 2, stream: "stdout", offset: 2, data: Buffer.from("c"), timestamp: 3 },
  ]);
  expect(second).toEqual(first);
});

test("leaving ends only the subscription, and a new one goes on from the next event", async () => {
  const { handle, last } = await start({ capture: { discard: true } });
  const events = handle.events();
  const pending = events.next();
  await events.return();
  expect(await pending).toEqual({ done: true, value: undefined });
  last.emit("unseen");
  const later = collect(handle.events());
  const fromNow = collect(handle.events({ from: "now" }));
  last.emit("seen");
  last.exit(0);
  expect((await later).map(({ data }) => `${data}`)).toEqual(["unseen", "seen"]);
  expect(await fromNow).toMatchObject([{ offset: 6, sequence: 1, persistence: "discarded" }]);
  expect(await collect(handle.events())).toEqual([]);
});

test("a new loop goes on from the next line, however the bytes and the loops are split", async () => {
  const rig = await openPuppet();
  const text = fc.string({ unit: fc.constantFrom("a", "€", "\n", "\n", "\r\n"), maxLength: 30 });
  const splits = text.chain((each) => pieces(Buffer.from(each)));
  const property = fc.asyncProperty(splits, fc.integer({ min: 1, max: 3 }), async (split, size) => {
    const handle = rig.shell.submit(job);
    const seen = [];
    const reading = (async () => {
      for (let before = -1; before < seen.length; ) {
        before = seen.length;
        for await (const line of handle.lines()) if (seen.push(line) % size === 0) break;
      }
    })();
    for (const piece of split) await rig.last.emit(piece);
    rig.last.exit(0);
    await reading;
    expect(seen).toEqual((await handle.wait()).lines());
  });
  await fc.assert(property, { seed: 4, numRuns: 300 });
});

test("between two loops a job's lines are kept up to the allowance, and then the loss is an error", async () => {
  const rig = await openPuppet();
  const handle = await rig.shell.background(job, { capture: { subscriberBytes: 1_000_000 } });
  const first = async (options) => {
    for await (const line of handle.lines(options)) return line;
  };
  rig.last.emit("ready\nnext\n");
  expect(await first()).toBe("ready");
  const flood = () => rig.last.emit(`${"x".repeat(600_000)}\n`);
  flood();
  expect(await first()).toBe("next");
  for (let count = 0; count < 3; count++) flood();
  await expect(first()).rejects.toThrow('pass { from: "now" }');
  const skipping = first({ from: "now" });
  rig.last.emit("one\ntwo\n");
  expect([await skipping, await first()]).toEqual(["one", "two"]);
});

test("a subscriber past its allowance gets an error, and holds nothing back", async () => {
  const { handle, last } = await start();
  const [stalled, keen] = [handle.events(), collect(handle.events())];
  for (let count = 0; count < 18; count++) {
    last.emit(Buffer.alloc(2 ** 20));
    await settle();
  }
  last.exit(0);
  await expect(stalled.next()).rejects.toThrow("raise capture.subscriberBytes");
  expect([(await keen).length, (await handle.wait()).success, last.log]).toEqual([
    18,
    true,
    ["execute", "release"],
  ]);
});

test("a late first subscriber gets all of a running command's output", async () => {
  const { handle, last } = await start();
  for (const piece of ["x".repeat(300_000), "\nhalf", " a"]) last.emit(piece);
  const lines = collect(handle.lines());
  last.emit(" line\n");
  last.exit(0);
  expect((await lines).map((line) => line.length)).toEqual([300_000, 11]);
});

test("one that is too late for a job is told so, unless it asks to skip to the next whole line", async () => {
  const rig = await openPuppet();
  const handle = await rig.shell.background(job);
  for (const piece of ["x".repeat(300_000), "\nhalf"]) rig.last.emit(piece);
  rig.last.emit("kept\n", "stderr");
  for (const late of [handle.lines(), handle.events()])
    await expect(late.next()).rejects.toThrow(CaptureError);
  const readers = [handle.lines({ from: "now" }), handle.lines({ stream: "stderr" })].map(collect);
  for (const piece of [" a", " line\nwhole\n"]) rig.last.emit(piece);
  rig.last.exit(0);
  expect(await Promise.all(readers)).toEqual([["whole"], ["kept"]]);
});

test("a finished command keeps little for a first subscriber", async () => {
  const { handle, last } = await start();
  last.emit("x".repeat(300_000));
  await handle.stop();
  await expect(collect(handle.events())).rejects.toThrow(CaptureError);
});

test.each([
  [{}, ["\r10%\r\x1b[1m100%\x1b[m", "", "a\r\x1b[K", "end\r"]],
  [{ plain: true }, ["100%", "", "", "end"]],
  [{ plain: true, progress: true }, ["10%", "100%", "", "a", "end"]],
])("lines(%j) of a progress bar, however it is split", async (options, expected) => {
  const rig = await openPuppet();
  const bytes = Buffer.from("\r10%\r\x1b[1m100%\x1b[m\r\n\r\na\r\x1b[K\nend\r");
  const property = fc.asyncProperty(pieces(bytes), async (split) => {
    const lines = collect(rig.shell.submit(job).lines(options));
    for (const piece of split) rig.last.emit(piece);
    rig.last.exit(0);
    expect(await lines).toEqual(expected);
    await settle();
  });
  await fc.assert(property, { seed: 6, numRuns: 50 });
});

test("a progress update comes without waiting for the line's end", async () => {
  const { handle, last } = await start();
  last.emit("10%\r");
  expect((await handle.lines({ progress: true }).next()).value).toBe("10%");
});

test("lines reads stdout, or the chosen streams each on its own", async () => {
  const { handle, last } = await start();
  last.emit("o");
  const readers = [
    handle.lines(),
    handle.lines({ stream: "stderr" }),
    handle.lines({ stream: "either" }),
  ].map(collect);
  last.emit("err\nlast", "stderr");
  last.emit("ut\n");
  last.exit(0);
  expect(await Promise.all(readers)).toEqual([["out"], ["err", "last"], ["err", "out", "last"]]);
});

test("a line with no end is bounded", async () => {
  const { handle, last } = await start({ capture: { subscriberBytes: 100 } });
  const lines = collect(handle.lines());
  last.emit("x".repeat(101));
  await expect(lines).rejects.toThrow("A line is over 100 bytes");
});

test("live lines are the result's lines, however the bytes are split", async () => {
  const rig = await openPuppet();
  const text = fc.string({ unit: fc.constantFrom("a", "€", "😀", "\n", "\r\n"), maxLength: 30 });
  const property = fc.asyncProperty(
    text.chain((each) => pieces(Buffer.from(each))),
    async (split) => {
      const handle = rig.shell.submit(job);
      const lines = collect(handle.lines());
      for (const piece of split) rig.last.emit(piece);
      rig.last.exit(0);
      expect(await lines).toEqual((await handle.wait()).lines());
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 300 });
});
