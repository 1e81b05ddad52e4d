/** What a window holds before its first byte, shared so that a silent stream allocates nothing. */
export const NO_BYTES: Buffer = Buffer.alloc(0);

/** How many times over a window grows towards its limit. Pages that are never written cost nothing, and copies do. */
const GROWTH: number = 16;

/** The latest bytes of a stream, in one piece. Each byte is copied a bounded number of times. */
export class ByteWindow {
  #buffer: Buffer = NO_BYTES;
  #start: number = 0;
  #end: number = 0;

  /** How many bytes it holds. */
  get length(): number {
    return this.#end - this.#start;
  }

  /** The bytes it holds, valid until the next `push`. */
  get bytes(): Buffer {
    return this.length === this.#buffer.length
      ? this.#buffer
      : this.#buffer.subarray(this.#start, this.#end);
  }

  /**
   * Copies bytes in, and forgets the oldest.
   *
   * @param data - The new bytes.
   * @param limit - How many bytes to hold afterwards, at most.
   */
  push(data: Uint8Array, limit: number): void {
    const added = data.length > limit ? data.subarray(data.length - limit) : data;
    const kept = Math.min(this.length, limit - added.length);
    this.#start = this.#end - kept;
    if (this.#end + added.length > this.#buffer.length) {
      // Room for the kept bytes twice over pays for the move before another is needed.
      const needed = 2 * kept + added.length;
      const size = Math.max(needed, Math.min(GROWTH * kept, limit));
      const target = needed > this.#buffer.length ? Buffer.allocUnsafe(size) : this.#buffer;
      if (kept > 0) this.#buffer.copy(target, 0, this.#start, this.#end);
      this.#buffer = target;
      this.#start = 0;
      this.#end = kept;
    }
    this.#buffer.set(added, this.#end);
    this.#end += added.length;
  }

  /**
   * Forgets the oldest bytes.
   *
   * @param count - How many.
   */
  consume(count: number): void {
    this.#start += count;
  }
}
