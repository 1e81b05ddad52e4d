import type { Driver } from "../../contract/backend.js";
import type { SessionRuntime } from "../../contract/runtime.js";
import { DESCRIBE, Described, type Description } from "../../diagnostics/inspect.js";
import type { SessionCapabilities } from "../../models/capabilities.js";
import { type Checkpoint, SealedCheckpoint } from "../../models/checkpoint.js";
import type { CommandResult } from "../../models/command-result.js";
import type { Command } from "../../models/commands.js";
import { checkVariableName } from "../../models/environment.js";
import type { CommandHandle } from "../../models/handle.js";
import type { LateOutput } from "../../models/late-output.js";
import type { CommandOptions } from "../../models/options.js";
import type { ShutdownReport } from "../../models/reports.js";
import type {
  CommandScope,
  OpenableSession,
  SessionSnapshot,
  ShellSession,
} from "../../models/session.js";
import type { SessionConfig } from "../../models/session-config.js";
import type { TransferOptions } from "../../models/transfer.js";
import { checkPath, checkText, refuse } from "../../models/validation.js";
import { requireCapability } from "../command/admission.js";
import { Handle } from "../command/handle.js";
import { runScoped } from "../command/scoped-command.js";
import { SessionCore } from "./session-core.js";
import { shutDown } from "./shutdown.js";
import { startUp } from "./startup.js";
import { operate } from "./state-operation.js";
import { transfer } from "./transfer.js";

/**
 * The production session, over any driver. `ShellSession` documents its behaviour. Apps get one from
 * `useShellSession`; a `_sessionCls` extends it to pass a runtime.
 */
export class ManagedSession extends Described implements OpenableSession {
  readonly config: SessionConfig;
  readonly #core: SessionCore;
  /** The forks that have not finished closing. */
  readonly #forks = new Set<ManagedSession>();
  /** For a fork, its parent's `#forks`. */
  #siblings: Set<ManagedSession> | undefined;
  #opening: Promise<void> | undefined;
  #closing: Promise<ShutdownReport> | undefined;

  /**
   * Checks the configuration. No shell starts until `open`.
   *
   * @param config - The configuration.
   * @param runtime - What replaces the real clock and driver, if anything.
   */
  constructor(config: SessionConfig, runtime: SessionRuntime = {}) {
    super();
    this.#core = new SessionCore(config, runtime);
    this.config = config;
  }

  /** What the backend can do, less what its shell turned out to lack. */
  get capabilities(): SessionCapabilities {
    return this.#core.backend.capabilities;
  }

  /** False once the session is broken or closing. */
  get isUsable(): boolean {
    return this.#core.isUsable;
  }

  /**
   * Starts the shell, once.
   *
   * @returns When it is idle.
   * @throws {SessionStartupError} When it cannot be started.
   */
  open(): Promise<void> {
    this.#opening ??= startUp(this.#core);
    return this.#opening;
  }

  /**
   * Runs a command to its end.
   *
   * @param command - The command.
   * @param options - Its options.
   * @returns Its result.
   * @throws {ShellError} When it is refused or aborted, or `check` fails.
   */
  async run(command: Command, options?: CommandOptions): Promise<CommandResult> {
    const execution = this.#core.submit("run", command, options);
    await execution.finished.opened;
    return execution.deliver();
  }

  /**
   * Runs a command while a callback holds its handle.
   *
   * @param command - The command.
   * @param optionsOrScope - Its options, which may be left out.
   * @param scope - The callback.
   * @returns Its result.
   * @throws Whatever the callback throws; else as `run` does.
   */
  async command(
    command: Command,
    optionsOrScope?: CommandOptions | CommandScope,
    scope?: CommandScope,
  ): Promise<CommandResult> {
    const [options, callback] =
      typeof optionsOrScope === "function" ? [undefined, optionsOrScope] : [optionsOrScope, scope];
    if (typeof callback !== "function")
      refuse("The last argument of command()", "a callback", callback);
    return runScoped(this.#core.submit("command", command, options), callback);
  }

  /**
   * Registers a command.
   *
   * @param command - The command.
   * @param options - Its options.
   * @returns Its handle.
   * @throws {ShellError} When it is refused.
   */
  submit(command: Command, options?: CommandOptions): CommandHandle {
    return new Handle(this.#core.submit("submit", command, options));
  }

  /**
   * Starts a background job.
   *
   * @param command - The command.
   * @param options - Its options.
   * @returns Its handle, once it is running.
   * @throws {ShellError} When it is refused, or cannot be started.
   */
  async background(command: Command, options?: CommandOptions): Promise<CommandHandle> {
    const execution = this.#core.submit("background", command, options);
    await execution.started.opened;
    if (execution.isJob || execution.result?.outcome === "exited") return new Handle(execution);
    throw execution.rejection ?? execution.result?.error;
  }

  /**
   * Changes the session's folder.
   *
   * @param folder - A path or a file URL. A relative one starts from the current one.
   * @returns When it is done.
   * @throws {SessionStateError} When the shell cannot enter it.
   */
  async chdir(folder: string | URL): Promise<void> {
    const path = checkPath(folder, "The path");
    await operate(this.#core, { type: "chdir", path }, (driver) => driver.chdir(path));
  }

  /**
   * Exports a variable.
   *
   * @param name - Its name.
   * @param value - Its value.
   * @returns When it is done.
   * @throws {ShellError} When the backend cannot carry it, or the shell declines.
   */
  async setEnv(name: string, value: string): Promise<void> {
    this.#checkVariable(name, checkText(value, "The value"));
    await operate(this.#core, { type: "setEnv", name, value }, (driver) =>
      driver.setEnv(name, value),
    );
  }

  /**
   * Removes a variable.
   *
   * @param name - Its name.
   * @returns When it is done.
   * @throws {ShellError} When the backend cannot carry the name, or the shell declines.
   */
  async unsetEnv(name: string): Promise<void> {
    this.#checkVariable(name, undefined);
    await operate(this.#core, { type: "unsetEnv", name }, (driver) =>
      driver.setEnv(name, undefined),
    );
  }

  /**
   * Asks the shell for its folder.
   *
   * @returns The path.
   */
  getCwd(): Promise<string> {
    return operate(this.#core, { type: "getCwd" }, (driver) => driver.getCwd());
  }

  /**
   * Asks the shell for an exported variable.
   *
   * @param name - Its name.
   * @returns Its value, if it is set.
   */
  getEnv(name: string): Promise<string | undefined>;
  /**
   * Asks the shell for all its exported variables.
   *
   * @returns Their values, by name.
   */
  getEnv(): Promise<Record<string, string>>;
  async getEnv(name?: string): Promise<Record<string, string> | string | undefined> {
    const call = { type: "getEnv", name } as const;
    if (name === undefined) return operate(this.#core, call, (driver) => driver.getEnvironment());
    checkVariableName(name, "The name");
    return operate(this.#core, call, (driver) => driver.getEnv(name));
  }

  /**
   * Proves that the shell answers.
   *
   * @returns True.
   * @throws {SessionError} When it does not, or the session is not available.
   */
  async ping(): Promise<true> {
    await operate(this.#core, { type: "ping" }, (driver) => driver.ping());
    return true;
  }

  /**
   * Copies a file or a folder from the host.
   *
   * @param from - Its path on the host.
   * @param to - The copy's path, from the session's folder.
   * @param options - How to follow, stop or elevate it.
   * @returns When the copy is in place.
   */
  upload(from: string | URL, to: string | URL, options?: TransferOptions): Promise<void> {
    return transfer(this.#core, { direction: "upload", from, to }, options);
  }

  /**
   * Copies a file or a folder to the host.
   *
   * @param from - Its path, from the session's folder.
   * @param to - The copy's path on the host.
   * @param options - How to follow, stop or elevate it.
   * @returns When the copy is in place.
   */
  download(from: string | URL, to: string | URL, options?: TransferOptions): Promise<void> {
    return transfer(this.#core, { direction: "download", from, to }, options);
  }

  /**
   * Saves the shell's state.
   *
   * @returns The checkpoint.
   * @throws {ShellError} When the backend has no checkpoints, or the session is not available.
   */
  checkpoint(): Promise<Checkpoint> {
    return this.#copyState("checkpoint");
  }

  /**
   * Opens a new session with a copy of the state.
   *
   * @returns The fork, which closes with this session.
   * @throws {ShellError} When the state cannot be copied, or the new shell cannot be started.
   */
  async fork(): Promise<ShellSession> {
    const checkpoint = await this.#copyState("fork");
    if (this.#core.phase !== "open") throw this.#core.whyUnusable();
    // A subclass brings its own runtime, so a mock's fork is a mock.
    const fork = new (this.constructor as typeof ManagedSession)(this.config);
    fork.#core.secretStore = this.#core.secretStore;
    fork.#siblings = this.#forks.add(fork);
    fork.#opening = startUp(fork.#core, checkpoint);
    try {
      await fork.#opening;
    } catch (error) {
      this.#forks.delete(fork);
      throw error;
    }
    return fork;
  }

  /**
   * Takes what processes have written after their command ended.
   *
   * @returns What has come since the last call, by command and stream.
   * @throws {CapabilityError} When the backend cannot deliver it.
   */
  lateOutput(): LateOutput[] {
    requireCapability(this.#core.backend, "lateOutput", "lateOutput");
    this.#core.runtime.record?.({ type: "lateOutput" });
    return this.#core.late.take();
  }

  /**
   * Hides a value from now on.
   *
   * @param value - The secret.
   * @throws {ConfigurationError} When it is not a string.
   */
  addSecret(value: string): void {
    if (typeof value !== "string") refuse("The secret", "a string", value);
    this.#core.secretStore.add(value);
    this.#core.runtime.record?.({ type: "addSecret", value });
  }

  /**
   * Reads the session's state from memory.
   *
   * @returns The snapshot.
   */
  snapshot(): SessionSnapshot {
    const { id, backend, state, lease, active, submitted } = this.#core;
    return Object.freeze({
      sessionId: id,
      backend: backend.name,
      state,
      activeCommandId: lease.holder?.id ?? null,
      queued: lease.queued,
      backgroundJobs: active.jobCount,
      submitted,
    });
  }

  /**
   * Closes the session and its forks, once.
   *
   * @returns The report. It never rejects.
   */
  close(): Promise<ShutdownReport> {
    this.#closing ??= shutDown(this.#core, this.#closeForks()).finally(() =>
      this.#siblings?.delete(this),
    );
    return this.#closing;
  }

  /**
   * Serves `await using`.
   *
   * @returns When it is closed.
   */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }

  /**
   * Shows the snapshot.
   *
   * @returns The description.
   */
  [DESCRIBE](): Description {
    return { label: "ShellSession", fields: this.snapshot() };
  }

  /**
   * Asks the shell for its state.
   *
   * @param type - The call that needs it.
   * @returns The checkpoint.
   */
  #copyState(type: "checkpoint" | "fork"): Promise<Checkpoint> {
    const { name } = this.#core.backend;
    return operate(
      this.#core,
      { type },
      async (driver) => new SealedCheckpoint(name, await (driver as Required<Driver>).checkpoint()),
    );
  }

  /**
   * Closes every fork. One that is still opening is waited for, so that its shell is gone too.
   *
   * @returns Their reports.
   */
  #closeForks(): Promise<ShutdownReport[]> {
    return Promise.all(
      [...this.#forks].map(async (fork) => {
        const closing = fork.close();
        await Promise.allSettled([fork.#opening]);
        return closing;
      }),
    );
  }

  /**
   * Refuses a variable that the backend cannot carry.
   *
   * @param name - Its name.
   * @param value - Its value, or nothing to remove it.
   * @throws {ShellError} When it is refused.
   */
  #checkVariable(name: string, value: string | undefined): void {
    checkVariableName(name, "The name");
    this.#core.backend.checkVariable?.(name, value);
  }
}
