import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { PassThrough } from "node:stream";
import { inspect } from "node:util";
import { expect, vi } from "vitest";
import { ALL_BYTES, LARGE_BYTES } from "../suite/constants.js";
import type { CaseGroup } from "../suite/contract-case.js";
import { collect } from "../suite/trial.js";

/** A character of three bytes, which a program can write in two parts. */
const SPLIT_CHARACTER: Buffer = Buffer.from("日");

/** Output on its way from the program to results and subscribers. */
export const OUTPUT: CaseGroup = {
  name: "output",
  cases: [
    {
      name: "stdout and stderr stay apart",
      when: { separateStdoutStderr: true },
      run: async (trial) => {
        const program = trial.program({ emit: "out" }, { emit: "error", stream: "stderr" });
        const result = await trial.shell.run(program);
        expect([result.stdoutStr(), result.stderrStr()]).toEqual(["out", "error"]);
        expect(result).toMatchObject({ success: true, stderr: { received: 5, complete: true } });
      },
    },
    {
      name: "every byte of large binary output arrives, on both streams",
      when: { separateStdoutStderr: true, rawProcessBytes: true },
      run: async (trial) => {
        const half = { emit: ALL_BYTES, times: LARGE_BYTES / ALL_BYTES.length / 2 };
        const other = { ...half, stream: "stderr" } as const;
        const capture = { tailBytes: LARGE_BYTES };
        const result = await trial.shell.run(trial.program(half, other, half, other), { capture });
        for (const stream of [result.stdout, result.stderr]) {
          expect(stream).toMatchObject({ received: LARGE_BYTES, complete: true });
          expect(stream.tail.equals(Buffer.alloc(LARGE_BYTES, ALL_BYTES))).toBe(true);
        }
      },
    },
    {
      name: "every subscriber gets every event, in order, and leaving one stops nothing",
      run: async (trial) => {
        const program = trial.program({ emit: "one" }, { sleep: 30 }, { emit: "two" });
        const handle = trial.shell.submit(program);
        const [events, others] = [collect(handle.events()), collect(handle.events())];
        for await (const event of handle.events()) {
          expect(event).toMatchObject({ sequence: 0, offset: 0 });
          break;
        }
        let text = "";
        for (const [sequence, event] of (await events).entries()) {
          const place = { commandId: handle.commandId, sequence, offset: text.length };
          expect(event).toMatchObject({ ...place, stream: "stdout", logicalStream: undefined });
          text += event.data;
        }
        expect(text).toBe("onetwo");
        expect(await others).toEqual(await events);
        expect((await handle.wait()).outcome).toBe("exited");
      },
    },
    {
      name: "a subscriber that never reads holds nothing back",
      run: async (trial) => {
        const handle = trial.shell.submit(trial.program({ emit: "x", times: LARGE_BYTES }));
        handle.events();
        expect(await handle.wait()).toMatchObject({
          success: true,
          stdout: { received: LARGE_BYTES },
        });
      },
    },
    {
      name: "lines, live or from the result, keep a split character whole",
      when: { rawProcessBytes: true },
      run: async (trial) => {
        const handle = trial.shell.submit(
          trial.program(
            { emit: '["a",\r\n"' },
            { emit: SPLIT_CHARACTER.subarray(0, 1) },
            { sleep: 30 },
            { emit: SPLIT_CHARACTER.subarray(1) },
            { emit: '"]\n' },
          ),
        );
        const lines = ['["a",', '"日"]'];
        expect(await collect(handle.lines())).toEqual(lines);
        const result = await handle.wait();
        expect([result.lines(), result.json()]).toEqual([lines, ["a", "日"]]);
      },
    },
    {
      name: "mergeStderr keeps the true order",
      when: { mergedStderr: true },
      run: async (trial) => {
        const steps = [..."ace"].flatMap((emit) => [
          { emit },
          { emit: "-", stream: "stderr" as const },
        ]);
        const result = await trial.shell.run(trial.program(...steps), { mergeStderr: true });
        expect([result.text(), result.stderr.received]).toEqual(["a-c-e-", 0]);
      },
    },
    {
      name: "tee mirrors output to a slow writable, and loses none",
      run: async (trial) => {
        const tee = new PassThrough({ highWaterMark: 1 });
        const mirrored = collect<Buffer>(tee);
        const result = await trial.shell.run(trial.program({ emit: "x", times: LARGE_BYTES }), {
          tee,
        });
        tee.end();
        expect(result).toMatchObject({ success: true, stdout: { received: LARGE_BYTES } });
        expect(Buffer.concat(await mirrored).length).toBe(LARGE_BYTES);
      },
    },
    {
      name: "secrets reach the result's bytes, but no message, inspection or diagnostics",
      run: async (trial) => {
        const shell = await trial.open({ secrets: ["hunter2"] });
        const steps = [
          { emit: "hunter2" },
          { emit: " hunter2", stream: "stderr" },
          { exit: 1 },
        ] as const;
        const listener = vi.fn();
        subscribe("shell-next:command", listener);
        const result = await shell
          .run(trial.harness.program(steps, ["hunter2"]))
          .finally(() => unsubscribe("shell-next:command", listener));
        expect(result.stdoutStr()).toContain("hunter2");
        expect(listener).toHaveBeenCalled();
        const shown = inspect([result, result.error, shell.config, listener.mock.calls], {
          depth: 8,
        });
        expect(shown).not.toContain("hunter2");
      },
    },
  ],
};
