import type { ShellError } from "@shell-next/core";
import { toError } from "@shell-next/core/internal";
import type { CommandLog } from "./command-log.js";
import type { Reply } from "./format.js";
import type { RunLog } from "./run-log.js";

/** What one real session did. */
export class SessionLog {
  readonly run: RunLog;
  /** The same for sessions of one backend with the same settings, which alone can share work. */
  readonly backendKey: string;
  readonly commands: CommandLog[] = [];
  readonly state: Reply[] = [];
  /** When it began to open, in the order of calls. */
  readonly openedAt: number;
  /** When it began to close, in the same order. */
  closedAt = Infinity;
  /** How often the app has called `shell.lateOutput`. */
  lateReads = 0;

  /**
   * Counts as open from now.
   *
   * @param run - The recording.
   * @param backendKey - What identifies its backend.
   */
  constructor(run: RunLog, backendKey: string) {
    this.run = run;
    this.backendKey = backendKey;
    this.openedAt = run.nextOrder();
  }

  /**
   * Logs a state operation and its reply.
   *
   * @param asked - The operation.
   * @param work - The real driver's reply.
   * @param describe - Picks what to keep of that reply.
   * @returns The reply.
   */
  async note<Value>(
    asked: Reply,
    work: Promise<Value>,
    describe?: (value: Value) => Partial<Reply>,
  ): Promise<Value> {
    const order = this.run.nextOrder();
    try {
      const value = await work;
      this.state.push({ ...asked, ...describe?.(value), order });
      return value;
    } catch (thrown) {
      const { code, message } = toError(thrown) as ShellError;
      this.state.push({ ...asked, error: { code, message }, order });
      if (asked.call === "open") this.closedAt = this.run.nextOrder();
      throw thrown;
    }
  }
}
