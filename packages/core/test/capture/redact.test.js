import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { ConfigurationError } from "@shell-next/core";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { pieces } from "../support/pieces.js";
import { collect, job, openPuppet } from "../support/puppet.js";

const config = { secrets: ["hunter2"], capture: { redact: true } };

test("masks memory, events, lines, tee and readable alike, however the output is split", async () => {
  const rig = await openPuppet(config);
  const property = fc.asyncProperty(pieces(Buffer.from("a hunter2 hunt")), async (split) => {
    const tee = new PassThrough();
    const handle = rig.shell.submit(job, { tee });
    const reading = [collect(handle.events()), collect(handle.lines()), text(handle.readable())];
    for (const piece of split) rig.last.emit(piece);
    rig.last.exit(0);
    const [events, [line], streamed] = await Promise.all(reading);
    const { stdout } = await handle.wait();
    const others = [events.map(({ data }) => data).join(""), await text(tee.end())];
    expect([stdout.text(), line, streamed, handle.read().text, ...others]).toEqual(
      Array(6).fill("a *** hunt"),
    );
    expect(stdout).toMatchObject({ received: 10, complete: true });
  });
  await fc.assert(property, { seed: 9, numRuns: 50 });
});

test("masks a capture file", async () => {
  const directory = mkdtempSync(join(tmpdir(), "redact-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const rig = await openPuppet(config);
  const running = rig.shell.run(job, { capture: { directory } });
  await vi.waitFor(() => expect(rig.last.log).toContain("execute"));
  for (const piece of ["hun", "ter2 h"]) rig.last.emit(piece);
  rig.last.exit(0);
  const { stdout } = await running;
  expect([readFileSync(stdout.path, "utf8"), stdout.complete]).toEqual(["*** h", true]);
});

test("a prompt is matched at once though its end is held back, and a match shows no secret", async () => {
  const rig = await openPuppet(config);
  const handle = rig.shell.submit(job);
  rig.last.emit("hunter2: use hunter2? y/n/h");
  expect(await handle.expect(/use (\w+)(!)?\? y\/n\/h/)).toMatchObject({
    before: "***: ",
    match: "use ***? y/n/h",
    groups: ["***", undefined],
  });
});

test("an added secret is hidden from then on, in running commands and in earlier results' errors", async () => {
  const rig = await openPuppet();
  const earlier = rig.shell.run(job);
  rig.last.emit("minted t0ken", "stderr");
  rig.last.exit(1);
  const result = await earlier;
  const handle = rig.shell.submit(job, { capture: { redact: true } });
  rig.last.emit("t0ken ");
  rig.shell.addSecret("t0ken");
  rig.shell.addSecret("t0ken");
  rig.last.emit("t0ken");
  expect((await handle.stop()).text()).toBe("t0ken ***");
  expect(result.error.message).toContain("minted ***");
  expect(rig.config.secrets).toBeUndefined();
});

test("an added secret must be text", async () => {
  const { shell } = await openPuppet();
  expect(() => shell.addSecret(undefined)).toThrow(ConfigurationError);
});

test("masks late output, and a part of a secret at its edge", async () => {
  const rig = await openPuppet(config);
  await rig.shell.submit(job).stop();
  rig.last.observer.lateOutput("stdout", Buffer.from("a hunter2 hunt"));
  expect(rig.shell.lateOutput()).toMatchObject([{ text: "a *** ***", omitted: 0 }]);
});
