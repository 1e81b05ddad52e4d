import type { Backend, Driver, DriverShutdown } from "../../contract/backend.js";
import type { Containment } from "../../contract/command.js";
import type { Clock, SessionRuntime } from "../../contract/runtime.js";
import { SESSION_CHANNEL, type SessionDiagnostic } from "../../diagnostics/channels.js";
import { createMask } from "../../diagnostics/mask.js";
import type { SecretLists } from "../../diagnostics/redactor.js";
import { SessionSecrets } from "../../diagnostics/session-secrets.js";
import {
  SessionBrokenError,
  SessionClosedError,
  type SessionError,
} from "../../errors/families.js";
import { maskError } from "../../errors/masking.js";
import { phrase, verbatim } from "../../errors/phrase.js";
import { toError } from "../../errors/shell-error.js";
import { closeSource } from "../../input/source-reader.js";
import { checkCommand } from "../../models/commands.js";
import { checkCommandOptions } from "../../models/option-checks.js";
import type { CommandOptions } from "../../models/options.js";
import { sessionLost } from "../../models/reason.js";
import type { SessionState } from "../../models/reports.js";
import { SessionConfig, secretsOf } from "../../models/session-config.js";
import { BASE_SETTINGS, mergeSettings, type Settings } from "../../models/settings.js";
import { SYSTEM_CLOCK } from "../../time/system-clock.js";
import { ActiveCommands } from "../active-commands.js";
import { Execution } from "../command/execution.js";
import type { CommandHost } from "../command/host.js";
import type { Submission } from "../command/io.js";
import { contain } from "../containment.js";
import { LateOutputBuffer } from "../late-output-buffer.js";
import { Lease } from "../lease.js";
import { narrowed } from "./narrowed-backend.js";

/** The session state machine, and what its commands share. */
export class SessionCore implements CommandHost {
  readonly id: string;
  /** The caller's own object, read only for its current `sudoPassword` and `secrets`. */
  readonly config: SessionConfig;
  /** A validated copy, which later changes to `config` do not reach. */
  readonly fixed: SessionConfig;
  /** The configured backend, with the capabilities that its open shell has. */
  backend: Backend;
  readonly runtime: SessionRuntime;
  readonly clock: Clock;
  readonly lease: Lease;
  readonly active: ActiveCommands = new ActiveCommands();
  readonly late: LateOutputBuffer = new LateOutputBuffer();
  /** Shared with forks, whose state may hold the same secrets. */
  secretStore: SessionSecrets = new SessionSecrets();
  phase: "starting" | "open" | "closing" | "closed" = "starting";
  brokenBy: Error | undefined;
  submitted: number = 0;
  /** Set when `phase` leaves `starting` for `open`. */
  driver!: Driver;
  readonly #defaults: Settings;
  #teardown: Promise<Containment & Partial<DriverShutdown>> | undefined;

  /**
   * Starts in `starting`, with no driver.
   *
   * @param config - The configuration.
   * @param runtime - What replaces the real clock and driver, if anything.
   * @throws {ConfigurationError} When a field was changed to a value that is not valid.
   */
  constructor(config: SessionConfig, runtime: SessionRuntime) {
    this.id = runtime.sessionId ?? crypto.randomUUID();
    this.config = config;
    this.fixed = new SessionConfig(config);
    this.backend = narrowed(this.fixed.backend);
    this.runtime = runtime;
    this.clock = runtime.clock ?? SYSTEM_CLOCK;
    this.lease = new Lease(this.fixed.concurrency === "queue");
    this.#defaults = mergeSettings(
      { ...BASE_SETTINGS, capture: this.fixed.capture },
      this.fixed.defaults,
    );
  }

  /** Whether a command would be accepted, once the shell is free. */
  get isUsable(): boolean {
    return this.phase === "open" && !this.brokenBy;
  }

  /** Where the session is in its life. */
  get state(): SessionState {
    if (this.phase !== "open") return this.phase;
    if (this.brokenBy) return "broken";
    return this.lease.holder ? "busy" : "idle";
  }

  /**
   * Lists what must not be shown.
   *
   * @returns The secrets and the password that the caller's configuration has now, and the added secrets.
   */
  secrets(): SecretLists {
    return this.secretStore.lists(secretsOf(this.config));
  }

  /**
   * Hides the session's secrets in an error that is about to be raised.
   *
   * @param thrown - The error.
   * @returns One that is safe to show.
   */
  masked(thrown: unknown): Error {
    return maskError(toError(thrown), createMask(...this.secrets()));
  }

  /**
   * Refuses work that the session cannot take.
   *
   * @param copiesState - Whether the work only copies the state.
   * @throws {SessionError} When it is closed, broken or busy.
   */
  checkAvailable(copiesState: boolean): void {
    if (!this.isUsable) throw this.whyUnusable();
    this.lease.check(copiesState);
  }

  /**
   * Says why the session takes no more work.
   *
   * @returns The error for a session that is not usable.
   */
  whyUnusable(): SessionError {
    if (this.phase !== "open")
      return new SessionClosedError(verbatim(`The session is ${this.phase}`));
    const cause = this.brokenBy as Error;
    return new SessionBrokenError(phrase`The session is broken, so open a new one: ${cause}`, {
      cause,
    });
  }

  /**
   * Accepts a command.
   *
   * @param mode - How it came.
   * @param command - What the caller gave as the command.
   * @param options - What the caller gave as its options.
   * @param under - The settings under those options.
   * @returns The command, started or queued.
   * @throws {ShellError} When it is refused.
   */
  submit(
    mode: Submission["mode"],
    command: unknown,
    options: unknown,
    under: Settings = this.#defaults,
  ): Execution {
    let execution: Execution;
    try {
      const checked = checkCommand(command, "A command");
      const settings =
        options === undefined
          ? under
          : mergeSettings(under, checkCommandOptions(options, "options"));
      if (settings.input) this.lease.checkInput(settings.input);
      this.checkAvailable(mode === "background");
      // V8 caches what a template makes of a number, and those survivors would grow the young heap.
      const id = `${this.id}-${(this.submitted + 1).toFixed()}`;
      execution = new Execution(this, { id, mode, command: checked, settings });
    } catch (thrown) {
      closeSource((options as CommandOptions | undefined)?.input);
      throw this.masked(thrown);
    }
    this.submitted++;
    this.runtime.record?.({
      type: mode,
      commandId: execution.id,
      command: execution.io.request.command,
    });
    execution.submit();
    return execution;
  }

  /**
   * Breaks the session for good, and ends all it has, so that nothing waits for a `close`.
   *
   * @param cause - Why. The first stands, and none counts once the driver is being closed.
   */
  break(cause: Error): void {
    if (this.brokenBy || this.#teardown) return;
    this.brokenBy = this.masked(cause);
    this.publish("broken");
    const reason = sessionLost(this.brokenBy);
    this.lease.cancelQueued(reason);
    for (const command of this.active.all) command.kill(reason);
    if (this.driver) void this.tearDown(0);
  }

  /**
   * Closes the driver, once, after every command has let go of it.
   *
   * @param graceMs - How long the shell and its processes get to end by themselves.
   * @returns What was found. It never rejects.
   */
  tearDown(graceMs: number): Promise<Containment & Partial<DriverShutdown>> {
    this.#teardown ??= Promise.all(this.active.all.map((command) => command.released.opened)).then(
      () =>
        contain(this.clock, graceMs + this.#defaults.timeouts.forceStop, () =>
          this.driver.close(graceMs),
        ),
    );
    return this.#teardown;
  }

  /**
   * Tells any tracer of a step in the session's life.
   *
   * @param type - The step.
   */
  publish(type: SessionDiagnostic["type"]): void {
    const reason = this.brokenBy?.message;
    SESSION_CHANNEL.publish({
      type,
      sessionId: this.id,
      backend: this.backend.name,
      reason,
    } satisfies SessionDiagnostic);
  }
}
