import { promises as files } from "node:fs";
import { dirname } from "node:path";
import { CaptureError } from "../errors/families.js";
import { phrase, plainError } from "../errors/phrase.js";
import { toError } from "../errors/shell-error.js";
import type { Backpressure, Sink } from "./backpressure.js";
import { inFileSlot } from "./file-slots.js";

/** Permission bits of capture files and new folders: output may hold secrets, so the owner's alone. */
const MODES = { file: 0o600, folder: 0o700 } as const;

/** One stream's capture file. Its operations run one after another, and none of them rejects. */
export class FileSink implements Sink {
  /** The file, once it exists. */
  path: string | null = null;
  /** Bytes that an fsync has confirmed. */
  committed: number = 0;
  /** Whether every byte it was given is written, synced and closed. */
  sealed: boolean = false;
  /** Whether it has stopped taking bytes. */
  failed: boolean = false;
  readonly #wanted: string;
  readonly #maxBytes: number;
  readonly #backpressure: Backpressure;
  readonly #onFailure: (error: CaptureError) => void;
  #file: files.FileHandle | undefined;
  #operations: Promise<void> = Promise.resolve();
  #batch: Buffer[] = [];
  #accepted: number = 0;
  #written: number = 0;
  /** Whether it failed by reaching its cap, in which case what it had accepted is still written. */
  #full: boolean = false;

  /**
   * Makes nothing until `open`.
   *
   * @param path - The file to make.
   * @param maxBytes - The most that it may hold.
   * @param backpressure - Told how far behind the file is.
   * @param onFailure - Told of the first failure.
   */
  constructor(
    path: string,
    maxBytes: number,
    backpressure: Backpressure,
    onFailure: (error: CaptureError) => void,
  ) {
    this.#wanted = path;
    this.#maxBytes = maxBytes;
    this.#backpressure = backpressure;
    this.#onFailure = onFailure;
  }

  /**
   * Makes the file, and never overwrites one.
   *
   * @returns When that is done or has failed.
   */
  open(): Promise<void> {
    return this.#enqueue(async () => {
      await files.mkdir(dirname(this.#wanted), { recursive: true, mode: MODES.folder });
      this.#file = await files.open(this.#wanted, "wx", MODES.file);
      this.path = this.#wanted;
    });
  }

  /**
   * Queues bytes. Those that arrive during a write go out together in the next.
   *
   * @param data - Borrowed bytes.
   */
  write(data: Uint8Array): void {
    if (this.failed) return;
    const fitting = Buffer.from(data.subarray(0, this.#maxBytes - this.#accepted));
    this.#accepted += fitting.length;
    if (this.#batch.push(fitting) === 1) void this.#enqueue(() => this.#flush());
    this.#backpressure.report(this, this.#accepted - this.#written);
    if (fitting.length === data.length) return;
    this.#fail(plainError(phrase`it reached capture.maxFileBytes, which is ${this.#maxBytes}`));
    this.#full = true;
  }

  /**
   * Syncs and closes the file, even after a failure, so that what was written is kept.
   *
   * @returns When that is done or has failed.
   */
  seal(): Promise<void> {
    return this.#enqueue(async () => {
      const file = this.#file;
      if (!file) return;
      await file.sync().finally(() => file.close());
      this.committed = this.#written;
      this.sealed = !this.failed;
    });
  }

  /**
   * Gives up on a disk that is too slow.
   *
   * @param timeoutMs - How long it was given.
   */
  overloaded(timeoutMs: number): void {
    this.#fail(plainError(phrase`storage was still behind after ${timeoutMs} ms`));
  }

  /**
   * Writes what has been queued.
   *
   * @returns When it is written.
   */
  async #flush(): Promise<void> {
    const file = this.#file as files.FileHandle;
    const batch = this.#batch;
    const end = this.#accepted;
    this.#batch = [];
    if (this.failed && !this.#full) return;
    const { bytesWritten } = await file.writev(batch);
    this.#written += bytesWritten;
    // A short write hides its error. Writing the rest either finishes the job or names the cause.
    if (this.#written < end) await file.writeFile(Buffer.concat(batch).subarray(bytesWritten));
    this.#written = end;
    this.#backpressure.report(this, this.failed ? 0 : this.#accepted - end);
  }

  /**
   * Runs an operation after those before it.
   *
   * @param operation - The operation.
   * @returns When it is done or has failed.
   */
  #enqueue(operation: () => Promise<void>): Promise<void> {
    const hold = this.#backpressure.holdClock();
    this.#operations = this.#operations
      .then(() => inFileSlot(operation))
      .catch((thrown) => this.#fail(toError(thrown)))
      .finally(() => hold?.cancel());
    return this.#operations;
  }

  /**
   * Stops taking bytes, so that the file stays a true prefix of the stream.
   *
   * @param cause - Why.
   */
  #fail(cause: Error): void {
    this.#full = false;
    if (this.failed) return;
    this.failed = true;
    this.#backpressure.report(this, 0);
    this.#onFailure(
      new CaptureError(phrase`Capture to ${this.#wanted} failed: ${cause}`, { cause }),
    );
  }
}
