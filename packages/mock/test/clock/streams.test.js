import { createHash, randomBytes } from "node:crypto";
import { Readable, Writable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { createGunzip, createGzip, gunzipSync, gzipSync } from "node:zlib";
import { MockScenario } from "@shell-next/mock";
import { describe, expect, test } from "vitest";
import { mockTool, open, program, runTool, TOOL } from "../support/sessions.js";

const DATA = randomBytes(5_000_000);
const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");
const LIMITS = { timeout: 1000, idleTimeout: 1000 };

/** A writable that takes real time over each chunk, as a network does. */
function slowWritable(chunks) {
  return new Writable({
    write(chunk, _, done) {
      chunks.push(chunk);
      setTimeout(done, 1);
    },
  });
}

describe("virtual time does not run past", () => {
  test("a tee into gzip", async () => {
    const tee = createGzip();
    const zipped = buffer(tee);
    const result = await runTool({ stdout: DATA }, { tee, ...LIMITS });
    tee.end();
    expect(result).toMatchObject({ success: true, secondaryErrors: [], timing: { duration: 0 } });
    expect(digest(gunzipSync(await zipped))).toBe(digest(DATA));
  });

  test("a tee that waits on timers, beside a job that takes virtual time", async () => {
    const chunks = [];
    const ticker = { command: program("ticker"), steps: Array(20).fill({ advance: 10_000 }) };
    const shell = await open(new MockScenario([ticker, { command: TOOL, stdout: DATA }]));
    await shell.background(ticker.command);
    const result = await shell.run(TOOL, { tee: slowWritable(chunks) });
    expect([result.success, digest(Buffer.concat(chunks))]).toEqual([true, digest(DATA)]);
  });

  test("the reader of a readable()", async () => {
    const chunks = [];
    const { shell } = await mockTool({ stdout: DATA });
    await pipeline(shell.submit(TOOL, LIMITS).readable(), createGzip(), slowWritable(chunks));
    expect(digest(gunzipSync(Buffer.concat(chunks)))).toBe(digest(DATA));
  });

  test.each([
    ["from gunzip", () => Readable.from([gzipSync(DATA)]).pipe(createGunzip())],
    [
      "that waits on timers",
      async function* () {
        for (const piece of [DATA.subarray(0, 9), DATA.subarray(9)]) yield sleep(50, piece);
      },
    ],
  ])("input %s", async (_, source) => {
    const steps = [{ receive: DATA }, { receiveEof: true }];
    expect((await runTool({ steps }, { input: source(), ...LIMITS })).success).toBe(true);
  });

  test("a password provider", async () => {
    const privilege = { requirement: "elevated", passwordProvider: () => sleep(50, "hunter2") };
    const result = await runTool({ privilege: { password: "hunter2" } }, { privilege, ...LIMITS });
    expect(result.success).toBe(true);
  });
});

test("one session's output feeds another's input, with its pauses", async () => {
  const steps = [{ emit: "a" }, { advance: 60_000 }, { emit: "b" }];
  const scenario = new MockScenario([
    { command: program("dump"), steps },
    { command: program("load"), steps: [{ receive: "ab" }, { receiveEof: true }] },
  ]);
  const [from, to] = [await open(scenario), await open(scenario)];
  const input = from.submit(program("dump")).readable();
  const result = await to.run(program("load"), { input, timeout: 120_000 });
  expect([result.success, result.timing.duration]).toEqual([true, 60_000]);
});
