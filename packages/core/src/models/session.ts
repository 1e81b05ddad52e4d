import type { SessionCapabilities } from "./capabilities.js";
import type { Checkpoint } from "./checkpoint.js";
import type { CommandResult } from "./command-result.js";
import type { Command } from "./commands.js";
import type { CommandHandle } from "./handle.js";
import type { LateOutput } from "./late-output.js";
import type { CommandOptions } from "./options.js";
import type { SessionState, ShutdownReport } from "./reports.js";
import type { SessionConfig } from "./session-config.js";
import type { TransferOptions } from "./transfer.js";

/** A session's state at one moment, from memory. */
export interface SessionSnapshot {
  readonly sessionId: string;
  readonly backend: string;
  readonly state: SessionState;
  /** The command that has the shell, if any. */
  readonly activeCommandId: string | null;
  readonly queued: number;
  readonly backgroundJobs: number;
  /** How many commands have been accepted. */
  readonly submitted: number;
}

/** The body of `shell.command`. */
export type CommandScope = (handle: CommandHandle) => unknown;

/**
 * One persistent shell, which runs one command or state operation at a time. Each of those is refused
 * with a `SessionError` when the session is busy, broken or closed.
 */
export interface ShellSession extends AsyncDisposable {
  readonly config: SessionConfig;
  readonly capabilities: SessionCapabilities;
  /** False once the session is broken or closing. It is never replaced silently. */
  readonly isUsable: boolean;
  /** Runs a command to its end. */
  run(command: Command, options?: CommandOptions): Promise<CommandResult>;
  /**
   * Starts a command and hands it to `scope`. When that returns, stdin closes and the command is
   * awaited; when it throws, the command is stopped and the error passed on.
   */
  command(command: Command, scope: CommandScope): Promise<CommandResult>;
  command(
    command: Command,
    options: CommandOptions | undefined,
    scope: CommandScope,
  ): Promise<CommandResult>;
  /** Registers a command at once. The session owns it whether or not anyone waits. */
  submit(command: Command, options?: CommandOptions): CommandHandle;
  /** Starts a job in a copy of the state. It leaves the session free, and ends with it. */
  background(command: Command, options?: CommandOptions): Promise<CommandHandle>;
  /** Changes folder. A missing one is a `SessionStateError`. */
  chdir(path: string | URL): Promise<void>;
  setEnv(name: string, value: string): Promise<void>;
  unsetEnv(name: string): Promise<void>;
  getCwd(): Promise<string>;
  /** Reads one exported variable, or all of them. */
  getEnv(name: string): Promise<string | undefined>;
  getEnv(): Promise<Record<string, string>>;
  /** Proves that the shell answers. It rejects otherwise. */
  ping(): Promise<true>;
  /**
   * Copies a file or a folder from the host to the path `to`, which is relative to the session's
   * folder. Each file appears whole or not at all.
   */
  upload(from: string | URL, to: string | URL, options?: TransferOptions): Promise<void>;
  /** Copies the other way: `from` is relative to the session's folder, and `to` is on the host. */
  download(from: string | URL, to: string | URL, options?: TransferOptions): Promise<void>;
  /** Saves the state, for `config.restore`. The value may hold secrets. */
  checkpoint(): Promise<Checkpoint>;
  /** Opens a new session with a copy of the state. It closes with this one, if not before. */
  fork(): Promise<ShellSession>;
  /** Takes what processes have written after their command ended, since the last call. */
  lateOutput(): LateOutput[];
  /** Hides a value from now on as `config.secrets` are hidden, in running commands and forks too. */
  addSecret(value: string): void;
  snapshot(): SessionSnapshot;
  /** Ends the shell and all it started. Every call gives the same report. */
  close(): Promise<ShutdownReport>;
}

/** A session as `useShellSession` sees it. */
export interface OpenableSession extends ShellSession {
  /** Starts the shell and runs `startup`. */
  open(): Promise<void>;
  /**
   * Checks a closed session whose callback returned, and may throw. Nothing else calls it: a disposer
   * or a `finally` cannot see an error on its way out, and would hide it.
   */
  verify?(): void;
}

/** What `config._sessionCls` holds. */
export type SessionClass = new (config: SessionConfig) => OpenableSession;
