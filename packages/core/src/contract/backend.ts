import type { SessionCapabilities } from "../models/capabilities.js";
import type { Environment } from "../models/environment.js";
import type { CommandObserver, CommandRequest, Containment, DriverCommand } from "./command.js";

/** What users put in `config.backend`. Nothing starts until `open`. */
export interface Backend {
  readonly name: string;
  /** The frontend refuses every request that needs a capability that is false here. */
  readonly capabilities: SessionCapabilities;
  /** What tells two backends of one name apart, as JSON, for a config's `equals` and `toJSON`. */
  readonly settings?: Readonly<Record<string, unknown>>;
  /** Throws a `ShellError` for a command this backend cannot run exactly, before it is queued. */
  checkCommand?(request: CommandRequest): void;
  /** Throws a `ShellError` for a variable that `setEnv`, `unsetEnv` or option `env` cannot carry. */
  checkVariable?(name: string, value: string | undefined): void;
  /**
   * Throws a `ConfigurationError` that says what is wrong with a checkpoint's state, which may have
   * been read from a file. The message must not quote a value, since it may be a secret.
   */
  checkState?(state: unknown): void;
  /** Starts a shell. On failure or abort, it releases what it made before it rejects. */
  open(context: DriverContext): Promise<Driver>;
}

/** What a driver starts from. */
export interface DriverContext {
  readonly sessionId: string;
  readonly cwd: string | undefined;
  readonly env: Environment;
  readonly inheritEnv: boolean;
  /**
   * A state from `Driver.checkpoint` that has passed `checkState`. The shell is launched as usual, and
   * this then replaces its state, variables included. `cwd`, if given, replaces the state's folder.
   */
  readonly restore?: unknown;
  /** Whether `restore` is from a live session, whose folder is to be kept even if it has been deleted. */
  readonly isFork?: boolean;
  /** Aborts when the startup deadline passes. */
  readonly signal: AbortSignal;
  /** Reports that the shell died while it ran no command. The frontend then closes the driver. */
  lost(cause: Error): void;
}

/** How a shell ended. */
export interface DriverShutdown extends Containment {
  /** Whether anything had to be killed. */
  readonly forced: boolean;
}

/**
 * One live shell. The frontend runs one command or state operation at a time, besides background
 * jobs. A state operation that the shell declines rejects with a `SessionStateError`,
 * `ConfigurationError` or `MockExpectationError`; any other rejection breaks the session.
 * An idle driver must not keep the host alive.
 */
export interface Driver {
  /** Capabilities of the backend that this shell turned out to lack, as false. True adds none. */
  readonly capabilities?: Partial<SessionCapabilities>;
  /** Makes the object for one command. Its work starts in `prepare`. */
  createCommand(request: CommandRequest, observer: CommandObserver): DriverCommand;
  chdir(path: string): Promise<void>;
  /** Exports a variable, or removes it when `value` is undefined. */
  setEnv(name: string, value: string | undefined): Promise<void>;
  getCwd(): Promise<string>;
  getEnv(name: string): Promise<string | undefined>;
  getEnvironment(): Promise<Record<string, string>>;
  ping(): Promise<void>;
  /** Gives the shell's state as JSON data, for `DriverContext.restore`. Needs capability `checkpoints`. */
  checkpoint?(): Promise<unknown>;
  /**
   * Ends the shell and all it started, by force once `graceMs` has passed, and releases everything.
   * It is called once, in any state, even while a state operation is pending.
   */
  close(graceMs: number): Promise<DriverShutdown>;
}
