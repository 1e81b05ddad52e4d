import type { MockBehavior, RecordedCall, RecordedLateOutput } from "../scenario/expectation.js";

/** The version that is written. It adds placeholders, pools and some steps to version 1, which is still read. */
export const FORMAT_VERSION: number = 2;

/** The driver operations, besides commands, whose replies are recorded. */
export const STATE_CALLS = [
  "open",
  "chdir",
  "setEnv",
  "getCwd",
  "getEnv",
  "getEnvironment",
  "ping",
  "checkpoint",
] as const;

/** What a shell replied to one operation. */
export interface Reply extends RecordedCall {
  readonly call: (typeof STATE_CALLS)[number];
  /** The path for `chdir`, or the variable's name. */
  readonly argument?: string;
  /** The answer to `getCwd` or `getEnv`; absent for an unset variable. */
  readonly value?: string;
  /** For `getEnvironment`: how the answer differed from the host's own environment. */
  readonly set?: Readonly<Record<string, string | undefined>>;
  readonly unset?: readonly string[];
  /** For `open`: the capabilities of the backend that this shell turned out to lack. */
  readonly lacks?: readonly string[] | undefined;
  readonly error?: { readonly code?: string; readonly message?: string };
}

/** One command. It has `process` or `script`, and data in it is text or `{ base64 }`. */
export interface RecordedCommand extends MockBehavior, RecordedCall {
  /** The program, then its arguments. */
  readonly process?: readonly string[];
  readonly script?: string;
  /** Whether `***` in those stands for any text. */
  readonly wildcards?: boolean;
  readonly late?: readonly RecordedLateOutput[];
}

/** One session's commands and replies, each in order. */
export interface RecordedSession<Command = RecordedCommand> {
  /** The same for sessions that were open together, any of which may replay a call of another. */
  readonly pool?: number;
  readonly commands: readonly Command[];
  readonly state: readonly Reply[];
}
