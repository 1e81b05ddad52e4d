import type { Readable } from "node:stream";
import type { Backpressure } from "./backpressure.js";
import type { Cursor, StreamLog } from "./stream-log.js";

/** Marks the streams that `readable()` makes. It is registered so that every copy of core knows them. */
export const COMMAND_OUTPUT: unique symbol = Symbol.for("shell-next.output");

/**
 * Feeds one stream to a Node `Readable`, and holds the command back for as long as its consumer needs.
 * Bytes wait in the log and not in the `Readable`, so that a failure comes after all that preceded it.
 */
export class ReadableSink {
  readonly readable: Readable;
  readonly #log: StreamLog;
  readonly #cursor: Cursor;
  readonly #backpressure: Backpressure;
  /** Whether the consumer is waiting for a chunk. */
  #wanted: boolean = false;
  /** How the stream ends, once the command's result is known. */
  #ending: { readonly error: Error | undefined } | undefined;

  /**
   * Starts at the stream's first byte.
   *
   * @param log - The stream.
   * @param backpressure - Told how far behind the consumer is.
   * @param onDestroy - Told when the `Readable` is destroyed, for whatever reason.
   */
  constructor(log: StreamLog, backpressure: Backpressure, onDestroy: () => void) {
    this.#log = log;
    this.#cursor = log.open(log.start.lost ? log.now : log.start, Infinity);
    this.#backpressure = backpressure;
    // Importing the module would cost every app, whether or not it streams.
    this.readable = new (process.getBuiltinModule("node:stream").Readable)({
      highWaterMark: 0,
      read: () => {
        this.#wanted = true;
        this.update();
      },
      destroy: (error, done) => {
        this.#leave();
        onDestroy();
        done(error);
      },
    });
    Object.defineProperty(this.readable, COMMAND_OUTPUT, { value: true });
    this.update();
  }

  /** Gives a waiting consumer the next chunk or the end, and reports what is left. */
  update(): void {
    const { readable } = this;
    const event = this.#wanted ? this.#log.get(this.#cursor.index) : undefined;
    if (event) this.#cursor.index++;
    this.#backpressure.report(this, this.#log.lag(this.#cursor));
    if (event) {
      this.#wanted = false;
      readable.push(event.data);
    } else if (this.#wanted && this.#ending) {
      if (this.#ending.error) readable.destroy(this.#ending.error);
      else readable.push(null);
    }
  }

  /**
   * Ends the stream after the bytes that are waiting.
   *
   * @param error - Why it is not whole, if it is not.
   */
  end(error: Error | undefined): void {
    this.#ending = { error };
    this.update();
  }

  /**
   * Gives no byte at all, since the first ones are gone. The command is not held back for it.
   *
   * @param error - What the first read fails with.
   */
  refuse(error: Error): void {
    this.#leave();
    this.end(error);
  }

  /** Lets go of the bytes that are waiting, and of the command. */
  #leave(): void {
    this.#log.close(this.#cursor);
    this.#cursor.index = Infinity;
    this.#backpressure.report(this, 0);
  }
}
