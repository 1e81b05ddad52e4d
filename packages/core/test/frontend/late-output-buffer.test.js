import { inspect } from "node:util";
import { expect, test } from "vitest";
import { job, openPuppet } from "../support/puppet.js";

/** Runs a command to its end, and gives what writes its late output from a buffer that is reused. */
async function ended(rig, options) {
  const running = rig.shell.run(job, options);
  const { observer } = rig.last;
  rig.last.exit(0);
  const { commandId } = await running;
  const write = (text, stream = "stdout") => {
    const borrowed = Buffer.from(text);
    observer.lateOutput(stream, borrowed);
    borrowed.fill(0x3f);
  };
  return { commandId, write };
}

test("late output comes by command and stream, once, and also after close", async () => {
  const rig = await openPuppet();
  const [first, second] = [await ended(rig), await ended(rig)];
  first.write("a");
  second.write("é", "stderr");
  first.write("b");
  second.write("");
  await rig.shell.close();
  expect(rig.shell.lateOutput()).toMatchObject([
    { commandId: first.commandId, stream: "stdout", text: "ab", omitted: 0 },
    { commandId: second.commandId, stream: "stderr", data: Buffer.from("é"), omitted: 0 },
  ]);
  expect(rig.shell.lateOutput()).toEqual([]);
});

test("each command keeps what its capture allows, and counts the rest", async () => {
  const rig = await openPuppet();
  for (const capture of [{ tailBytes: 3 }, { discard: true }])
    (await ended(rig, { capture })).write("abcde");
  expect(rig.shell.lateOutput()).toMatchObject([
    { text: "cde", omitted: 2 },
    { text: "", omitted: 5 },
  ]);
});

test("past 128 streams the oldest are only counted", async () => {
  const rig = await openPuppet();
  for (let count = 0; count < 200; count++) (await ended(rig)).write("12345");
  const [evicted, ...kept] = rig.shell.lateOutput();
  expect(evicted).toMatchObject({ commandId: null, text: "", omitted: 72 * 5 });
  expect([kept.length, kept[0].commandId]).toEqual([128, expect.stringMatching(/-73$/)]);
});

test("inspect output hides secrets, even one that was cut", async () => {
  const rig = await openPuppet({ secrets: ["hunter2222"] });
  (await ended(rig, { capture: { tailBytes: 20 } })).write("hunter2222 and hunter2222");
  expect(inspect(rig.shell.lateOutput())).toContain("text: '*** and ***'");
});

test.each([false, true])(
  "a character split between calls is whole, with redact %s",
  async (redact) => {
    const rig = await openPuppet({ secrets: ["hunter2222"], capture: { redact } });
    const { write } = await ended(rig);
    const entries = [...Buffer.from("aé✓😀b")].flatMap((byte) => {
      write([byte]);
      return rig.shell.lateOutput();
    });
    expect(entries.map(({ text }) => text).join("")).toBe("aé✓😀b");
    expect(Buffer.concat(entries.map(({ data }) => data)).toString()).toBe("aé✓😀b");
  },
);

test("the start of a character is forgotten after a gap, or after many other streams", async () => {
  const rig = await openPuppet({ capture: { tailBytes: 2 } });
  const { write } = await ended(rig);
  const textAfter = (bytes, writer = write) => {
    writer(bytes);
    return rig.shell.lateOutput()[0].text;
  };
  expect([textAfter([0xc3]), textAfter("abc"), textAfter([0xc3])]).toEqual(["", "bc", ""]);
  for (let count = 0; count < 256; count++) textAfter("x", (await ended(rig)).write);
  expect(textAfter("a")).toBe("a");
});
