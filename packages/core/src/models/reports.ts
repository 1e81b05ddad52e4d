/** One of the output streams that a command can have. */
export type StreamName = "stdout" | "stderr" | "terminal";

/** A POSIX signal, such as `SIGINT`. */
export type SignalName = NodeJS.Signals;

/** Why a command ended, apart from its exit code. */
export type Outcome =
  | "exited"
  | "timeout"
  | "stopped"
  | "startup_failure"
  | "input_failure"
  | "output_failure"
  | "session_lost"
  | "internal_failure";

/** A session moves down this list; only `idle` and `busy` alternate. */
export type SessionState = "starting" | "idle" | "busy" | "broken" | "closing" | "closed";

/** A command moves down this list, and may skip states. */
export type CommandState =
  "queued" | "preparing" | "running" | "stopping" | "finalizing" | "finished";

/** A terminal's size, in character cells. */
export interface TerminalSize {
  readonly columns: number;
  readonly rows: number;
}

/** The shell's own account of a command. The optional fields are for shells that keep more than a code. */
export interface CommandStatus {
  /** Null when the command never ran, a stop ended it without a code of its own, or its status never came. */
  readonly code: number | null;
  /** Whether the last statement succeeded. */
  readonly lastSuccess?: boolean;
  /** The exit code of the last program that this command ran, or null if it ran none. */
  readonly nativeExitCode?: number | null;
  /** The message of the error that ended the script, or null. */
  readonly terminatingError?: string | null;
}

/** Monotonic milliseconds. */
export interface CommandTiming {
  readonly submittedAt: number;
  /** Null when the command never reached execution. */
  readonly startedAt: number | null;
  readonly finishedAt: number;
  /** From `startedAt` to `finishedAt`; 0 when the command never started. */
  readonly duration: number;
}

/** Why capture of a stream ended. */
export type StreamEnd = "eof" | "drain_timeout" | "forced" | "truncated" | "failed" | "not_started";

/** One piece of live output. */
export interface OutputEvent {
  readonly commandId: string;
  /** Counts from 0 across the command's streams. */
  readonly sequence: number;
  readonly stream: StreamName;
  /** Where `data` starts in its stream, in bytes. */
  readonly offset: number;
  readonly data: Buffer;
  /** Monotonic milliseconds. */
  readonly timestamp: number;
  /** Where capture put these bytes: in the bounded tail, on their way to a file, or nowhere. */
  readonly persistence: "memory" | "pending" | "discarded";
  /** The shell's own label, such as `warning`. */
  readonly logicalStream: string | undefined;
}

/** What is new in a command's output. */
export interface ReadResult {
  readonly text: string;
  /** How many new bytes are not in `text`, because the tail had dropped them or they are binary. */
  readonly omitted: number;
}

/** What became of a command's input. Submitted means handed to the transport, not read. */
export interface InputSummary {
  readonly mode: "closed" | "manual" | "plan" | "stream";
  /**
   * `none`: nothing was sent. `accepted`: a send is under way. `submitted`: all of it went.
   * `partial`: the command ended or closed its input first. `aborted`: a stop cut it short.
   */
  readonly state: "none" | "accepted" | "submitted" | "partial" | "aborted" | "failed";
  /** Bytes taken from the caller. */
  readonly accepted: number;
  /** Bytes handed to the transport. */
  readonly submitted: number;
  readonly closed: boolean;
}

/** What became of a privilege request. */
export interface PrivilegeReport {
  readonly requirement: "inherited" | "elevated";
  readonly targetIdentity: string | null;
  readonly authenticated: boolean;
  /** How many passwords were asked for; 0 on cached credentials. */
  readonly attempts: number;
}

/** What it took to end a command. */
export interface CleanupReport {
  readonly softStop: boolean;
  readonly forced: boolean;
  /** Whether a check found its processes gone. Null when nothing had to be stopped. */
  readonly contained: boolean | null;
  readonly errors: readonly Error[];
}

/** What it took to close a session. */
export interface ShutdownReport {
  readonly sessionId: string;
  /** Whether the session had broken before it was closed. */
  readonly broken: boolean;
  /** How many running commands and background jobs were stopped. */
  readonly stopped: number;
  /** How many queued commands and operations never started. */
  readonly cancelled: number;
  readonly forced: boolean;
  /** True only when a check found no process left. */
  readonly contained: boolean;
  readonly errors: readonly Error[];
}
