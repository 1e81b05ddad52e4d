import type { Readable } from "node:stream";
import type { CommandResult } from "./command-result.js";
import type { ExpectPattern, InputData } from "./input-plan.js";
import type {
  EventsOptions,
  ExpectOptions,
  LinesOptions,
  ReadableOptions,
  ReadOptions,
  SendOptions,
  WaitOptions,
} from "./options.js";
import type {
  CommandState,
  InputSummary,
  OutputEvent,
  ReadResult,
  SignalName,
  StreamName,
  TerminalSize,
} from "./reports.js";
import type { StreamResult } from "./stream-result.js";

/** What `expect` found. The match, and all before it, is consumed. */
export interface ExpectMatch {
  /** Which alternative matched; 0 for a single pattern. */
  readonly index: number;
  readonly match: string;
  /** The output since the last match, as far as the window reaches. */
  readonly before: string;
  /** An expression's capture groups, the first at index 0. */
  readonly groups: readonly (string | undefined)[];
  readonly stream: StreamName;
}

/** What became of one send. Submitted means handed to the transport, not read. */
export interface InputReceipt {
  readonly state: "submitted" | "partial" | "aborted";
  readonly accepted: number;
  readonly submitted: number;
}

/** A command's state at one moment, from memory. */
export interface CommandSnapshot {
  readonly commandId: string;
  readonly state: CommandState;
  readonly input: InputSummary;
  readonly stdout: StreamResult;
  readonly stderr: StreamResult;
  readonly terminal: StreamResult | null;
}

/** A live command. It is not a promise, and once finished it cannot touch a later command. */
export interface CommandHandle {
  readonly commandId: string;
  /** Waits for the result, and applies `check`. Its limits end only this wait. */
  wait(options?: WaitOptions): Promise<CommandResult>;
  /** Stops the command, or what a finished job left running, and gives its result without `check`. */
  stop(): Promise<CommandResult>;
  /**
   * Turns a guarded or isolated command into a background job. It resolves once the session is free:
   * with the state from before the command, unless the command ended first.
   */
  detach(): Promise<void>;
  /** Signals the command's programs and nothing else. Returns false if the command is not running. */
  signal(name: SignalName): boolean;
  /** Sends input, after any sent before. Needs `stdin: "manual"`. Nothing is ever sent twice. */
  send(data: InputData, options?: SendOptions): Promise<InputReceipt>;
  /** Sends input and a line feed. */
  sendline(data?: InputData, options?: SendOptions): Promise<InputReceipt>;
  /** Sends EOF after the input already sent. It does nothing when stdin is closed. */
  closeStdin(): Promise<void>;
  /** Waits for output, seen since the last match. Rejects with an `InteractionError` if it doesn't come. */
  expect(pattern: ExpectPattern, options?: ExpectOptions): Promise<ExpectMatch>;
  /** Follows live output. Leaving the loop ends only the subscription, and the next goes on from there. */
  events(options?: EventsOptions): AsyncIterableIterator<OutputEvent>;
  /** Follows live output as lines, without their LF or CRLF. */
  lines(options?: LinesOptions): AsyncIterableIterator<string>;
  /**
   * Gives one stream, from its first byte, and holds the command back for a slow consumer. It fails
   * unless the command succeeds and every byte came. Destroying it stops the command.
   */
  readable(options?: ReadableOptions): Readable;
  /** Gives, without waiting, the output since the last call, as far as the tail reaches. */
  read(options?: ReadOptions): ReadResult;
  /** Gives the rows that the command's terminal shows now. Needs the package `@xterm/headless`. */
  screen(): Promise<string>;
  /** Resizes the command's terminal. */
  resize(size: TerminalSize): void;
  snapshot(): CommandSnapshot;
}
