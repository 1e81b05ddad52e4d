import { Readable } from "node:stream";
import { expect } from "vitest";
import { ALL_BYTES, LARGE_BYTES, WITH_INPUT } from "../suite/constants.js";
import type { CaseGroup } from "../suite/contract-case.js";

/** Large pieces of input that nobody reads: more than any transport buffers, a network link included. */
const UNREAD_PIECES: number = 256;

/** Input that is sent without waiting for a prompt. */
export const INPUT: CaseGroup = {
  name: "input",
  cases: [
    {
      name: "stdin is closed by default",
      run: async (trial) => {
        const result = await trial.shell.run(trial.program({ readEof: true }));
        expect(result).toMatchObject({ success: true, input: { mode: "closed", submitted: 0 } });
      },
    },
    {
      name: "manual sends arrive in order, and then EOF",
      when: WITH_INPUT,
      run: async (trial) => {
        const program = trial.program({ read: "one two\né" }, { readEof: true });
        const handle = trial.shell.submit(program, { stdin: "manual" });
        await Promise.all([
          handle.send("one "),
          handle.sendline("two"),
          handle.send("é"),
          handle.closeStdin(),
        ]);
        const input = { state: "submitted", accepted: 10, submitted: 10, closed: true };
        expect(await handle.wait()).toMatchObject({ success: true, input });
      },
    },
    {
      name: "option input takes text",
      when: WITH_INPUT,
      run: async (trial) => {
        const program = trial.program({ read: "text\n" }, { readEof: true });
        expect((await trial.shell.run(program, { input: "text\n" })).success).toBe(true);
      },
    },
    {
      name: "a large binary stream arrives exactly, while output flows",
      when: { ...WITH_INPUT, rawProcessBytes: true },
      run: async (trial) => {
        const data = Buffer.alloc(LARGE_BYTES, ALL_BYTES);
        const output = { emit: "x", times: LARGE_BYTES };
        const program = trial.program(
          output,
          { read: data },
          output,
          { read: data },
          { readEof: true },
        );
        expect(
          await trial.shell.run(program, { input: Readable.from([data, data]) }),
        ).toMatchObject({
          success: true,
          input: { state: "submitted", submitted: LARGE_BYTES * 2 },
          stdout: { received: LARGE_BYTES * 2 },
        });
      },
    },
    {
      name: "input that a program never reads is partly submitted, and reaches no later command",
      when: WITH_INPUT,
      run: async (trial) => {
        const input = Readable.from(
          Array(UNREAD_PIECES).fill(Buffer.alloc(LARGE_BYTES, "unread\n")),
        );
        const result = await trial.shell.run(trial.program({ exit: 3 }), { input });
        expect(result).toMatchObject({
          outcome: "exited",
          status: { code: 3 },
          input: { state: "partial" },
        });
        expect(result.input.submitted).toBeLessThan(LARGE_BYTES * UNREAD_PIECES);
        const next = trial.program({ read: "fresh" }, { readEof: true });
        expect((await trial.shell.run(next, { input: "fresh" })).success).toBe(true);
      },
    },
    {
      name: "a finished handle cannot touch the next command",
      when: WITH_INPUT,
      run: async (trial) => {
        const finished = trial.shell.submit(trial.program(), { stdin: "manual" });
        const result = await finished.wait();
        const next = trial.shell.submit(trial.program({ read: "ab" }), { stdin: "manual" });
        await next.send("a");
        await finished.closeStdin();
        expect(await finished.stop()).toBe(result);
        await next.send("b");
        expect(await next.wait()).toMatchObject({ outcome: "exited", success: true });
      },
    },
  ],
};
