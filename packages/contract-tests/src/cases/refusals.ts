import {
  CapabilityError,
  type CommandHandle,
  InputPlan,
  PrivilegeUnsupportedError,
  ProcessCommand,
  SessionScript,
} from "@shell-next/core";
import { expect } from "vitest";
import type { Capability, CaseGroup, ContractCase } from "../suite/contract-case.js";
import { settle, type Trial } from "../suite/trial.js";

/** Asks for something that needs a capability. */
type Request = (trial: Trial) => Promise<unknown>;

/**
 * Makes a request to run a program.
 *
 * @param options - The options that need a capability.
 * @returns The request.
 */
function runWith(options: Parameters<Trial["shell"]["run"]>[1]): Request {
  return (trial) => trial.shell.run(trial.program(), options);
}

/**
 * Makes a request through the handle of a running program.
 *
 * @param use - The call that needs a capability.
 * @returns The request.
 */
function withHandle(use: (handle: CommandHandle) => unknown): Request {
  return async (trial) => {
    const handle = trial.shell.submit(trial.program());
    const outcome = await settle(() => use(handle));
    await handle.wait();
    return outcome;
  };
}

/** The least that asks for another user. */
const ELEVATED = { requirement: "elevated" } as const;

/** The requests that need each capability. The other capabilities describe, and gate no request. */
const REQUESTS: Partial<Record<Capability, Request[]>> = {
  portableWorkingDirectory: [({ shell }) => shell.chdir("."), ({ shell }) => shell.getCwd()],
  portableEnvironment: [
    ({ shell }) => shell.setEnv("SUITE_REFUSED", "value"),
    ({ shell }) => shell.unsetEnv("SUITE_REFUSED"),
    ({ shell }) => shell.getEnv(),
  ],
  sessionScript: [({ shell }) => shell.run(new SessionScript(""))],
  processCommand: [({ shell }) => shell.run(new ProcessCommand("never-run"))],
  sequentialInput: [runWith({ stdin: "manual" }), runWith({ input: "data" })],
  promptMatching: [runWith({ stdin: new InputPlan([{ expect: "prompt" }]) })],
  nativeStdinInteraction: [
    ({ shell }) => shell.run(new ProcessCommand("never-run"), { input: "data" }),
  ],
  terminalMode: [runWith({ terminal: true })],
  privilegeExecution: [runWith({ privilege: ELEVATED })],
  interactivePrivilegeAuthentication: [
    runWith({
      privilege: { ...ELEVATED, interactive: true, passwordProvider: String },
    }),
  ],
  strictPrivilegedCleanup: [runWith({ privilege: { ...ELEVATED, strictCleanup: true } })],
  backgroundJobs: [(trial) => trial.shell.background(trial.program())],
  isolatedScripts: [({ shell }) => shell.run(new SessionScript(""), { isolated: true })],
  commandOverrides: [runWith({ cwd: "." }), runWith({ env: { SUITE_REFUSED: "value" } })],
  mergedStderr: [runWith({ mergeStderr: true })],
  guardedCommands: [runWith({ guarded: true })],
  detach: [withHandle((handle) => handle.detach())],
  signals: [withHandle((handle) => handle.signal("SIGUSR2"))],
  checkpoints: [
    ({ shell }) => shell.checkpoint(),
    ({ shell }) => shell.fork(),
    (trial) =>
      trial.open({
        restore: { format: "shell-next-checkpoint", version: 1, backend: "any", state: {} },
      }),
  ],
  fileTransfer: [({ shell }) => shell.upload("a", "b"), ({ shell }) => shell.download("a", "b")],
  lateOutput: [async ({ shell }) => shell.lateOutput()],
  terminalBackgroundJobs: [(trial) => trial.shell.background(trial.program(), { terminal: true })],
};

/** What a backend says it cannot do is refused, and never half done. */
export const REFUSALS: CaseGroup = {
  name: "refusals",
  cases: [
    ...Object.entries(REQUESTS).map(
      ([capability, requests]): ContractCase => ({
        name: `without ${capability}, its requests get a capability error`,
        when: { [capability]: false },
        run: async (trial) => {
          for (const request of requests) {
            expect(await settle(() => request(trial))).toBeInstanceOf(CapabilityError);
          }
          expect(await trial.shell.ping()).toBe(true);
        },
      }),
    ),
    {
      name: "elevation is refused as unsupported",
      when: { privilegeExecution: false },
      run: async (trial) => {
        await expect(runWith({ privilege: ELEVATED })(trial)).rejects.toBeInstanceOf(
          PrivilegeUnsupportedError,
        );
      },
    },
  ],
};
