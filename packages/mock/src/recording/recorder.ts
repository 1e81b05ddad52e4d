import {
  CaptureError,
  ConfigurationError,
  type SessionClass,
  type SessionConfig,
} from "@shell-next/core";
import type { Backend, Driver, DriverContext } from "@shell-next/core/driver";
import { ManagedSession, type SessionRuntime, secretsOf } from "@shell-next/core/internal";
import { recordDriver } from "./record-driver.js";
import { MAX_BYTES, RunLog } from "./run-log.js";
import { SessionLog } from "./session-log.js";
import { writeRecording } from "./write.js";

/** Records every session that is opened with a configuration, or with a copy of it. */
export class Recorder {
  readonly #run = new RunLog();
  /** By what each was opened with, in the order of opening. */
  readonly #sessions = new Map<DriverContext, SessionLog>();
  /** Their secrets can change while the app runs, so they are read again at the end. */
  readonly #configs = new Set<SessionConfig>();
  readonly #backend: Backend;

  /**
   * Puts itself into both `backend` and `_sessionCls`, since an app may replace either and keep the other.
   *
   * @param config - The configuration, which is changed.
   */
  constructor(config: SessionConfig) {
    const real = config.backend;
    this.#backend = {
      name: real.name,
      capabilities: real.capabilities,
      settings: real.settings,
      checkCommand: (request) => real.checkCommand?.(request),
      checkVariable: (name, value) => real.checkVariable?.(name, value),
      checkState: (state) => real.checkState?.(state),
      open: (context) => this.#open(real, context),
    };
    config.backend = this.#backend;
    config._sessionCls ??= this.#sessionClass();
    this.#addSecrets(config);
  }

  /**
   * Makes sure that the run is over.
   *
   * @throws {ConfigurationError} When a command is still running.
   */
  requireFinished(): void {
    if (
      [...this.#sessions.values()].some(({ commands }) => commands.some((log) => !log.released))
    ) {
      throw new ConfigurationError(
        "The callback of recordScenario returned while a command was still running: await the app's end",
      );
    }
  }

  /**
   * Writes all that was recorded.
   *
   * @param patterns - Option `placeholders`.
   * @returns JSON text.
   * @throws {ConfigurationError} When no session was opened.
   * @throws {CaptureError} When there was too much input and output.
   */
  write(patterns: readonly RegExp[] | false): string {
    if (this.#sessions.size === 0) {
      throw new ConfigurationError(
        "Nothing was recorded: open sessions with the config that recordScenario passes to its callback, and no _sessionCls",
      );
    }
    if (this.#run.bytes > MAX_BYTES) {
      throw new CaptureError(
        `A recording holds at most ${MAX_BYTES} bytes of input and output, and this run had ${this.#run.bytes}`,
      );
    }
    for (const config of this.#configs) this.#addSecrets(config);
    return writeRecording([...this.#sessions.values()], this.#run.secrets, patterns);
  }

  /**
   * Makes the class that hears of calls that never reach a driver, and records a session that has a backend of its own.
   *
   * @returns The class.
   */
  #sessionClass(): SessionClass {
    const runtimeFor = (config: SessionConfig): SessionRuntime => {
      const { backend } = config;
      this.#addSecrets(config);
      let opened: DriverContext;
      return {
        record: (call) => {
          if (call.type === "addSecret") this.#run.secrets.add(call.value);
          if (call.type === "lateOutput") (this.#sessions.get(opened) as SessionLog).lateReads++;
        },
        open: (context) => {
          opened = context;
          return backend.open === this.#backend.open
            ? backend.open(context)
            : this.#open(backend, context);
        },
      };
    };
    /** The production session, over a real driver that is recorded. */
    class RecordedSession extends ManagedSession {
      /**
       * Is called by `useShellSession`.
       *
       * @param config - The session's configuration.
       */
      constructor(config: SessionConfig) {
        super(config, runtimeFor(config));
      }
    }
    return RecordedSession;
  }

  /**
   * Hides a configuration's secrets, as they are now and at the end.
   *
   * @param config - The configuration.
   */
  #addSecrets(config: SessionConfig): void {
    this.#configs.add(config);
    for (const secret of secretsOf(config)) this.#run.secrets.add(secret);
  }

  /**
   * Opens a real session.
   *
   * @param backend - The real backend.
   * @param context - What to start from.
   * @returns A driver that behaves the same, and is recorded.
   */
  #open(backend: Backend, context: DriverContext): Promise<Driver> {
    const session = new SessionLog(this.#run, JSON.stringify([backend.name, backend.settings]));
    this.#sessions.set(context, session);
    return recordDriver(backend, context, session);
  }
}
