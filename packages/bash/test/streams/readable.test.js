import { createWriteStream } from "node:fs";
import { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { script } from "@shell-next/bash";
import { argv } from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { openSession } from "../support/sessions.js";

const MEBIBYTE = 2 ** 20;

describe("streams on Bash", needs("bash", "linux"), () => {
  test("a command runs no further ahead of a slow consumer than a small buffer", async () => {
    const { shell } = await openSession();
    const handle = shell.submit(argv`head -c ${256 * MEBIBYTE} /dev/zero`);
    let [consumed, lead] = [0, 0];
    for await (const chunk of handle.readable()) {
      consumed += chunk.length;
      lead = Math.max(lead, handle.snapshot().stdout.received - consumed);
      await setImmediate();
    }
    expect(consumed).toBe(256 * MEBIBYTE);
    expect(lead).toBeLessThan(3 * MEBIBYTE);
  });

  test("one session's output reaches another whole", async () => {
    const [from, to] = [await openSession(), await openSession()];
    const input = from.shell.submit(argv`seq 1000000`).readable();
    expect(await to.text("cksum", { input })).toBe(await to.text("seq 1000000 | cksum"));
  });

  test("a command that is held back still runs its cleanup when the consumer fails", async () => {
    const { shell } = await openSession();
    const handle = shell.submit(
      script`sh -c 'trap "echo last words; echo cleaned >&2; exit" INT TERM; yes'`,
    );
    const failing = new Writable({
      write: (_, __, done) => setTimeout(done, 100, new Error("no room")),
    });
    await expect(pipeline(handle.readable(), failing)).rejects.toThrow("no room");
    const result = await handle.wait();
    expect(result).toMatchObject({ outcome: "stopped", sessionReusable: true });
    expect(result.stderr.text()).toContain("cleaned");
  });

  test.each([1, 20 * MEBIBYTE])("%i bytes teed to a full disk are a failure", async (size) => {
    const { shell } = await openSession();
    const tee = createWriteStream("/dev/full");
    const { outcome, error } = await shell.run(argv`head -c ${size} /dev/zero`, { tee });
    expect([outcome, error.cause.code]).toEqual(["output_failure", "ENOSPC"]);
  });
});
