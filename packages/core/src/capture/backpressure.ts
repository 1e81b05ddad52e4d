import type { Clock, Timer } from "../contract/runtime.js";
import { after } from "../time/deadline.js";

/** A destination that can fall behind. */
export type Sink = object & {
  /** Gives up, because it has made no progress for too long. A sink without this may take its time. */
  overloaded?(timeoutMs: number): void;
};

/** A sink that is behind. */
interface Backlog {
  bytes: number;
  readonly deadline: Timer | undefined;
  /** Keeps a virtual clock from running past the sink's real work. */
  readonly hold: Timer | undefined;
}

/** Bytes a sink may have waiting before the command is held back: enough to keep a disk busy. */
const HIGH_WATER_BYTES: number = 1024 * 1024;

/**
 * The same once the command is ending. One that was held back could not finish its cleanup, and what
 * is still on its way, at most a pipe's or an SSH window's worth, would miss the drain deadline.
 */
const ENDING_HIGH_WATER_BYTES: number = 16 * 1024 * 1024;

/** Pauses a command's output while any of its sinks is behind. */
export class Backpressure {
  readonly #behind = new Map<Sink, Backlog>();
  readonly #clock: Clock;
  readonly #timeoutMs: number;
  readonly #setPaused: (paused: boolean) => void;
  #highWater: number = HIGH_WATER_BYTES;

  /**
   * Starts with the output flowing.
   *
   * @param clock - The session's clock.
   * @param timeoutMs - How long a sink that is behind may go without progress.
   * @param setPaused - Pauses or resumes the transport.
   */
  constructor(clock: Clock, timeoutMs: number, setPaused: (paused: boolean) => void) {
    this.#clock = clock;
    this.#timeoutMs = timeoutMs;
    this.#setPaused = setPaused;
  }

  /** Whether the output is being held back. */
  get paused(): boolean {
    return this.#behind.size > 0;
  }

  /**
   * Keeps a virtual clock from jumping over a sink's file operation. Bun does not report those.
   *
   * @returns What ends the wait, on such a clock.
   */
  holdClock(): Timer | undefined {
    return this.#clock.hold?.();
  }

  /**
   * Takes note of a sink's backlog.
   *
   * @param sink - The sink.
   * @param bytes - What it has yet to write; 0 once it has given up or finished.
   */
  report(sink: Sink, bytes: number): void {
    const { paused } = this;
    const known = this.#behind.get(sink);
    // Once the output has ended, only a sink with a deadline is waited for.
    const behind = bytes > this.#highWater && (this.#highWater > 0 || !!sink.overloaded);
    if (known && behind && bytes >= known.bytes) {
      known.bytes = bytes;
      return;
    }
    known?.deadline?.cancel();
    known?.hold?.cancel();
    if (behind) {
      const [clock, timeoutMs] = [this.#clock, this.#timeoutMs];
      const overloaded = sink.overloaded?.bind(sink, timeoutMs);
      const deadline = overloaded && after(clock, timeoutMs, overloaded);
      this.#behind.set(sink, { bytes, deadline, hold: clock.hold?.() });
    } else this.#behind.delete(sink);
    if (this.paused !== paused) this.#setPaused(!paused);
  }

  /** Makes room for the last output of a command that is ending. */
  relax(): void {
    this.#setHighWater(ENDING_HIGH_WATER_BYTES);
  }

  /** Counts any backlog from now on, as the output has ended and sinks are to finish. */
  close(): void {
    this.#setHighWater(0);
  }

  /**
   * Changes what counts as behind.
   *
   * @param bytes - The largest backlog that does not.
   */
  #setHighWater(bytes: number): void {
    this.#highWater = bytes;
    for (const [sink, backlog] of this.#behind) this.report(sink, backlog.bytes);
  }
}
