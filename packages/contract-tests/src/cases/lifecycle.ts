import {
  CommandFailedError,
  CommandStartupError,
  SessionClosedError,
  SessionStartupError,
} from "@shell-next/core";
import { expect, vi } from "vitest";
import { AMPLE } from "../suite/constants.js";
import type { CaseGroup } from "../suite/contract-case.js";
import { settle } from "../suite/trial.js";

/**
 * Counts what a driver could keep the host alive with.
 *
 * @returns How many processes, pipes and sockets hold the event loop open.
 */
function countHandles(): number {
  return process.getActiveResourcesInfo().filter((kind) => /^(Process|Pipe|TCP)/.test(kind)).length;
}

/** Opening, the three ways to run a command, and closing. */
export const LIFECYCLE: CaseGroup = {
  name: "lifecycle",
  cases: [
    {
      name: "an idle session answers, holds nothing open, and closes once",
      run: async (trial) => {
        await trial.shell.close();
        const handles = countHandles();
        const shell = await trial.open();
        expect(await shell.ping()).toBe(true);
        expect(shell.snapshot()).toMatchObject({ state: "idle", activeCommandId: null, queued: 0 });
        await vi.waitFor(() => expect(countHandles()).toBeLessThanOrEqual(handles), AMPLE);
        const report = await shell.close();
        expect(report).toMatchObject({ broken: false, stopped: 0, forced: false, errors: [] });
        expect(await shell.close()).toEqual(report);
        expect(shell.isUsable).toBe(false);
        await expect(shell.run(trial.program())).rejects.toBeInstanceOf(SessionClosedError);
      },
    },
    {
      name: "run gives a frozen result that names its command",
      run: async (trial) => {
        const command = trial.program({ emit: "hello\n" });
        const result = await trial.shell.run(command, { tags: { job: 7 } });
        expect(result).toMatchObject({
          sessionId: trial.shell.snapshot().sessionId,
          outcome: "exited",
          success: true,
          status: { code: 0 },
          stdout: { received: 6, committed: 6, end: "eof", complete: true, unreadPossible: false },
          cleanup: { softStop: false, forced: false, contained: null, errors: [] },
          secondaryErrors: [],
          tags: { job: 7 },
          sessionReusable: true,
        });
        expect(result.command).toBe(command);
        expect(result.stdoutStr()).toBe("hello\n");
        expect(Object.isFrozen(result)).toBe(true);
      },
    },
    {
      name: "repeated commands each get their own output and exit code",
      run: async (trial) => {
        for (const code of [3, 0, 255, 0]) {
          const result = await trial.shell.run(trial.program({ emit: `${code}` }, { exit: code }));
          expect(result).toMatchObject({
            outcome: "exited",
            success: code === 0,
            status: { code },
          });
          expect([result.stdoutStr(), result.stderrStr()]).toEqual([`${code}`, ""]);
        }
      },
    },
    {
      name: "check turns a failure into an error that carries the result",
      run: async (trial) => {
        const error = await settle(() =>
          trial.shell.run(trial.program({ exit: 2 }), { check: true }),
        );
        expect(error).toBeInstanceOf(CommandFailedError);
        expect(error).toMatchObject({ result: { status: { code: 2 }, sessionReusable: true } });
      },
    },
    {
      name: "command waits for a program that outlasts its scope",
      run: async (trial) => {
        const scope = vi.fn();
        const result = await trial.shell.command(
          trial.program({ sleep: 50 }, { emit: "late" }),
          scope,
        );
        expect(scope.mock.lastCall?.[0].commandId).toBe(result.commandId);
        expect([result.outcome, result.text()]).toEqual(["exited", "late"]);
      },
    },
    {
      name: "submit returns a handle at once, and every wait gives one result",
      run: async (trial) => {
        const handle = trial.shell.submit(trial.program({ emit: "done" }));
        expect(trial.shell.snapshot()).toMatchObject({
          state: "busy",
          activeCommandId: handle.commandId,
        });
        const result = await handle.wait();
        expect(result.text()).toBe("done");
        expect(await handle.wait()).toBe(result);
        expect(handle.snapshot().state).toBe("finished");
      },
    },
    {
      name: "a missing program is a startup failure that leaves the session usable",
      when: { processCommand: true },
      run: async (trial) => {
        const result = await trial.shell.run(trial.harness.missingProgram());
        expect(result).toMatchObject({ outcome: "startup_failure", sessionReusable: true });
        expect(result.error).toBeInstanceOf(CommandStartupError);
        await trial.expectUsable(trial.shell);
      },
    },
    {
      name: "a failing startup command, or a missing first folder, fails the opening",
      run: async (trial) => {
        const startup = [trial.program({ exit: 1 })];
        await expect(trial.open({ startup })).rejects.toBeInstanceOf(SessionStartupError);
        const cwd = trial.harness.missingFolder();
        await expect(trial.open({ cwd })).rejects.toBeInstanceOf(SessionStartupError);
      },
    },
  ],
};
