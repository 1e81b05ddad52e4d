import { PassThrough, Writable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { CaptureError } from "@shell-next/core";
import { afterEach, describe, expect, test, vi } from "vitest";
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

test("a slow writable holds the command back, and a stuck one is dropped if that is the policy", async () => {
  const rig = await openPuppet();
  const tee = new PassThrough();
  const capture = { overloadTimeout: 100, overload: "truncate" };
  const running = rig.shell.run(job, { tee, capture });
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

const failing = [
  [
    "fails",
    () => new Writable({ write: (_, __, done) => setImmediate(done, new Error("ENOSPC")) }),
  ],
  ["fails at once", () => new Writable({ write: (_, __, done) => done(new Error("ENOSPC")) })],
  [
    "throws",
    () => ({
      write() {
        throw new Error("ENOSPC");
      },
    }),
  ],
];

test.each(failing)(
  "a writable that %s fails the command, even on its last write",
  async (_, make) => {
    const result = await resultOf(["a"], { tee: make() });
    expect([result.outcome, result.text()]).toEqual(["output_failure", "a"]);
    expect(result.error).toBeInstanceOf(CaptureError);
    expect(result.error.message).toContain("tee stopped: ENOSPC");
  },
);

test.each(failing)("under truncate, one that %s ends neither host nor command", async (_, make) => {
  const result = await resultOf(["a", "b"], { tee: make(), capture: { overload: "truncate" } });
  expect([result.success, result.text(), ...result.secondaryErrors.map(String)]).toEqual([
    true,
    "ab",
    "CaptureError: tee stopped: ENOSPC",
  ]);
});

test("a writable that was destroyed fails the command", async () => {
  const result = await resultOf(["a"], { tee: new PassThrough().destroy() });
  expect(result.error.message).toContain("the writable is closed");
});

describe("a writable that takes its time", () => {
  async function start(...output) {
    const rig = await openPuppet();
    rig.writes = [];
    const tee = new Writable({ write: (_, __, done) => rig.writes.push(done) });
    rig.handle = rig.shell.submit(job, { tee, capture: { overloadTimeout: 20_000 } });
    for (const piece of output) rig.last.emit(piece);
    return rig;
  }

  test("stops the command when it stalls", async () => {
    const { handle, clock, last } = await start(Buffer.alloc(2 ** 21), "more");
    await clock.advance(20_000);
    expect([(await handle.wait()).outcome, last.log]).toEqual([
      "output_failure",
      expect.arrayContaining(["softStop"]),
    ]);
  });

  test("is waited for after the exit, for as long as it makes progress", async () => {
    const { handle, clock, last, writes } = await start("a", "b", "c");
    last.exit(0);
    for (let count = 0; count < 3; count++) {
      await clock.advance(15_000);
      expect(handle.snapshot().state).toBe("finalizing");
      writes.shift()();
    }
    expect([(await handle.wait()).success, clock.timers.size]).toEqual([true, 0]);
  });

  test("fails the command when it stalls on the last bytes", async () => {
    const { handle, clock, last } = await start("a");
    last.exit(0);
    await clock.advance(20_000);
    expect((await handle.wait()).error.message).toContain("still behind after 20000 ms");
  });

  test("is not waited for once the command has been stopped", async () => {
    const { handle, clock } = await start("a");
    expect([(await handle.stop()).secondaryErrors, clock.timers.size]).toEqual([[], 0]);
  });

  test("does not end the host when a write fails after the result", async () => {
    const { handle, writes } = await start("a");
    await handle.stop();
    writes[0](new Error("ENOSPC"));
    await settle();
    expect((await handle.wait()).secondaryErrors).toEqual([]);
  });

  test("holds a stop that comes after the exit up only until the finalize deadline", async () => {
    const { handle, clock, last } = await start("a");
    last.exit(0);
    await settle();
    const stopping = handle.stop();
    await clock.advance(5000);
    expect((await stopping).error.message).toContain("still behind after 5000 ms");
  });
});

test("a PassThrough that is read only after the result is not waited for", async () => {
  const tee = new PassThrough();
  const { success } = await resultOf([Buffer.alloc(100_000), "end"], { tee });
  expect([success, (await buffer(tee.end())).length]).toEqual([true, 100_003]);
});

describe("secrets", () => {
  const config = { secrets: ["hunter2"] };
  const output = ["is hun", "ter2? ", "hunt"];
  const shown = async (options) => {
    const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
    const result = await resultOf(output, { config, ...options });
    return [write.mock.calls.map(([data]) => `${data}`), result.text()];
  };

  test.each([true, process.stdout])(
    "are masked on the host's console, and only there",
    async (tee) => {
      expect(await shown({ tee })).toEqual([["is ", "***? ", "hunt"], "is hunter2? hunt"]);
    },
  );

  test("are shown there when redact is false", async () => {
    expect((await shown({ tee: true, capture: { redact: false } }))[0]).toEqual(output);
  });

  test("reach any other writable exactly", async () => {
    const tee = new PassThrough();
    await resultOf(output, { config, tee });
    expect(`${await buffer(tee.end())}`).toBe("is hunter2? hunt");
  });
});

test.each(["running", "queued"])(
  "a writable that fails while its command is %s, before any write, fails only the command",
  async (state) => {
    const rig = await openPuppet({ concurrency: "queue" });
    const ahead = state === "queued" && rig.shell.run(job);
    const tee = new PassThrough();
    const running = rig.shell.run(job, { tee: { stdout: tee, stderr: undefined } });
    tee.destroy(new Error("ENOENT"));
    await settle();
    if (ahead) rig.last.exit(0);
    await ahead;
    rig.last.emit("a");
    expect((await running).error.message).toContain("tee stopped: ENOENT");
  },
);

test("commands that share a writable share one listener, and leave none", async () => {
  const rig = await openPuppet({ concurrency: "queue" });
  const tee = new PassThrough();
  const [running, queued] = [rig.shell.submit(job, { tee }), rig.shell.submit(job, { tee })];
  await queued.stop();
  expect(tee.listenerCount("error")).toBe(1);
  await running.stop();
  expect(tee.listenerCount("error")).toBe(0);
});

test("a web stream is refused with the way to convert it", async () => {
  const { shell } = await openPuppet();
  await expect(shell.run(job, { tee: new WritableStream() })).rejects.toThrow("Writable.fromWeb");
});
