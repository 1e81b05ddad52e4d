import type { Writable } from "node:stream";
import type { Environment } from "./environment.js";
import type { InputData, InputPlan, StreamChoice } from "./input-plan.js";
import type { PrivilegeRequest } from "./privilege.js";
import type { StreamName, TerminalSize } from "./reports.js";

/** Every field optional, and `undefined` the same as absent. */
export type Optional<Shape> = { readonly [Key in keyof Shape]?: Shape[Key] | undefined };

/** Upper bounds, in milliseconds, on each phase around execution. None of them is a wait. */
export interface Timeouts {
  /** In the queue. */
  readonly acquire: number;
  /** Opening channels and capture files. */
  readonly prepare: number;
  /** The grace period between asking a command to end and killing it. */
  readonly softStop: number;
  /** Killing, and checking that nothing is left. */
  readonly forceStop: number;
  /** Waiting for writers that outlive the command. Bytes already written are never dropped. */
  readonly drain: number;
  /** Flushing capture files. */
  readonly finalize: number;
}

/** Where output goes. */
export interface Capture {
  /** How many of each stream's last bytes stay in memory. */
  readonly tailBytes: number;
  /** How many of each stream's first bytes stay in memory. */
  readonly headBytes: number;
  /** A folder, made if missing, in which each stream is written whole to a file of its own. */
  readonly directory?: string | undefined;
  /** The most bytes that one capture file may hold. Past it, `overload` applies. */
  readonly maxFileBytes?: number | undefined;
  /** Mask secrets in all output, or in none. Unset, only on the host's own stdout and stderr. */
  readonly redact?: boolean | undefined;
  /** Keep nothing. Bytes are still counted, matched and sent to subscribers. */
  readonly discard: boolean;
  /** When a file or `tee` fails, fills up or stalls: stop the command, or let it run without it. */
  readonly overload: "stop" | "truncate";
  /** How many milliseconds a file or `tee` that is behind may go without progress. */
  readonly overloadTimeout: number;
  /** How many bytes a subscriber may fall behind. */
  readonly subscriberBytes: number;
}

/** Where each stream is mirrored. The terminal stream goes with `stdout`. */
export interface TeeTargets {
  readonly stdout?: Writable | undefined;
  readonly stderr?: Writable | undefined;
}

/** Labels that come back on the result and in diagnostics. */
export type Tags = Readonly<Record<string, string | number | boolean | null>>;

/** Input to send whole. Node and web streams are async iterables. */
export type InputSource = InputData | AsyncIterable<InputData>;

/** How one command runs. Durations are milliseconds. */
export type CommandOptions = Optional<{
  /** The execution deadline. */
  timeout: number;
  /** A deadline on silence, restarted by any output. */
  idleTimeout: number;
  timeouts: Optional<Timeouts>;
  /** Throw the result's `error` when it is not a success. */
  check: boolean;
  /** Stops the command; the call then rejects with an `AbortError`. */
  signal: AbortSignal;
  stdin: "closed" | "manual" | InputPlan;
  /** Sent with backpressure, then EOF. Takes the place of `stdin`. */
  input: InputSource;
  capture: Optional<Capture>;
  privilege: PrivilegeRequest;
  tags: Tags;
  /** The folder for this command only. A relative one starts from the session's. */
  cwd: string | URL;
  /** Variables for this command only. */
  env: Environment;
  /** Run a script in a copy of the state; `exit` then ends only the script. */
  isolated: boolean;
  /** Keep the session whatever the command does: `exit`, `exec`, a fatal error or force ends only it. */
  guarded: boolean;
  /** Put both streams on one descriptor, as `stdout`, so that their order is true. */
  mergeStderr: boolean;
  /** Mirror live output: to the host's streams, to one writable, or to one for each stream. */
  tee: boolean | Writable | TeeTargets;
  /** Give the command a controlling terminal. Its output is then the `terminal` stream. `"inherit"` connects it to the host's own. */
  terminal: boolean | "inherit" | Optional<TerminalSize>;
}>;

/** Limits on one wait. Neither touches the command. */
export type WaitOptions = Optional<{ waitTimeout: number; signal: AbortSignal }>;

/** Where and how long to look for a pattern. Neither limit touches the command. */
export type ExpectOptions = Optional<{
  stream: StreamChoice;
  timeout: number;
  signal: AbortSignal;
}>;

/** `secret` hides the data wherever it would be shown, as `config.secrets` does. */
export type SendOptions = Optional<{ secret: boolean }>;

/** `plain` removes escape sequences, and applies carriage returns. */
export type TextOptions = Optional<{ plain: boolean }>;

/** Where a subscription starts: after what the last of its kind was given, which is the default, or now. */
export type EventsOptions = Optional<{ from: "unread" | "now" }>;

/** How to split live output into lines. */
export type LinesOptions = EventsOptions &
  TextOptions &
  Optional<{
    /** Defaults to stdout, or the terminal. */
    stream: StreamChoice;
    /** Also give each update of a line that is redrawn after a carriage return. */
    progress: boolean;
  }>;

/** What `read` gives. It reads every stream unless told which. */
export type ReadOptions = TextOptions & Optional<{ stream: StreamChoice }>;

/** Which stream `readable` gives. Defaults to stdout, or the terminal. */
export type ReadableOptions = Optional<{ stream: StreamName }>;
