import { readFile } from "node:fs/promises";
import { PassThrough, Writable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createGzip, gunzipSync } from "node:zlib";
import { CommandFailedError } from "@shell-next/core";
import { expect } from "vitest";
import { LARGE_BYTES, WITH_INPUT } from "../suite/constants.js";
import type { CaseGroup } from "../suite/contract-case.js";
import { withHostFolder } from "../suite/host-folder.js";
import { settle } from "../suite/trial.js";

/** Sixteen bytes, repeated to make output that is several times what may wait for a destination. */
const PATTERN: string = "0123456789abcdef";

/** The step that writes five mebibytes of it. */
const FLOOD = { emit: PATTERN, times: (5 * LARGE_BYTES) / PATTERN.length } as const;

/**
 * Asserts that bytes are all that `FLOOD` writes.
 *
 * @param bytes - The bytes.
 */
function expectFlood(bytes: Buffer): void {
  expect(bytes.equals(Buffer.alloc(5 * LARGE_BYTES, PATTERN)), `${bytes.length} bytes`).toBe(true);
}

/** Output on its way to Node's streams, and input on its way from them. */
export const STREAMS: CaseGroup = {
  name: "streams",
  cases: [
    {
      name: "readable carries every byte through a slow consumer",
      run: async (trial) => {
        const handle = trial.shell.submit(trial.program(FLOOD), { timeout: 600_000 });
        expectFlood(gunzipSync(await buffer(handle.readable().pipe(createGzip()))));
        expect((await handle.wait()).success).toBe(true);
      },
    },
    {
      name: "readable fails when the command does",
      run: async (trial) => {
        const handle = trial.shell.submit(trial.program({ emit: "half" }, { exit: 3 }));
        expect(await settle(() => buffer(handle.readable()))).toBeInstanceOf(CommandFailedError);
      },
    },
    {
      name: "destroying a readable stops a command that it holds back",
      run: async (trial) => {
        const handle = trial.shell.submit(trial.program(FLOOD, { hang: true }));
        for await (const _ of handle.readable()) break;
        expect((await handle.wait()).outcome).toBe("stopped");
        await trial.expectNoSurvivors();
      },
    },
    {
      name: "one session's output is another's input",
      when: WITH_INPUT,
      run: async (trial) => {
        const other = await trial.open();
        const input = other.submit(trial.program({ emit: PATTERN, times: 64 })).readable();
        const reader = trial.program({ read: PATTERN.repeat(64) }, { readEof: true });
        expect((await trial.shell.run(reader, { input })).success).toBe(true);
      },
    },
    {
      name: "a stream of the caller's is the input of one command after another",
      when: WITH_INPUT,
      run: async (trial) => {
        const input = new PassThrough();
        for (const line of ["one\n", "two\n"]) {
          input.write(line);
          const result = await trial.shell.run(trial.program({ read: line }), { input });
          expect([result.success, input.destroyed]).toEqual([true, false]);
        }
      },
    },
    {
      name: "tee carries every byte through a slow writable",
      run: async (trial) => {
        const tee = createGzip();
        const compressed = buffer(tee);
        await trial.shell.run(trial.program(FLOOD), { tee, check: true });
        tee.end();
        expectFlood(gunzipSync(await compressed));
      },
    },
    {
      name: "a tee that fails is a failure",
      run: async (trial) => {
        const tee = new Writable({ write: (...[, , done]) => done(new Error("the disk is full")) });
        const result = await trial.shell.run(trial.program({ emit: "lost" }), { tee });
        expect(result.outcome).toBe("output_failure");
      },
    },
    {
      name: "a capture file stops at its cap",
      run: (trial) =>
        withHostFolder(async (directory) => {
          const capture = { directory, maxFileBytes: 4, overload: "truncate" } as const;
          const { stdout } = await trial.shell.run(trial.program({ emit: PATTERN }), { capture });
          expect(stdout).toMatchObject({ received: 16, committed: 4, complete: false });
          expect(await readFile(stdout.path as string, "utf8")).toBe("0123");
        }),
    },
  ],
};
