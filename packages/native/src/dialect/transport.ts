import type { Awaitable, DriverCommand } from "@shell-next/core/driver";

/** What the interpreter opens for one command. */
export interface StreamPaths {
  /** Undefined when the command is to read EOF at once. */
  readonly stdin: string | undefined;
  readonly stdout: string;
  /** Undefined when it is to share the descriptor of `stdout`. */
  readonly stderr: string | undefined;
}

/** Carries one command's input and output. `release` is always called, after `open` has settled. */
export interface Transport
  extends Pick<DriverCommand, "write" | "closeStdin" | "setPaused" | "resize" | "release"> {
  open(): Awaitable<StreamPaths>;
  /** Has a pending `open` settle soon, since the command will not run. */
  abandon?(): void;
  /**
   * Says that the command has ended, so each stream ends once its writers are gone. It returns a
   * promise where output may still be on its way, and the command's end is reported after that.
   */
  finish(): Awaitable<void>;
  /** Waits until all that was written is delivered, where `finish` cannot do that at once. */
  flush?(): Promise<void>;
}
