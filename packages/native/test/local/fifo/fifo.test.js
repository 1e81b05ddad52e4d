import { closeSync, openSync, readdirSync, readSync, rmSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { needs } from "../../../../../scripts/test/tools.js";
import { READ_END, WRITE_END } from "../../../src/local/fifo/descriptor.js";
import { collect, connect, eventually, readToEnd, rigFor } from "../../support/platform-rig.js";
import { posixPlatform } from "../../support/posix-platform.js";

const thread = vi.hoisted(() => ({ isMain: true }));
vi.mock("node:worker_threads", () => ({
  get isMainThread() {
    return thread.isMain;
  },
}));
vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, openSync: vi.fn(fs.openSync), readSync: vi.fn(fs.readSync) };
});
vi.mock("node:fs/promises", async (original) => {
  const fs = await original();
  return { ...fs, open: vi.fn(fs.open) };
});

const { openEnclosure } = rigFor(posixPlatform);
const countDescriptors = () => readdirSync("/dev/fd").length;
const exhausted = Object.assign(new Error("too many open files"), { code: "EMFILE" });
const realOpen = vi.mocked(openSync).getMockImplementation();

/** Makes the next opening of a writing end fail, as it does when descriptors run out. */
function exhaustOnce() {
  vi.mocked(openSync).mockImplementation((path, flags, ...rest) => {
    if (flags !== WRITE_END) return realOpen(path, flags, ...rest);
    vi.mocked(openSync).mockImplementation(realOpen);
    throw exhausted;
  });
}

/** Plays one quick command that writes `words`, and resolves to its FIFO's path. */
async function quickCommand(enclosure, words) {
  const { channel, end, text } = await collect(enclosure);
  writeFileSync(channel.path, words);
  channel.finish();
  await channel.release();
  expect([text(), end.mock.calls]).toEqual([words, [[undefined]]]);
  return channel.path;
}

describe("the FIFO pool", needs("posix"), () => {
  test("lends a FIFO again once nobody holds it", async () => {
    const { enclosure } = await openEnclosure();
    expect(await quickCommand(enclosure, "one")).toBe(await quickCommand(enclosure, "two"));
    const first = await enclosure.openInput();
    first.release();
    first.release();
    expect((await enclosure.openInput()).path).toBe(first.path);
    expect((await enclosure.openInput()).path).not.toBe(first.path);
  });

  test("keeps few descriptors and files after many FIFOs were lent at once", async () => {
    const { enclosure } = await openEnclosure();
    const before = countDescriptors();
    const outputs = await Promise.all(Array.from({ length: 30 }, () => collect(enclosure)));
    expect(new Set(outputs.map(({ channel }) => channel.path)).size).toBe(30);
    for (const { channel } of outputs) channel.finish();
    await eventually(() => {
      expect(countDescriptors() - before).toBeLessThanOrEqual(6);
      expect(readdirSync(enclosure.folder).length).toBeLessThanOrEqual(12);
    });
  });

  test.each([
    ["deleted", () => {}],
    ["replaced by a plain file", (path) => writeFileSync(path, "")],
  ])("does not lend a FIFO that was %s", async (_, replace) => {
    const { enclosure } = await openEnclosure();
    const deleted = await quickCommand(enclosure, "one");
    rmSync(deleted);
    replace(deleted);
    expect(await quickCommand(enclosure, "two")).not.toBe(deleted);
  });

  test("leaves no descriptor open when an input cannot be opened", async () => {
    const { enclosure } = await openEnclosure();
    await quickCommand(enclosure, "");
    const before = countDescriptors();
    exhaustOnce();
    await expect(enclosure.openInput()).rejects.toBe(exhausted);
    expect(countDescriptors()).toBe(before);
  });

  test("in a worker thread, opens descriptors that the thread will not close again", async (context) => {
    context.onTestFinished(() => Object.assign(thread, { isMain: true }));
    thread.isMain = false;
    const { enclosure } = await openEnclosure();
    const path = await quickCommand(enclosure, "words");
    expect(open).toHaveBeenCalledWith(path, READ_END);
    expect(openSync).not.toHaveBeenCalledWith(path, READ_END);
  });

  test("closes a FIFO that finishes opening after the enclosure has gone", async (context) => {
    context.onTestFinished(() => Object.assign(thread, { isMain: true }));
    thread.isMain = false;
    const { enclosure, close } = await openEnclosure();
    const realAsyncOpen = vi.mocked(open).getMockImplementation();
    let before;
    vi.mocked(open).mockImplementationOnce(async (...args) => {
      const file = await realAsyncOpen(...args);
      await close();
      before = countDescriptors();
      return file;
    });
    await expect(collect(enclosure)).rejects.toThrow("pipes are closed");
    expect(countDescriptors()).toBeLessThan(before);
  });
});

describe("a FIFO's reader", needs("posix"), () => {
  test("polls while it cannot hold the FIFO open, and loses nothing", async () => {
    const { channel, end, text } = await collect((await openEnclosure()).enclosure);
    writeFileSync(channel.path, "early");
    for (const paused of [true, false]) {
      exhaustOnce();
      channel.setPaused(paused);
      expect(text()).toBe(paused ? "" : "early");
    }
    writeFileSync(channel.path, " late");
    await eventually(() => expect(text()).toBe("early late"));
    expect(end).not.toHaveBeenCalled();
  });

  test("flushes while paused, and passes on what comes after its release", async () => {
    const { enclosure } = await openEnclosure();
    const seen = [];
    const note = (kind) => (data) => seen.push(`${kind} ${Buffer.from(data)}`);
    const channel = await enclosure.openOutput({
      data: note("data"),
      late: note("late"),
      end() {},
    });
    channel.setPaused(true);
    const writer = await connect(channel, "w");
    await writer.write("a");
    channel.flush();
    expect(seen).toEqual(["data a"]);
    channel.release();
    await writer.write("b");
    channel.flush();
    await eventually(() => expect(seen).toEqual(["data a", "late b"]));
  });

  test("reads on to the end when its FIFO is deleted under the writer", async () => {
    const { channel, end, text } = await collect((await openEnclosure()).enclosure);
    const writer = openSync(channel.path, "w");
    rmSync(channel.path);
    channel.setPaused(false);
    writeFileSync(writer, "still heard");
    closeSync(writer);
    await eventually(() => expect(end.mock.calls).toEqual([[undefined]]));
    expect(text()).toBe("still heard");
  });

  test("stops draining a writer that never lets the pipe run empty", async () => {
    const { channel, end, text } = await collect((await openEnclosure()).enclosure);
    await connect(channel, "w");
    await vi.mocked(readSync).withImplementation(
      () => 1,
      () => channel.finish(),
    );
    expect(text().length).toBeGreaterThan(0);
    expect(end).not.toHaveBeenCalled();
  });
});

describe("a FIFO's writer", needs("posix"), () => {
  test.each([
    ["still holds bytes", () => vi.mocked(readSync).mockReturnValueOnce(1)],
    [
      "cannot be checked",
      () =>
        vi
          .mocked(openSync)
          .mockImplementationOnce(realOpen)
          .mockImplementationOnce(() => {
            throw exhausted;
          }),
    ],
  ])("does not lend a FIFO again that %s", async (_, prepare) => {
    const { enclosure } = await openEnclosure();
    const first = await enclosure.openInput();
    prepare();
    first.release();
    expect((await enclosure.openInput()).path).not.toBe(first.path);
  });

  test("lets in a reader that comes long after the end", async () => {
    const input = await (await openEnclosure()).enclosure.openInput();
    await input.write(Buffer.from("kept"));
    input.close();
    input.close();
    await sleep(100);
    expect(String(await readToEnd(input))).toBe("kept");
  });

  test("counts what was taken, and throws nothing, when the system fails a write", async () => {
    const input = await (await openEnclosure()).enclosure.openInput();
    vi.spyOn(Socket.prototype, "_write").mockImplementationOnce((_data, _encoding, done) =>
      setImmediate(done, new Error("EIO")),
    );
    const taken = await input.write(Buffer.alloc(4_000_000));
    const reader = openSync(input.path, READ_END);
    expect(readSync(reader, Buffer.alloc(4_000_000))).toBe(taken);
    closeSync(reader);
  });

  test("carries megabytes to a fast reader", async () => {
    const input = await (await openEnclosure()).enclosure.openInput();
    const data = Buffer.alloc(5_000_000, "0123456");
    const read = readToEnd(input);
    expect(await input.write(data)).toBe(data.length);
    input.close();
    expect((await read).equals(data)).toBe(true);
  });
});

describe("a wire of FIFOs", needs("posix"), () => {
  test("keeps requests in order behind one that does not fit, and ends after them", async () => {
    const wire = await (await openEnclosure()).enclosure.machine.openWire();
    const requests = ["first;", "é".repeat(300_000), "third;", "x".repeat(100_000)];
    for (const request of requests) wire.send(request);
    wire.end();
    expect(String(await readToEnd({ path: wire.requestPath })) === requests.join("")).toBe(true);
  });

  test("drops replies until someone listens", async () => {
    const wire = await (await openEnclosure()).enclosure.machine.openWire();
    const shell = await connect({ path: wire.replyPath }, "w");
    // More than a pipe holds, so some of it has been read by the time this settles.
    await shell.writeFile(".".repeat(2_000_000));
    let heard = "";
    wire.listen((data) => {
      heard += Buffer.from(data);
    });
    await shell.write("reply");
    await eventually(() => expect(heard).toMatch(/reply$/));
    expect(heard.length).toBeLessThan(2_000_000);
  });
});
