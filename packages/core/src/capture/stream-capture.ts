import type { Mask } from "../diagnostics/mask.js";
import type { Redactor } from "../diagnostics/redactor.js";
import type { Capture } from "../models/options.js";
import type { OutputEvent, StreamEnd } from "../models/reports.js";
import { StreamResult } from "../models/stream-result.js";
import { ByteWindow, NO_BYTES } from "./byte-window.js";
import type { FileSink } from "./file-sink.js";
import type { TeeSink } from "./tee-sink.js";

/** Counts one stream's bytes, and keeps them as the capture setting says. */
export class StreamCapture {
  received: number = 0;
  end: StreamEnd | null = null;
  file: FileSink | undefined;
  tee: TeeSink | undefined;
  /** Masks the stream before anything keeps it, under `capture.redact`. */
  redactor: Redactor | undefined;
  readonly #head: ByteWindow = new ByteWindow();
  readonly #tail: ByteWindow = new ByteWindow();
  readonly #headBytes: number;
  readonly #tailBytes: number;

  /**
   * Allocates nothing until bytes come.
   *
   * @param capture - The bounds.
   */
  constructor(capture: Capture) {
    this.#headBytes = capture.discard ? 0 : capture.headBytes;
    this.#tailBytes = capture.discard ? 0 : capture.tailBytes;
  }

  /** The last bytes, valid until the next `write`. */
  get tail(): Buffer {
    return this.#tail.bytes;
  }

  /**
   * Takes bytes.
   *
   * @param data - Borrowed bytes.
   * @returns Where they went.
   */
  write(data: Uint8Array): OutputEvent["persistence"] {
    const room = this.#headBytes - this.received;
    if (room > 0) this.#head.push(data.subarray(0, room), this.#headBytes);
    this.#tail.push(data, this.#tailBytes);
    this.received += data.length;
    this.tee?.write(data);
    this.file?.write(data);
    if (this.file?.failed === false) return "pending";
    return room > 0 || this.#tailBytes > 0 ? "memory" : "discarded";
  }

  /**
   * Reports on the stream.
   *
   * @param mask - Hides secrets in inspect output.
   * @returns Its state now. While it is open, the tail is copied.
   */
  report(mask: Mask): StreamResult {
    const { file, received, end } = this;
    const held = Math.min(received, this.#head.length + this.#tail.length);
    return new StreamResult(
      {
        received,
        committed: file ? file.committed : held,
        head: this.#head.bytes,
        tail: end ? this.#tail.bytes : Buffer.from(this.#tail.bytes),
        path: file ? file.path : null,
        end,
        sealed: file ? file.sealed : end !== null,
      },
      mask,
    );
  }
}

/** The result of a stream that the command does not have, such as stderr under `mergeStderr`. */
export const EMPTY_STREAM: StreamResult = new StreamResult({
  received: 0,
  committed: 0,
  head: NO_BYTES,
  tail: NO_BYTES,
  path: null,
  end: "eof",
  sealed: true,
});
