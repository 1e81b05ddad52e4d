import type { Command } from "../models/commands.js";
import type { ExpectPattern } from "../models/input-plan.js";
import type { SignalName } from "../models/reports.js";
import type { Driver, DriverContext } from "./backend.js";

/** A pending callback. */
export interface Timer {
  cancel(): void;
}

/** The frontend's only source of time. */
export interface Clock {
  /** Monotonic milliseconds. */
  now(): number;
  schedule(delayMs: number, callback: () => void): Timer;
  /**
   * Says that the frontend is waiting for the host's own work, such as a stream. A virtual clock then
   * stands still until the hold is cancelled, so that no deadline overtakes that work.
   */
  hold?(): Timer;
}

/** An operation on a session or one of its commands, with its values as the caller gave them. */
export type SessionCall =
  | { readonly type: "open" | "close" | "getCwd" | "ping" | "checkpoint" | "fork" | "lateOutput" }
  | { readonly type: "chdir"; readonly path: string }
  | { readonly type: "setEnv"; readonly name: string; readonly value: string }
  | { readonly type: "addSecret"; readonly value: string }
  | { readonly type: "unsetEnv"; readonly name: string }
  | { readonly type: "getEnv"; readonly name: string | undefined }
  | {
      readonly type: "run" | "command" | "submit" | "background";
      readonly commandId: string;
      readonly command: Command;
    }
  | {
      readonly type: "send";
      readonly commandId: string;
      readonly data: Uint8Array;
      readonly secret: boolean;
    }
  | { readonly type: "expect"; readonly commandId: string; readonly pattern: ExpectPattern }
  | { readonly type: "signal"; readonly commandId: string; readonly name: SignalName }
  | {
      readonly type: "wait" | "stop" | "closeStdin" | "resize" | "detach";
      readonly commandId: string;
    };

/** What a `_sessionCls` replaces under the production frontend. */
export interface SessionRuntime {
  /** Defaults to a random one. Command ids are derived from it. */
  readonly sessionId?: string;
  readonly clock?: Clock;
  /** Stands in for `config.backend.open`. The backend's capabilities and checks still apply. */
  open?(context: DriverContext): Promise<Driver>;
  /** Stands in for `config.backend.checkState`, where `open` gives a driver with its own kind of state. */
  checkState?(state: unknown): void;
  /** Stands in for `config.backend.checkState`, where `open`'s drivers have states of their own. */
  checkState?(state: unknown): void;
  /** False keeps capture in memory even when `capture.directory` is set. */
  readonly captureFiles?: boolean;
  /** False runs `terminal: "inherit"` as `terminal: true`, and leaves the host's terminal alone. */
  readonly usesHostTerminal?: boolean;
  /** Sees every operation, in order. */
  record?(call: SessionCall): void;
}
