import { mkdirSync, openSync, readdirSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { needs } from "../../../../../scripts/test/tools.js";
import { READ_END } from "../../../src/local/fifo/descriptor.js";
import { FifoEnds } from "../../../src/local/fifo/ends.js";
import { FifoPool } from "../../../src/local/fifo/pool.js";
import { probeFifo } from "../../../src/local/fifo/probe.js";
import { Watcher } from "../../../src/local/watcher.js";
import { rigFor } from "../../support/platform-rig.js";
import { describeInput, describeOutput } from "../../support/platform-suite.js";
import { posixPlatform } from "../../support/posix-platform.js";

const thread = vi.hoisted(() => ({ isMain: true }));
vi.mock("node:worker_threads", () => ({
  get isMainThread() {
    return thread.isMain;
  },
}));
vi.mock("node:fs", { spy: true });
vi.mock("node:fs/promises", { spy: true });
const sockets = vi.hoisted(() => ({ makeNext: undefined }));
vi.mock("node:net", async (original) => {
  const net = await original();
  function Socket(options) {
    const make = sockets.makeNext;
    sockets.makeNext = undefined;
    return make ? make(options) : new net.Socket(options);
  }
  return { ...net, Socket };
});
const { Socket: RealSocket } = await vi.importActual("node:net");

/** A platform whose enclosures lend their pipes from a pool that has only these events. */
const withEvents = (events) => ({
  async open() {
    const enclosure = await posixPlatform.open();
    const folder = join(enclosure.folder, "polled");
    mkdirSync(folder);
    const watcher = new Watcher(folder, "1");
    const make = async (count) =>
      (await watcher.makeFifos(count)).map((name) => join(folder, name));
    const pool = new FifoPool(make, new FifoEnds(events), []);
    return {
      make,
      openOutput: (sink) => pool.openOutput(sink),
      openInput: () => pool.openInput(),
      terminate: () => watcher.dismiss(),
      dispose() {
        pool.close();
        return enclosure.dispose();
      },
    };
  },
});

for (const events of ["data", "none"]) {
  describe(`FIFOs that are polled, with events: ${events}`, needs("posix"), () => {
    describeOutput(rigFor(withEvents(events)));
    describeInput(rigFor(withEvents(events)));
  });
}

test("a polled end reads no further once its listener pauses it", needs("posix"), async () => {
  const { enclosure } = await rigFor(withEvents("all")).openEnclosure();
  const [ends, [path]] = [new FifoEnds("none"), await enclosure.make(1)];
  const listener = { data: vi.fn(() => end.setListening(false)), end: vi.fn() };
  const end = ends.reading(await ends.open(path, READ_END), listener);
  writeFileSync(path, "a");
  end.setListening(true);
  await vi.waitFor(() => expect(listener.data).toHaveBeenCalledOnce());
  end.close();
  expect(listener.end).not.toHaveBeenCalled();
});

test("a polled end closes its descriptor once, and is then deaf", needs("posix"), async () => {
  const { enclosure } = await rigFor(withEvents("all")).openEnclosure();
  const ends = new FifoEnds("none");
  const listener = { data: vi.fn(), end: vi.fn() };
  const end = ends.reading(await ends.open((await enclosure.make(1))[0], READ_END), listener);
  end.close();
  end.close();
  end.setListening(true);
  await new Promise(setImmediate);
  expect([listener.data.mock.calls, listener.end.mock.calls]).toEqual([[], []]);
});

describe("the probe of a FIFO's events", needs("posix"), () => {
  async function probe(prepare) {
    const { enclosure } = await rigFor(withEvents("all")).openEnclosure();
    const [path] = await enclosure.make(1);
    const before = readdirSync("/dev/fd").length;
    prepare();
    const found = await probeFifo(path).catch((error) => error.message);
    expect(readdirSync("/dev/fd").length).toBe(before);
    return found;
  }
  const makeSocket = (make) => () => {
    sockets.makeNext = make;
  };

  test("finds all of them on Linux", needs("linux"), async () => {
    expect(await probe(() => {})).toBe("all");
  });

  test("finds that no end is reported", async () => {
    const deaf = (options) =>
      Object.assign(new RealSocket(options), {
        on() {
          return this;
        },
      });
    expect(await probe(makeSocket(deaf))).toBe("data");
  });

  test("finds a socket that ignores its descriptor", async () => {
    const ending = () => {
      const socket = new RealSocket();
      setImmediate(() => socket.emit("end"));
      return socket;
    };
    expect(await probe(makeSocket(ending))).toBe("none");
  });

  test("finds a socket that refuses its descriptor, in a worker with no handles", async (context) => {
    context.onTestFinished(() => Object.assign(thread, { isMain: true }));
    const found = await probe(() => {
      thread.isMain = false;
      open.mockResolvedValueOnce({ close: async () => {} });
      makeSocket(() => {
        throw new Error("EEXIST");
      })();
    });
    expect(found).toBe("none");
  });

  test("fails, and concludes nothing, when descriptors run out", async () => {
    const { openSync: real } = await vi.importActual("node:fs");
    const exhaust = () =>
      openSync.mockImplementationOnce(real).mockImplementationOnce(() => {
        throw new Error("EMFILE");
      });
    expect(await probe(exhaust)).toBe("EMFILE");
  });
});
