import { closeSync, openSync, readSync } from "node:fs";
import type { InputChannel } from "@shell-next/core/platform";
import { READ_END, WRITE_END } from "./descriptor.js";
import { ATOMIC_BYTES, type WriteEnd } from "./ends.js";

/** Bytes written between turns of the event loop, which a fast reader would otherwise starve. */
const BURST_BYTES = 1_048_576;

/** Knocks made without a pause: about the 0.3 ms in which a shell opens the path. */
const QUICK_KNOCKS = 32;

/** The longest pause, in milliseconds, before a reader that opens the path after EOF is let in. */
const MAX_KNOCK_MS = 32;

/**
 * Opens a file for writing, without waiting.
 *
 * @param path - The file.
 * @returns The descriptor, or the system's error code.
 */
function tryOpen(path: string): number | string | undefined {
  try {
    return openSync(path, WRITE_END);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code;
  }
}

/**
 * Opens and closes a FIFO's writing end, which wakes a reader that is waiting for a writer.
 *
 * @param path - The FIFO.
 * @returns The system's error code, which is `ENXIO` when there is no reader.
 */
function knock(path: string): string | undefined {
  const opened = tryOpen(path);
  return typeof opened === "number" ? void closeSync(opened) : opened;
}

/**
 * Checks that nothing is left in a FIFO. Linux and macOS drop unread bytes with the last reader, but
 * gVisor keeps them, and the next command would read them.
 *
 * @param path - A FIFO that nobody has open.
 * @returns Whether it is known to be empty.
 */
function isEmpty(path: string): boolean {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, READ_END);
    return readSync(descriptor, Buffer.alloc(1)) === 0;
  } catch {
    return false;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** The writing end of one FIFO. A reading end, the keeper, saves input for a reader that comes late. */
export class FifoWriter implements InputChannel {
  readonly path: string;
  readonly #keeper: number;
  readonly #pipe: WriteEnd;
  readonly #onRelease: (reusable: boolean) => void;
  #timer: NodeJS.Timeout | undefined;
  /** Held between knocks, so that a host that is out of descriptors can still let a reader in. */
  #spare: number | string | undefined;
  #released = false;

  /**
   * Takes over both ends.
   *
   * @param path - The FIFO.
   * @param keeper - Its reading end.
   * @param pipe - Its writing end.
   * @param onRelease - Told whether the FIFO may be lent again.
   */
  constructor(
    path: string,
    keeper: number,
    pipe: WriteEnd,
    onRelease: (reusable: boolean) => void,
  ) {
    this.path = path;
    this.#keeper = keeper;
    this.#onRelease = onRelease;
    this.#pipe = pipe;
  }

  /**
   * Writes what fits now.
   *
   * @param data - The bytes.
   * @param offset - Where to start.
   * @returns How many the pipe took.
   */
  offer(data: Uint8Array, offset: number): number {
    return this.#pipe.offer(data.subarray(offset, offset + BURST_BYTES));
  }

  /**
   * Writes directly while there is room, and then waits for more.
   *
   * @param data - The bytes.
   * @returns How many the pipe took.
   */
  async write(data: Uint8Array): Promise<number> {
    let offset = this.offer(data, 0);
    for (let turn = offset; offset < data.length; offset += this.offer(data, offset)) {
      const piece = data.subarray(offset, offset + ATOMIC_BYTES);
      await this.#pipe.push(piece);
      if (this.#pipe.isClosed) break;
      offset += piece.length;
      if (offset - turn < BURST_BYTES) continue;
      turn = offset;
      await new Promise(setImmediate);
    }
    return offset;
  }

  /** Closes the writing end, and keeps knocking for a late reader such as `cat /dev/stdin`. */
  close(): void {
    if (this.#pipe.isClosed) return;
    this.#pipe.close();
    let rounds = 0;
    this.#spare = tryOpen("/dev/null");
    const knockAgain = (): void => {
      if (this.#released) return;
      this.#dropSpare();
      knock(this.path);
      this.#spare = tryOpen("/dev/null");
      const slowRounds = rounds++ - QUICK_KNOCKS;
      if (slowRounds < 0) setImmediate(knockAgain);
      else this.#timer = setTimeout(knockAgain, Math.min(2 ** slowRounds, MAX_KNOCK_MS)).unref();
    };
    setImmediate(knockAgain);
  }

  /** Closes both ends. */
  release(): void {
    if (this.#released) return;
    this.#released = true;
    clearTimeout(this.#timer);
    this.#pipe.close();
    this.#dropSpare();
    closeSync(this.#keeper);
    this.#onRelease(knock(this.path) === "ENXIO" && isEmpty(this.path));
  }

  /** Frees the descriptor that was held for knocking. */
  #dropSpare(): void {
    if (typeof this.#spare === "number") closeSync(this.#spare);
  }
}
