import { PassThrough } from "node:stream";
import {
  type CommandResult,
  CommandTimeoutError,
  SessionBrokenError,
  WaitTimeoutError,
} from "@shell-next/core";
import { expect } from "vitest";
import { AMPLE, MOMENT, WITH_SURVIVAL } from "../suite/constants.js";
import type { CaseGroup, ContractCase } from "../suite/contract-case.js";
import { expectReady, settle, type Trial } from "../suite/trial.js";

/**
 * Asserts that a stopped program is gone, and that the session is what the result says it is.
 *
 * @param trial - The test's context.
 * @param result - The result of the program, which ran in the shared session.
 * @returns A promise that rejects otherwise.
 */
async function expectHonestStop(trial: Trial, result: CommandResult): Promise<void> {
  await trial.expectNoSurvivors();
  expect(trial.shell.isUsable).toBe(result.sessionReusable);
  if (result.sessionReusable) {
    expect(result.cleanup).toMatchObject({ softStop: true, forced: false });
    expect(trial.shell.capabilities.sessionSurvivalAfterInterruption).toBe(true);
    await trial.expectUsable(trial.shell);
  } else {
    await expect(trial.shell.run(trial.program())).rejects.toBeInstanceOf(SessionBrokenError);
  }
}

/**
 * Makes the test of one deadline.
 *
 * @param option - The option that sets it.
 * @returns The test.
 */
function deadline(option: "timeout" | "idleTimeout"): ContractCase {
  return {
    name: `${option} ends the command and keeps its output`,
    run: async (trial) => {
      const program = trial.program({ emit: "so far" }, { hang: true });
      let result: CommandResult;
      // The deadline starts from how long a program takes here, and grows until it falls after the start.
      let limit = MOMENT + (await trial.shell.run(trial.program())).timing.duration;
      do {
        limit *= 3;
        await trial.renew();
        result = await trial.shell.run(program, { [option]: limit });
      } while (limit < AMPLE && result.stdout.received === 0);
      expect([result.outcome, result.stdoutStr()]).toEqual(["timeout", "so far"]);
      expect(result.error).toBeInstanceOf(CommandTimeoutError);
      await expectHonestStop(trial, result);
    },
  };
}

/** Deadlines, cancellation, force and containment. */
export const STOPPING: CaseGroup = {
  name: "stopping",
  cases: [
    deadline("timeout"),
    deadline("idleTimeout"),
    {
      name: "giving up a wait leaves the command running, and stop ends it",
      run: async (trial) => {
        const handle = await trial.startEndless(trial.shell);
        await expect(handle.wait({ waitTimeout: MOMENT })).rejects.toBeInstanceOf(WaitTimeoutError);
        await expect(handle.wait({ signal: AbortSignal.abort() })).rejects.toHaveProperty(
          "name",
          "AbortError",
        );
        expect(handle.snapshot().state).toBe("running");
        const result = await handle.stop();
        expect(result).toMatchObject({
          outcome: "stopped",
          success: false,
          status: { code: null },
        });
        expect(result.stdoutStr()).toBe("ready\n");
        await expectHonestStop(trial, result);
      },
    },
    {
      name: "aborting run stops the command, then rejects with the reason and the result",
      run: async (trial) => {
        const controller = new AbortController();
        const tee = new PassThrough().once("data", () => controller.abort("reason"));
        const program = trial.program({ emit: "started" }, { hang: true });
        const running = settle(() => trial.shell.run(program, { signal: controller.signal, tee }));
        const error = (await running) as { result: CommandResult };
        expect(error).toMatchObject({
          name: "AbortError",
          cause: "reason",
          result: { outcome: "stopped" },
        });
        await trial.expectNoSurvivors();
        expect(trial.shell.isUsable).toBe(error.result.sessionReusable);
      },
    },
    {
      name: "an error in a command's scope stops the command, and is passed on",
      run: async (trial) => {
        const error = new Error("from the scope");
        const scoped = trial.shell.command(
          trial.program({ emit: "ready\n" }, { hang: true }),
          async (handle) => {
            await expectReady(handle);
            throw error;
          },
        );
        await expect(scoped).rejects.toBe(error);
        await trial.expectNoSurvivors();
      },
    },
    {
      name: "a soft stop keeps the session and its state",
      when: { ...WITH_SURVIVAL, portableEnvironment: true },
      run: async (trial) => {
        await trial.shell.setEnv("SUITE_SURVIVOR", "kept");
        const result = await (await trial.startEndless(trial.shell)).stop();
        expect(result).toMatchObject({
          sessionReusable: true,
          cleanup: { softStop: true, forced: false },
        });
        expect(await trial.observe(trial.shell, { reportEnv: ["SUITE_SURVIVOR"] })).toEqual([
          "kept",
        ]);
      },
    },
    {
      name: "with no soft stop, a stop is forced and breaks the session",
      when: { softStop: false },
      run: async (trial) => {
        const result = await (await trial.startEndless(trial.shell)).stop();
        expect(result).toMatchObject({
          sessionReusable: false,
          cleanup: { softStop: false, forced: true },
        });
      },
    },
    {
      name: "a program that ignores the request is ended anyway",
      when: { forceStop: true },
      run: async (trial) => {
        const options = { timeouts: { softStop: MOMENT } };
        const handle = await trial.startEndless(trial.shell, options, { ignoreSignals: true });
        const result = await handle.stop();
        expect(result.outcome).toBe("stopped");
        await expectHonestStop(trial, result);
      },
    },
    {
      name: "a stop ends the program's descendants, and says so",
      when: { processContainment: true },
      run: async (trial) => {
        const result = await (
          await trial.startEndless(trial.shell, {}, { descendant: true })
        ).stop();
        expect(result.cleanup.contained).toBe(true);
        await expectHonestStop(trial, result);
      },
    },
    {
      name: "closing ends what earlier commands left running, and says so",
      when: { processContainment: true },
      run: async (trial) => {
        await trial.shell.run(trial.program({ descendant: true }), { check: true });
        expect((await trial.shell.close()).contained).toBe(true);
        await trial.expectNoSurvivors();
      },
    },
  ],
};
