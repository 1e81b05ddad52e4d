import type { Awaitable } from "@shell-next/core/driver";
import type { OutputSink } from "@shell-next/core/platform";
import { createMarker, type FlushableOutput, MarkerScanner } from "@shell-next/native";

/** Bytes held for a paused sink before the agent is told to stop sending. Short pauses then cost nothing. */
const MAX_HELD_BYTES = 1_048_576;

/** Milliseconds to wait for an end of stream that a reply has just overtaken, before asking for a flush. */
const END_WAIT_MS = 20;

/** What an output needs of the pump that serves it. */
export interface OutputSource {
  readonly path: string;
  setFlowing(isFlowing: boolean): void;
  flush(marker: Buffer, watch: (done: () => void) => void): Promise<void>;
}

/** A flush whose marker is on its way. */
interface Flush {
  readonly scanner: MarkerScanner;
  done(): void;
}

/** One command's use of an output FIFO on the machine. */
export class RemoteOutput implements FlushableOutput {
  readonly path: string;
  readonly #pump: OutputSource;
  readonly #sink: OutputSink;
  readonly #held: Buffer[] = [];
  #heldBytes = 0;
  #isPaused = false;
  #isReleased = false;
  /** Set once the FIFO has no writer left, or the link has ended. */
  #end: { readonly error: Error | undefined } | undefined;
  #isEndReported = false;
  /** Whether the command has had time to learn that a dead link ended its shell. */
  #mayReportError = false;
  #flush: Flush | undefined;
  /** Resolves when the last flush that was asked for is over. */
  #flushed: Promise<void> = Promise.resolve();
  /** Ends the wait in `finish`. */
  #onEnd: (() => void) | undefined;

  /**
   * Takes a pump's bytes from now on.
   *
   * @param pump - The FIFO.
   * @param sink - Receives them.
   */
  constructor(pump: OutputSource, sink: OutputSink) {
    this.path = pump.path;
    this.#pump = pump;
    this.#sink = sink;
  }

  /**
   * Takes bytes from the link.
   *
   * @param data - The bytes, which may hold a flush's marker.
   */
  receive(data: Buffer): void {
    const flush = this.#flush;
    const rest = flush ? flush.scanner.scan(data, (before) => this.#accept(before)) : data;
    if (!rest) return;
    this.#flush = undefined;
    flush?.done();
    if (rest.length > 0) this.#accept(rest);
  }

  /**
   * Takes the end of the stream.
   *
   * @param error - Why, unless no writer is left.
   * @returns Whether the FIFO can be lent again, which it cannot while a marker may still come.
   */
  receiveEnd(error?: Error): boolean {
    const flush = this.#flush;
    this.#flush = undefined;
    flush?.scanner.release((rest) => this.#accept(rest));
    flush?.done();
    this.#end = { error };
    this.#onEnd?.();
    if (error || this.#held.length === 0) this.#deliverHeld();
    return !flush;
  }

  /**
   * Holds delivery back, or lets it flow.
   *
   * @param paused - Which.
   */
  setPaused(paused: boolean): void {
    this.#isPaused = paused && !this.#isReleased;
    // The sink may be in the middle of passing on earlier bytes, which these must not overtake.
    queueMicrotask(() => {
      while (!this.#isPaused && this.#held.length > 0) this.#deliverOne();
      if (this.#held.length === 0) this.#deliverHeld();
    });
  }

  /**
   * Waits for what the command wrote, which its status may have overtaken.
   *
   * @returns A promise, unless the stream has ended.
   */
  finish(): Awaitable<void> {
    if (this.#end) return this.#reportErrorSoon();
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.#fetch().then(resolve), END_WAIT_MS);
      const earlier = this.#onEnd;
      this.#onEnd = () => {
        clearTimeout(timer);
        earlier?.();
        this.#reportErrorSoon();
        resolve();
      };
    });
  }

  /**
   * Delivers every byte that has been written, even when paused.
   *
   * @returns A promise, unless the stream has ended.
   */
  flush(): Awaitable<void> {
    return this.#end ? this.#deliverHeld() : this.#fetch().then(() => this.#deliverHeld());
  }

  /**
   * Flushes and lets go. Later bytes go to the sink's `late`.
   *
   * @returns A promise, unless the stream has ended.
   */
  release(): Awaitable<void> {
    const letGo = (): void => {
      this.#mayReportError = true;
      this.#deliverHeld();
      this.#isPaused = false;
      this.#isReleased = true;
    };
    return this.#end || this.#isReleased ? letGo() : this.#fetch().then(letGo);
  }

  /**
   * Reports a dead link once the finished command has said how it ended. The link took the shell with
   * it, and a stream that failed first would hide that behind `output_failure`.
   */
  #reportErrorSoon(): void {
    if (!this.#end?.error) return;
    setImmediate(() => {
      this.#mayReportError = true;
      this.#deliverHeld();
    });
  }

  /**
   * Has the agent write a marker into the FIFO, and waits until it comes back or the stream ends.
   *
   * @returns When all that was written before has reached the host.
   */
  #fetch(): Promise<void> {
    this.#flushed = this.#flushed.then(async () => {
      if (this.#end) return;
      const marker = createMarker();
      await this.#pump.flush(marker, (done) => {
        this.#flush = { scanner: new MarkerScanner(marker), done };
      });
    });
    return this.#flushed;
  }

  /**
   * Delivers the command's own bytes, or holds them.
   *
   * @param data - The bytes.
   */
  #accept(data: Buffer): void {
    if (this.#isReleased) this.#sink.late?.(data);
    else if (!this.#isPaused && this.#held.length === 0) this.#sink.data(data);
    else {
      this.#held.push(data);
      this.#heldBytes += data.length;
      if (this.#heldBytes > MAX_HELD_BYTES && !this.#flush) this.#pump.setFlowing(false);
    }
  }

  /** Delivers the oldest bytes that are held. */
  #deliverOne(): void {
    const data = this.#held.shift() as Buffer;
    this.#heldBytes -= data.length;
    this.#sink.data(data);
  }

  /** Delivers all that is held, and then the end or what comes next. */
  #deliverHeld(): void {
    while (this.#held.length > 0) this.#deliverOne();
    if (!this.#end) this.#pump.setFlowing(true);
    else if (this.#end.error && !this.#mayReportError) return;
    else if (!this.#isEndReported && !this.#isReleased) {
      this.#isEndReported = true;
      this.#sink.end(this.#end.error);
    }
  }
}
