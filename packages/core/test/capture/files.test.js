import {
  promises as files,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CaptureError } from "@shell-next/core";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { collect, deferred, job, openPuppet, resultOf } from "../support/puppet.js";

const MIB = 1024 * 1024;
let directory;

beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), "capture-"));
});

afterEach(() => {
  vi.restoreAllMocks();
  rmSync(directory, { recursive: true });
});

/** Replaces methods of each capture file. `make` is given the real ones. */
function patchFiles(make) {
  const { open } = files;
  vi.spyOn(files, "open").mockImplementation(async (...given) => {
    const file = await open(...given);
    return Object.assign(
      file,
      make({ writev: file.writev.bind(file), sync: file.sync.bind(file) }),
    );
  });
}

async function start(capture = {}, options = {}) {
  const rig = await openPuppet();
  rig.handle = rig.shell.submit(job, { capture: { directory, ...capture }, ...options });
  await vi.waitFor(() => expect(rig.last.log).toContain("execute"));
  return rig;
}

const diskFull = () => Promise.reject(new Error("ENOSPC"));

test("a file holds the whole stream, whatever the tail does", async () => {
  const rig = await start({ directory: join(directory, "new", "folder"), tailBytes: 2 });
  for (const piece of ["abc", "def"]) rig.last.emit(piece);
  expect(rig.handle.snapshot().stdout.committed).toBe(0);
  rig.last.exit(0);
  const result = await rig.handle.wait();
  expect(result.stdout).toMatchObject({ received: 6, committed: 6, complete: true, sealed: true });
  expect([
    readFileSync(result.stdout.path, "utf8"),
    readFileSync(result.stderr.path, "utf8"),
  ]).toEqual(["abcdef", ""]);
  expect(statSync(result.stdout.path).mode & 0o600).toBe(0o600);
  expect(() => result.text()).toThrow(`or read ${result.stdout.path}`);
  expect((await collect(rig.handle.events()))[0].persistence).toBe("pending");
});

test("a runtime can keep capture in memory", async () => {
  const result = await resultOf(["a"], {
    config: { runtime: { captureFiles: false }, capture: { directory } },
  });
  expect([result.stdout.path, result.stdout.complete, await files.readdir(directory)]).toEqual([
    null,
    true,
    [],
  ]);
});

test("a folder that cannot be made keeps the command from running", async () => {
  const rig = await openPuppet();
  writeFileSync(join(directory, "file"), "");
  const result = await rig.shell.run(job, {
    capture: { directory: join(directory, "file", "under") },
  });
  expect(result).toMatchObject({
    outcome: "output_failure",
    stdout: { path: null, sealed: false },
    sessionReusable: true,
  });
  expect(result.error).toBeInstanceOf(CaptureError);
  expect(rig.last.log).toEqual(["release"]);
});

test("a full disk stops the command, and the file stays a true prefix", async () => {
  patchFiles((real) => ({
    writev: ([first]) => real.writev([first.subarray(0, 2)]),
    writeFile: diskFull,
  }));
  const rig = await start();
  rig.last.emit("abcd");
  const result = await rig.handle.wait();
  expect(result).toMatchObject({
    outcome: "output_failure",
    stdout: { received: 4, committed: 2, complete: false, sealed: false },
  });
  expect([readFileSync(result.stdout.path, "utf8"), result.error.message]).toEqual([
    "ab",
    expect.stringContaining("ENOSPC"),
  ]);
});

test("a short write is finished", async () => {
  patchFiles((real) => ({ writev: ([first]) => real.writev([first.subarray(0, 1)]) }));
  const rig = await start();
  rig.last.emit("abcd");
  rig.last.exit(0);
  expect(readFileSync((await rig.handle.wait()).stdout.path, "utf8")).toBe("abcd");
});

test.each([
  [0, "output_failure", 1],
  [3, "exited", 2],
])(
  "a failed fsync after code %i gives %s, and commits nothing",
  async (code, outcome, secondary) => {
    patchFiles(() => ({ sync: diskFull }));
    const rig = await start();
    rig.last.emit("abc");
    rig.last.exit(code);
    const result = await rig.handle.wait();
    expect(result).toMatchObject({
      outcome,
      status: { code },
      stdout: { committed: 0, complete: false },
    });
    expect(result.secondaryErrors).toHaveLength(secondary);
  },
);

test("a slow disk pauses the command until it catches up, and that is not silence", async () => {
  const slow = deferred();
  patchFiles((real) => ({ writev: (batch) => slow.promise.then(() => real.writev(batch)) }));
  const rig = await start({}, { idleTimeout: 10 });
  rig.last.emit(Buffer.alloc(2 * MIB));
  await rig.clock.advance(100);
  slow.resolve();
  await vi.waitFor(() => expect(rig.last.log).toEqual(["execute", "pause", "resume"]));
  rig.last.exit(0);
  expect(await rig.handle.wait()).toMatchObject({
    success: true,
    stdout: { committed: 2 * MIB, complete: true },
  });
});

test.each([
  ["stop", "output_failure"],
  ["truncate", "exited"],
])("lasting overload under %s gives %s, and is never complete", async (overload, outcome) => {
  const slow = deferred();
  patchFiles((real) => ({ writev: (batch) => slow.promise.then(() => real.writev(batch)) }));
  const rig = await start({ overload, overloadTimeout: 100 });
  rig.last.emit(Buffer.alloc(2 * MIB));
  await rig.clock.advance(1);
  rig.last.emit("queued");
  await rig.clock.advance(99);
  rig.last.emit("dropped");
  slow.resolve();
  rig.last.exit(0);
  const result = await rig.handle.wait();
  expect(result).toMatchObject({ outcome, stdout: { committed: 2 * MIB, complete: false } });
  expect((result.error ?? result.secondaryErrors[0]).message).toContain(
    "still behind after 100 ms",
  );
});

test("finalize bounds the sealing", async () => {
  const slow = deferred();
  patchFiles(() => ({ sync: () => slow.promise }));
  const rig = await start({}, { mergeStderr: true });
  rig.last.exit(0);
  await rig.clock.advance(5000);
  expect(await rig.handle.wait()).toMatchObject({
    outcome: "output_failure",
    stdout: { sealed: false, complete: false },
  });
  slow.reject(new Error("too late to matter"));
});

test("no more than two file operations are in flight, across sessions", async () => {
  let [flying, most] = [0, 0];
  patchFiles((real) => ({
    writev: (batch) => {
      most = Math.max(most, ++flying);
      return real.writev(batch).finally(() => flying--);
    },
  }));
  const rigs = await Promise.all([start(), start(), start(), start()]);
  for (const rig of rigs) {
    rig.last.emit("a");
    rig.last.emit("b", "stderr");
    rig.last.exit(0);
  }
  for (const rig of rigs) expect((await rig.handle.wait()).stderr.complete).toBe(true);
  expect(most).toBe(2);
});

test.each([
  ["stop", "output_failure"],
  ["truncate", "exited"],
])("under %s, a file at its cap holds exactly the first bytes", async (overload, outcome) => {
  const { handle, last } = await start({ maxFileBytes: 5, overload });
  last.emit("12345", "stderr");
  for (const piece of ["abc", "defgh"]) last.emit(piece);
  last.exit(0);
  const result = await handle.wait();
  expect(result).toMatchObject({
    outcome,
    stdout: { received: 8, committed: 5, complete: false },
    stderr: { complete: true },
  });
  expect(readFileSync(result.stdout.path, "utf8")).toBe("abcde");
  expect((result.error ?? result.secondaryErrors[0]).message).toContain("capture.maxFileBytes");
});
