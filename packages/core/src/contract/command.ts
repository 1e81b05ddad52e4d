import type { ShellError } from "../errors/shell-error.js";
import type { Command } from "../models/commands.js";
import type { Environment } from "../models/environment.js";
import type { CommandStatus, SignalName, StreamName, TerminalSize } from "../models/reports.js";
import type { Transfer } from "../models/transfer.js";

/** A value, or a promise of one. A plain value spares the frontend a deadline timer. */
export type Awaitable<Value> = Value | Promise<Value>;

/** What was found after processes were told to end. */
export interface Containment {
  /** True only when a check found none of them left. */
  readonly contained: boolean;
  readonly errors?: readonly Error[];
}

/** One command, validated and checked against the backend's capabilities. */
export interface CommandRequest {
  readonly id: string;
  readonly command: Command;
  /** The streams to deliver and end: both, `stdout` alone under `mergeStderr`, or `terminal`. */
  readonly streams: readonly StreamName[];
  /** False when the command is to read EOF at once; `write` and `closeStdin` are then never called. */
  readonly stdin: boolean;
  /** The folder for this command only. A script's other changes to the session still persist. */
  readonly cwd: string | undefined;
  /** Variables for this command only. */
  readonly env: Environment | undefined;
  /** Run a script in a copy of the state. */
  readonly isolated: boolean;
  /**
   * The command must not cost the session: `exit`, `exec`, a fatal error or `forceStop` ends only the
   * command. It may be a program, isolated or elevated, but is never a background job.
   */
  readonly guarded: boolean;
  /** Whether `detach` may be called: the command is guarded or isolated, and its caller has a handle. */
  readonly detachable: boolean;
  /** Run in a copy of the state, apart from the shell, and call `detached` once it is running. */
  readonly background: boolean;
  readonly mergeStderr: boolean;
  readonly terminal: TerminalSize | undefined;
  /** Set when a person types the input at the host's terminal. It may hold passwords, so keep no record of it. */
  readonly hostTerminal?: true;
  readonly elevation: Elevation | undefined;
  /** A copy to make in place of running `command`, which then only describes it. Needs `fileTransfer`. */
  readonly transfer?: Transfer | undefined;
}

/** A request to run as another user. */
export interface Elevation {
  readonly targetIdentity: string | undefined;
  readonly strictCleanup: boolean;
  /**
   * Asks for the next password, which holds no CR, LF or NUL. Absent when authentication may not be
   * interactive. Rejects with a `PrivilegeAuthenticationError` once the attempts are spent or the
   * provider fails, and as soon as the command is stopped.
   */
  readonly password: (() => Promise<Uint8Array>) | undefined;
}

/** Where a driver reports on one command. After `release`, only `lateOutput` is heard. */
export interface CommandObserver {
  /** Delivers output. `data` is only borrowed: the driver may reuse it when the call returns. */
  output(stream: StreamName, data: Uint8Array, logicalStream?: string): void;
  /** Reports that no writer is left (`eof`), that bytes were lost on the way, or that reading failed. */
  ended(stream: StreamName, end: "eof" | "truncated" | "failed", cause?: Error): void;
  /** Reports that elevation was granted, with or without a password. */
  authenticated(): void;
  /** Reports that a background job is running and the shell is free. */
  detached(): void;
  /**
   * Delivers what a process wrote to one of the command's streams after `release`. `data` is only
   * borrowed. Needs capability `lateOutput`.
   */
  lateOutput(stream: StreamName, data: Uint8Array): void;
}

/** How a command ended, as far as the driver knows. */
export interface CommandExit {
  readonly status: CommandStatus;
  /** The shell's own verdict. Defaults to whether `status.code` is 0. */
  readonly success?: boolean;
  /** Why the command itself never ran: a `CommandStartupError` or a `PrivilegeError`. */
  readonly startupError?: ShellError;
  /** Why the command could not go on with the input it was given. */
  readonly inputError?: ShellError;
  /** Why the shell is gone or can no longer be trusted. The frontend then closes the driver. */
  readonly sessionLost?: Error;
  /**
   * Whether a script's changes to the state persist; if not, the state must be exactly as before it.
   * Defaults to whether the command was not forced. It is ignored for a script that ran in a copy.
   */
  readonly stateKept?: boolean;
  /** After `softStop`: whether the command's processes are gone. */
  readonly containment?: Containment;
  /**
   * After `softStop`: true when the driver had to kill the shell to stop the command safely. That
   * breaks the session, unless the command is guarded or a job.
   */
  readonly forced?: boolean;
  /**
   * For a job: ends what it left running, as `server &` does, within `graceMs` or else by force. It is
   * called at most once, if the job is stopped after it has ended, and may come after `release`.
   */
  readonly stopLeftovers?: (graceMs: number) => Promise<Containment>;
}

/**
 * The driver's side of one command. The frontend calls `prepare`, then `execute`, and last, whatever
 * happened, `release`. It owns every deadline.
 */
export interface DriverCommand {
  /**
   * Gets ready without running anything. A failure is a startup failure that leaves the session
   * usable, unless it is a `SessionError`. If `release` comes first, what arrives late is still freed.
   */
  prepare(): Awaitable<void>;
  /**
   * Runs the command, and resolves when its status is known or the shell is gone. After `softStop`,
   * that also waits for the command's other processes. A rejection breaks the session.
   */
  execute(): Promise<CommandExit>;
  /**
   * Sends input, one call at a time, and resolves to how many bytes the command's stdin took. That is all
   * of them unless the command ended or closed its input; it settles at the latest on `release`.
   */
  write(data: Uint8Array, secret: boolean): Promise<number>;
  closeStdin(): void;
  /** Holds output back, or lets it flow again, while storage catches up. */
  setPaused(paused: boolean): void;
  /**
   * Asks the command and all it started to end within `graceMs`. If asking takes time, return a promise
   * that resolves once it is done: the grace period starts then. Needs capability `softStop`.
   */
  softStop(graceMs: number): Awaitable<void>;
  /**
   * Kills the shell and all it started or, for a job or a guarded command, only that. A guarded
   * command's `execute` must then resolve within the `forceStop` deadline, with the shell free again or
   * with `sessionLost`.
   */
  forceStop(): Promise<Containment>;
  /**
   * Turns a running guarded or isolated command into a background job, and resolves once the shell is
   * free, with the state from before the command. Output, input and `execute` carry on. It is called at
   * most once, and never after a stop, though a stop may come while it is pending. If the command ends
   * first, resolve `execute` first, and then this. A `ShellError` other than a `SessionError` declines,
   * and the command runs on; any other rejection breaks the session. Needs capability `detach`.
   */
  detach?(): Promise<void>;
  /**
   * Sends a signal to the command's programs: never to the shell, a job or an earlier command's
   * processes. A failure becomes one of the result's secondary errors. Needs capability `signals`.
   */
  signal?(name: SignalName): Awaitable<void>;
  /** Needs capability `terminalMode`. */
  resize?(size: TerminalSize): void;
  /**
   * Delivers every byte already written, even when paused, and lets go of the command. Writers that
   * remain must neither block nor reach a later command.
   */
  release(): Awaitable<void>;
}
