import {
  type Command,
  type CommandHandle,
  type CommandOptions,
  type SessionConfigInit,
  type ShellSession,
  useShellSession,
} from "@shell-next/core";
import type { Backend } from "@shell-next/core/driver";
import { expect, vi } from "vitest";
import type { ContractHarness, ProgramStep } from "../harness/harness.js";
import { AMPLE } from "./constants.js";
import { watchForStall } from "./stall-watch.js";

/** Gives a loaded machine time to stop a program, so that only a fault leads to force. */
const PATIENT: CommandOptions = {
  timeouts: { softStop: AMPLE, forceStop: AMPLE, prepare: AMPLE * 3 },
};

/** What a test works with. Tests share one session while it stays usable, as some shells open slowly. */
export class Trial {
  readonly harness: ContractHarness;
  /** A usable, idle session. A test may change its state, break it or close it. */
  shell!: ShellSession;
  readonly #backend: Backend;
  readonly #sessions = new Set<ShellSession>();

  /**
   * Opens nothing yet.
   *
   * @param backend - The backend under test.
   * @param harness - Makes its commands.
   */
  constructor(backend: Backend, harness: ContractHarness) {
    this.#backend = backend;
    this.harness = harness;
  }

  /**
   * Runs one test, and closes the sessions it opened. After a failure the shared one goes too.
   *
   * @param test - The test.
   * @returns A promise that rejects when the test fails, or is stuck.
   */
  async attempt(test: { run(trial: Trial): Promise<void> }): Promise<void> {
    await this.renew();
    let kept: ShellSession | undefined;
    const watch = watchForStall(() => [...this.#sessions].map((session) => session.snapshot()));
    try {
      await Promise.race([test.run(this), watch.stalled]);
      kept = this.shell;
    } finally {
      watch.cancel();
      await this.closeSessions(kept);
    }
  }

  /**
   * Replaces the shared session unless it is idle and usable.
   *
   * @returns A promise for when it is.
   */
  async renew(): Promise<void> {
    if (this.shell?.snapshot().state !== "idle") this.shell = await this.open();
  }

  /**
   * Closes the sessions opened so far.
   *
   * @param kept - One to leave open.
   * @returns A promise for when they are closed.
   */
  async closeSessions(kept?: ShellSession): Promise<void> {
    const sessions = [...this.#sessions].filter((session) => session !== kept);
    for (const session of sessions) this.#sessions.delete(session);
    await Promise.all(sessions.map((session) => session.close()));
  }

  /**
   * Opens a session for this test alone.
   *
   * @param fields - Its configuration.
   * @returns The session.
   */
  async open(fields?: Partial<SessionConfigInit>): Promise<ShellSession> {
    const base = { backend: this.#backend, defaults: PATIENT, startupTimeout: AMPLE * 6 };
    const session = await useShellSession({ ...base, ...this.harness.config, ...fields });
    this.#sessions.add(session);
    return session;
  }

  /**
   * Makes a test program.
   *
   * @param steps - What it does.
   * @returns The command.
   */
  program(...steps: ProgramStep[]): Command {
    return this.harness.program(steps);
  }

  /**
   * Starts a program that never ends, and waits until it has written `ready`.
   *
   * @param shell - The session to run it in.
   * @param options - The command's options.
   * @param steps - What it does first.
   * @returns Its handle.
   */
  async startEndless(
    shell: ShellSession,
    options?: CommandOptions,
    ...steps: ProgramStep[]
  ): Promise<CommandHandle> {
    const handle = shell.submit(
      this.program(...steps, { emit: "ready\n" }, { hang: true }),
      options,
    );
    await expectReady(handle);
    return handle;
  }

  /**
   * Runs a program that reports something.
   *
   * @param shell - The session to run it in.
   * @param step - What it reports.
   * @param options - The command's options.
   * @returns The reported value.
   */
  async observe(
    shell: ShellSession,
    step: ProgramStep,
    options?: CommandOptions,
  ): Promise<unknown> {
    return (await shell.run(this.program(step), { ...options, check: true })).json();
  }

  /**
   * Asserts that a session runs a command, and that nothing from an earlier one reaches it.
   *
   * @param shell - The session.
   * @returns A promise that rejects otherwise.
   */
  async expectUsable(shell: ShellSession): Promise<void> {
    const result = await shell.run(this.program({ sleep: 30 }, { emit: "next" }), { check: true });
    expect([result.stdoutStr(), result.stderrStr()]).toEqual(["next", ""]);
  }

  /**
   * Asserts that no endless program is running, by the harness's count and not the driver's word.
   *
   * @returns A promise that rejects if any is left.
   */
  async expectNoSurvivors(): Promise<void> {
    await vi.waitFor(async () => expect(await this.harness.survivors(), "processes left").toBe(0), {
      timeout: AMPLE,
      interval: 10,
    });
  }
}

/**
 * Waits for a program to write `ready`, without needing capability `promptMatching`.
 *
 * @param handle - The program's handle, from just after it was started.
 * @returns A promise that rejects if the program ends first.
 */
export async function expectReady(handle: CommandHandle): Promise<void> {
  const lines = handle.lines();
  let line: IteratorResult<string>;
  do line = await lines.next();
  while (!line.done && line.value !== "ready");
  await lines.return?.();
  expect(line.value).toBe("ready");
}

/**
 * Gathers what an iterator gives.
 *
 * @param items - Events or lines.
 * @returns All of them.
 */
export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/**
 * Catches what a call throws or rejects with.
 *
 * @param call - The call.
 * @returns The error, or else the call's value.
 */
export async function settle(call: () => unknown): Promise<unknown> {
  try {
    return await call();
  } catch (error) {
    return error;
  }
}
