import fc from "fast-check";
import { expect, test } from "vitest";
import { pieces } from "../support/pieces.js";
import { job, openPuppet } from "../support/puppet.js";

async function start(options) {
  const rig = await openPuppet();
  rig.handle = rig.shell.submit(job, options);
  return rig;
}

test("gives what is new on both streams, in the order that it came", async () => {
  const { handle, last } = await start();
  expect(handle.read()).toEqual({ text: "", omitted: 0 });
  for (const piece of [["a"], ["b"], ["E", "stderr"], ["c"]]) last.emit(...piece);
  expect(handle.read()).toEqual({ text: "abEc", omitted: 0 });
  for (const piece of [["F", "stderr"], ["d"]]) last.emit(...piece);
  await handle.stop();
  const texts = [{ stream: "stdout" }, {}, {}].map((options) => handle.read(options).text);
  expect(texts).toEqual(["d", "F", ""]);
});

test("loses nothing when the streams take many turns", async () => {
  const { handle, last } = await start();
  for (let count = 0; count < 10_000; count++) last.emit("x", count % 2 ? "stdout" : "stderr");
  expect(handle.read().text).toBe("x".repeat(10_000));
});

test("counts what the tail no longer has, and the rest of a character that it cuts", async () => {
  const { handle, last } = await start({ capture: { tailBytes: 4 } });
  last.emit("abc€de");
  expect(handle.read()).toEqual({ text: "de", omitted: 6 });
  last.emit("12345");
  expect(handle.read()).toEqual({ text: "2345", omitted: 1 });
});

test.each([
  [[0x1f, 0x8b, 0, 0x41], { text: "[4 bytes of binary output on stdout]\n", omitted: 4 }],
  [[0x41, 0xff, 0xfe, 0x42], { text: "[4 bytes of binary output on stdout]\n", omitted: 4 }],
  [Buffer.from("un café noir", "latin1"), { text: "un caf\uFFFD noir", omitted: 0 }],
])("says of %j whether it is binary", async (bytes, expected) => {
  const { handle, last } = await start();
  last.emit(bytes);
  expect(handle.read()).toEqual(expected);
  last.emit("text");
  expect(handle.read()).toEqual({ text: "text", omitted: 0 });
});

test("splits no character and no escape sequence, wherever the reads fall", async () => {
  const rig = await openPuppet();
  const bytes = Buffer.from("\x1b]0;a title\x1b\\\x1b[1;31m€😀\x1b(B\x1b[m\r\nend");
  const property = fc.asyncProperty(pieces(bytes), async (split) => {
    const handle = rig.shell.submit(job);
    const texts = split.map((piece) => {
      rig.last.emit(piece);
      return handle.read({ plain: true }).text;
    });
    await handle.stop();
    expect(texts.join("")).toBe("€😀\nend");
  });
  await fc.assert(property, { seed: 8, numRuns: 200 });
});

test("gives half a character once the stream has ended", async () => {
  const { handle, last } = await start();
  last.emit([0x61, 0xe2]);
  expect(handle.read().text).toBe("a");
  await handle.stop();
  expect([handle.read().text, handle.read().text]).toEqual(["\uFFFD", ""]);
});
