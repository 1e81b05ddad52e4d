import { SessionBusyError, SessionReentrancyError } from "@shell-next/core";
import { expect } from "vitest";
import { MOMENT } from "../suite/constants.js";
import type { CaseGroup } from "../suite/contract-case.js";
import { settle } from "../suite/trial.js";

/** One command at a time in a session, and many sessions at once. */
export const CONCURRENCY: CaseGroup = {
  name: "concurrency",
  cases: [
    {
      name: "a busy session rejects a second command, and the first goes on",
      run: async (trial) => {
        const handle = trial.shell.submit(trial.program({ emit: "first" }));
        await expect(trial.shell.run(trial.program())).rejects.toBeInstanceOf(SessionBusyError);
        expect((await handle.wait()).text()).toBe("first");
      },
    },
    {
      name: "a queue runs commands in order, one at a time, and refuses reentrant use",
      run: async (trial) => {
        const shell = await trial.open({ concurrency: "queue" });
        const handles = [MOMENT, 0, 0].map((sleep, place) =>
          shell.submit(trial.program({ sleep }, { emit: `${place}` })),
        );
        const results = await Promise.all(handles.map((handle) => handle.wait()));
        expect(results.map((result) => result.text())).toEqual(["0", "1", "2"]);
        const times = results.flatMap(({ timing }) => [
          timing.startedAt as number,
          timing.finishedAt,
        ]);
        expect(times).toEqual(times.toSorted((left, right) => left - right));
        await shell.command(trial.program({ sleep: MOMENT }), async () => {
          expect(await settle(() => shell.run(trial.program()))).toBeInstanceOf(
            SessionReentrancyError,
          );
        });
      },
    },
    {
      name: "closing stops the running command and cancels the queue",
      run: async (trial) => {
        const shell = await trial.open({ concurrency: "queue" });
        const running = await trial.startEndless(shell);
        const queued = shell.submit(trial.program({ emit: "never" }));
        expect(await shell.close()).toMatchObject({ stopped: 1, cancelled: 1 });
        expect((await running.wait()).outcome).toBe("stopped");
        expect(await queued.wait()).toMatchObject({
          outcome: "stopped",
          timing: { startedAt: null },
        });
        await trial.expectNoSurvivors();
      },
    },
    {
      name: "close policy wait lets the running command finish",
      run: async (trial) => {
        const shell = await trial.open({ closePolicy: "wait", shutdownTimeout: Infinity });
        const handle = shell.submit(trial.program({ emit: "a" }, { sleep: MOMENT }, { emit: "b" }));
        await handle.events().next();
        expect((await shell.close()).stopped).toBe(0);
        expect((await handle.wait()).text()).toBe("ab");
      },
    },
    {
      name: "sessions run at once, and share neither state nor fate",
      run: async (trial) => {
        const busy = await trial.startEndless(trial.shell);
        const shells = await Promise.all(
          ["a", "b"].map((SUITE_ID) => trial.open({ env: { SUITE_ID } })),
        );
        const identify = () =>
          Promise.all(shells.map((shell) => trial.observe(shell, { reportEnv: ["SUITE_ID"] })));
        expect(await identify()).toEqual([["a"], ["b"]]);
        expect(busy.snapshot().state).toBe("running");
        await trial.shell.close();
        expect(await identify()).toEqual([["a"], ["b"]]);
      },
    },
  ],
};
