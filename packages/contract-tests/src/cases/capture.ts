import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CaptureError } from "@shell-next/core";
import { expect } from "vitest";
import { LARGE_BYTES } from "../suite/constants.js";
import type { CaseGroup } from "../suite/contract-case.js";
import { withHostFolder } from "../suite/host-folder.js";

/** What is kept of the output, and what is claimed of it. */
export const CAPTURE: CaseGroup = {
  name: "capture",
  cases: [
    {
      name: "a bounded head and tail are never passed off as the whole",
      run: async (trial) => {
        const program = trial.program(
          { emit: "head" },
          { emit: "-", times: 100_000 },
          { emit: "tail" },
        );
        const result = await trial.shell.run(program, { capture: { headBytes: 4, tailBytes: 4 } });
        expect(result).toMatchObject({
          success: true,
          stdout: { received: 100_008, complete: false },
        });
        expect([`${result.stdout.head}`, result.stdoutStr()]).toEqual(["head", "tail"]);
        expect(() => result.text()).toThrow(CaptureError);
      },
    },
    {
      name: "discarded output is still counted",
      run: async (trial) => {
        const result = await trial.shell.run(trial.program({ emit: "gone" }), {
          capture: { discard: true },
        });
        expect(result.stdout).toMatchObject({ received: 4, committed: 0, complete: false });
      },
    },
    {
      name: "a capture file holds all of the output",
      run: (trial) =>
        withHostFolder(async (directory) => {
          const program = trial.program({ emit: "0123456789abcdef", times: LARGE_BYTES / 4 });
          const { stdout } = await trial.shell.run(program, {
            capture: { directory },
            check: true,
          });
          expect(stdout).toMatchObject({
            committed: LARGE_BYTES * 4,
            complete: true,
            sealed: true,
          });
          const saved = await readFile(stdout.path as string);
          expect(saved.equals(Buffer.alloc(LARGE_BYTES * 4, "0123456789abcdef"))).toBe(true);
        }),
    },
    {
      name: "storage that fails is a failure, and the session goes on",
      run: (trial) =>
        withHostFolder(async (folder) => {
          const directory = join(folder, "a file");
          await writeFile(directory, "");
          const result = await trial.shell.run(trial.program({ emit: "lost" }), {
            capture: { directory },
          });
          expect(result).toMatchObject({ outcome: "output_failure", stdout: { complete: false } });
          expect(result.error).toBeInstanceOf(CaptureError);
          await trial.expectUsable(trial.shell);
        }),
    },
    {
      name: "a process left holding the output makes it incomplete, and reaches no later command",
      run: async (trial) => {
        const shell = await trial.open();
        const result = await shell.run(trial.program({ descendant: true }, { emit: "parent" }));
        expect(result).toMatchObject({
          success: true,
          stdout: { complete: false, unreadPossible: true },
        });
        expect(result.stdoutStr()).toContain("parent");
        await trial.expectUsable(shell);
      },
    },
  ],
};
