import { PassThrough } from "node:stream";
import { expect, vi } from "vitest";
import { MOMENT, WITH_PROMPTS } from "../suite/constants.js";
import type { CaseGroup } from "../suite/contract-case.js";
import { collect } from "../suite/trial.js";

/** Output as people and models read it. */
export const TEXT: CaseGroup = {
  name: "text",
  cases: [
    {
      name: "plain text has no colour, and a progress bar's last state or each of them",
      run: async (trial) => {
        const handle = trial.shell.submit(trial.program({ emit: "\x1b[1m10%\r100%\x1b[m\nok\n" }));
        const updates = collect(handle.lines({ plain: true, progress: true }));
        expect((await handle.wait()).lines({ plain: true })).toEqual(["100%", "ok"]);
        expect(await updates).toEqual(["10%", "100%", "ok"]);
      },
    },
    {
      name: "a second loop over lines goes on from the next",
      run: async (trial) => {
        const handle = trial.shell.submit(trial.program({ emit: "ready\nnext\nlast\n" }));
        for await (const line of handle.lines()) {
          expect(line).toBe("ready");
          break;
        }
        await handle.wait();
        expect(await collect(handle.lines())).toEqual(["next", "last"]);
      },
    },
    {
      name: "read gives what is new, once",
      run: async (trial) => {
        const handle = await trial.startEndless(trial.shell);
        const reads = [handle.read(), handle.read()];
        await handle.stop();
        expect(reads).toEqual([
          { text: "ready\n", omitted: 0 },
          { text: "", omitted: 0 },
        ]);
      },
    },
    {
      name: "redact masks an added secret that is written in two pieces",
      run: async (trial) => {
        const shell = await trial.open({ capture: { redact: true } });
        shell.addSecret("hunter2");
        const program = trial.program({ emit: "a hun" }, { sleep: MOMENT }, { emit: "ter2 b" });
        expect((await shell.run(program)).text()).toBe("a *** b");
      },
    },
    {
      name: "screen shows what a terminal would",
      when: { terminalMode: true, ...WITH_PROMPTS },
      run: async (trial) => {
        const program = trial.program({ emit: "old\n\x1b[2J\x1b[2;3Hnew" });
        const handle = trial.shell.submit(program, { terminal: true, stdin: "manual" });
        await handle.wait();
        expect(await handle.screen()).toBe("\n  new");
      },
    },
    {
      name: "an inherited terminal has the host's keys and size, and shows on the host's",
      when: { terminalMode: true, ...WITH_PROMPTS },
      run: async (trial) => {
        const setRawMode = vi.fn();
        const keys = Object.assign(new PassThrough(), { isTTY: true, isRaw: false, setRawMode });
        const display = Object.assign(new PassThrough(), { isTTY: true, columns: 90, rows: 20 });
        const spies = [
          vi.spyOn(process, "stdin", "get").mockReturnValue(keys as never),
          vi.spyOn(process, "stdout", "get").mockReturnValue(display as never),
        ];
        try {
          const program = trial.program({ emit: "> " }, { read: "y\n" }, { report: "terminal" });
          await trial.shell.command(program, { terminal: "inherit" }, async (handle) => {
            await handle.expect("> ");
            keys.write("y\n");
          });
        } finally {
          for (const spy of spies) spy.mockRestore();
        }
        expect(`${display.read(display.readableLength)}`).toMatch(/^> y\s+\[90,20\]\s+$/);
        expect(setRawMode.mock.calls).toEqual([[true], [false]]);
      },
    },
  ],
};
