import type { Duplex, Writable } from "node:stream";
import type { Redactor } from "../diagnostics/redactor.js";
import { CaptureError } from "../errors/families.js";
import { phrase, plainError } from "../errors/phrase.js";
import { toError } from "../errors/shell-error.js";
import { Latch } from "../time/latch.js";
import type { Backpressure, Sink } from "./backpressure.js";

/** Mirrors one stream to a writable that the caller owns, and so never ends it. */
export class TeeSink implements Sink {
  /** Opens when the writable has taken everything, or has been given up on. */
  readonly done: Latch = new Latch();
  readonly #target: Writable;
  readonly #backpressure: Backpressure;
  readonly #onFailure: (error: CaptureError) => void;
  readonly #redactor: Redactor | undefined;
  /** How many writes have not called back. */
  #pending: number = 0;
  #closed: boolean = false;

  /**
   * Starts with nothing written.
   *
   * @param target - The writable.
   * @param backpressure - Told how far behind it is.
   * @param onFailure - Told when mirroring stops early.
   * @param redactor - Masks what is mirrored, if that is wanted.
   */
  constructor(
    target: Writable,
    backpressure: Backpressure,
    onFailure: (error: CaptureError) => void,
    redactor: Redactor | undefined,
  ) {
    this.#target = target;
    this.#backpressure = backpressure;
    this.#onFailure = onFailure;
    this.#redactor = redactor;
  }

  /**
   * Mirrors bytes.
   *
   * @param data - Borrowed bytes.
   */
  write(data: Uint8Array): void {
    this.#send(this.#redactor?.write(data) ?? data);
  }

  /**
   * Gives up on a writable that is too slow.
   *
   * @param timeoutMs - How long it was given.
   */
  overloaded(timeoutMs: number): void {
    this.#fail(plainError(phrase`the writable was still behind after ${timeoutMs} ms`));
  }

  /** Takes the end of the stream. A write can still fail, so `done` opens only after the last. */
  close(): void {
    if (this.#redactor) this.#send(this.#redactor.flush());
    this.#closed = true;
    this.#update();
  }

  /**
   * Writes to the writable.
   *
   * @param data - Borrowed bytes.
   */
  #send(data: Uint8Array): void {
    if (this.done.isOpen || data.length === 0) return;
    const target = this.#target;
    try {
      this.#pending++;
      target.write(Buffer.from(data), (error) => this.#written(error));
      // The callback of a write that failed at once may come after the command's result is made.
      if (target.writable === false)
        throw target.errored ?? plainError(phrase`the writable is closed`);
      this.#update();
    } catch (thrown) {
      this.#fail(toError(thrown));
    }
  }

  /**
   * Takes the outcome of a write.
   *
   * @param error - Its error, if it failed.
   */
  #written(error: Error | null | undefined): void {
    this.#pending--;
    if (error) {
      // The same error is about to be emitted, and would end a host that isn't listening.
      if (this.#target.listenerCount("error") === 0) this.#target.once("error", () => {});
      this.#fail(error);
    } else this.#update();
  }

  /** Reports the backlog, and finishes once the stream has ended and none is left. */
  #update(): void {
    if (this.done.isOpen) return;
    const target = this.#target as Duplex;
    const { writableLength } = target;
    const waiting = this.#pending > 0 && writableLength > 0;
    // A PassThrough that nobody reads yet keeps its bytes for a caller who reads after the result.
    const isStore = "_transform" in target && target.readableFlowing === null;
    if (this.#closed && (!waiting || isStore)) this.finish();
    else this.#backpressure.report(this, waiting ? writableLength : 0);
  }

  /** Stops mirroring. What the writable has taken, it still writes. */
  finish(): void {
    this.done.open();
    this.#backpressure.report(this, 0);
  }

  /**
   * Stops mirroring early.
   *
   * @param cause - Why.
   */
  #fail(cause: Error): void {
    if (this.done.isOpen) return;
    this.finish();
    this.#onFailure(new CaptureError(phrase`tee stopped: ${cause}`, { cause }));
  }
}
