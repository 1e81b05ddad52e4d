import { PassThrough, Writable } from "node:stream";
import { afterEach, expect, test, vi } from "vitest";
import { settle } from "../support/manual-clock.js";
import { job, openPuppet, resultOf } from "../support/puppet.js";

afterEach(() => vi.restoreAllMocks());

const output = ["out", ["err", "stderr"]];

test("true mirrors to the host's streams", async () => {
  const writes = [process.stdout, process.stderr].map((stream) =>
    vi.spyOn(stream, "write").mockReturnValue(true),
  );
  await resultOf(output, { tee: true });
  expect(writes.map((write) => String(write.mock.calls[0][0]))).toEqual(["out", "err"]);
});

test("mirrors to one writable or to one for each stream, and ends neither", async () => {
  const [both, errors] = [new PassThrough(), new PassThrough()];
  await resultOf(output, { tee: both });
  expect((await resultOf(output, { tee: { stderr: errors } })).text()).toBe("out");
  const written = (stream) => String(stream.read(stream.readableLength));
  expect([written(both), written(errors), both.writableEnded]).toEqual(["outerr", "err", false]);
});

test("a slow writable holds the command back, and a stuck one is dropped", async () => {
  const rig = await openPuppet();
  const tee = new PassThrough();
  const running = rig.shell.run(job, { tee, capture: { overloadTimeout: 100 } });
  rig.last.emit(Buffer.alloc(2 ** 21));
  expect(rig.last.log).toEqual(["execute", "pause"]);
  tee.read();
  await settle();
  rig.last.emit(Buffer.alloc(2 ** 21));
  await rig.clock.advance(100);
  rig.last.emit("more");
  rig.last.exit(0);
  const result = await running;
  expect(rig.last.log).toEqual(["execute", "pause", "resume", "pause", "resume", "release"]);
  expect([result.success, tee.writableLength, result.secondaryErrors[0].message]).toEqual([
    true,
    2 ** 21,
    expect.stringContaining("still behind"),
  ]);
});

test.each([
  ["fails", () => new Writable({ write: (_, __, done) => setImmediate(done, new Error("EPIPE")) })],
  [
    "throws",
    () => ({
      write() {
        throw new Error("EPIPE");
      },
    }),
  ],
])("a writable that %s ends neither the host nor the command", async (_, make) => {
  const rig = await openPuppet();
  const running = rig.shell.run(job, { tee: make() });
  rig.last.emit("a");
  rig.last.emit("b");
  await settle();
  await settle();
  rig.last.exit(0);
  const result = await running;
  expect([result.text(), result.secondaryErrors.map((error) => error.message)]).toEqual([
    "ab",
    ["tee stopped: EPIPE"],
  ]);
});
