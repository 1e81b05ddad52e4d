import { randomDigits } from "../driver/random.js";

/** Starts every marker. It is never part of UTF-8, so no text is held back as a possible marker. */
const MARKER_START = 0xf5;

/** Random digits in a marker: enough that no data holds one by chance. */
const MARKER_DIGITS = 24;

/** What a scanner holds back when nothing is pending. */
const NOTHING: Buffer = Buffer.alloc(0);

/**
 * Makes a marker that data cannot be expected to hold.
 *
 * @returns Its bytes, none of which means anything to `printf`.
 */
export function createMarker(): Buffer {
  return Buffer.concat([Buffer.of(MARKER_START), Buffer.from(randomDigits(MARKER_DIGITS))]);
}

/** Finds a marker in a stream of bytes, however the stream is cut into chunks. */
export class MarkerScanner {
  readonly #marker: Buffer;
  /** The end of the last chunk, which may be the start of the marker. */
  #held: Buffer = NOTHING;

  /**
   * Starts with nothing held back.
   *
   * @param marker - Bytes whose first occurs in them only once.
   */
  constructor(marker: Buffer) {
    this.#marker = marker;
  }

  /**
   * Takes a chunk up to its first marker.
   *
   * @param chunk - The next bytes.
   * @param deliver - Receives the bytes before the marker, if there are any.
   * @returns The bytes after the marker, or undefined if there was none.
   */
  scan(chunk: Buffer, deliver: (data: Buffer) => void): Buffer | undefined {
    const data = this.#held.length > 0 ? Buffer.concat([this.#held, chunk]) : chunk;
    const found = data.indexOf(this.#marker);
    const end = found < 0 ? this.#startOfPartialMarker(data) : found;
    this.#held = found < 0 ? data.subarray(end) : NOTHING;
    if (end > 0) deliver(data.subarray(0, end));
    return found < 0 ? undefined : data.subarray(found + this.#marker.length);
  }

  /**
   * Gives up on the marker, at the end of the stream.
   *
   * @param deliver - Receives the bytes that were held back, if there are any.
   */
  release(deliver: (data: Buffer) => void): void {
    if (this.#held.length > 0) deliver(this.#held);
  }

  /**
   * Looks for the start of the marker at the end of some bytes.
   *
   * @param data - Bytes without a whole marker.
   * @returns Where it starts, or their length.
   */
  #startOfPartialMarker(data: Buffer): number {
    const from = Math.max(0, data.length - this.#marker.length);
    const start = from + data.subarray(from).lastIndexOf(this.#marker[0] as number);
    const tail = data.subarray(start);
    const isPartial = start >= from && tail.equals(this.#marker.subarray(0, tail.length));
    return isPartial ? start : data.length;
  }
}
