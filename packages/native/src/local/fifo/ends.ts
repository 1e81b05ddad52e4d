import { closeSync, openSync, readSync, writeSync } from "node:fs";
import { Socket, type SocketConstructorOpts } from "node:net";
import { openForSocket } from "./descriptor.js";
import { Poller } from "./poller.js";

/** Bytes in one read: all that a Linux pipe holds. Every reader borrows the same buffer. */
const CHUNK_BYTES = 65_536;
const chunk: Buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);

/** Reads in one drain. They empty the largest pipe (1 MiB), yet end while a writer floods it. */
const DRAIN_READS = 17;

/** Bytes that every POSIX pipe takes whole or not at all, so a wait never blurs the count. */
export const ATOMIC_BYTES = 512;

/**
 * What the event loop reports of a FIFO. With `all`, sockets do. With `data`, as on macOS, a socket
 * hears neither the end nor a writer that is blocked in one long write, so FIFOs are polled too. With
 * `none`, as in Bun and Deno, a socket cannot be made from a descriptor.
 */
export type FifoEvents = "all" | "data" | "none";

/** Hears what is read from a FIFO. */
export interface ReadListener {
  /** `data` is only borrowed. */
  data(data: Uint8Array): void;
  end(error?: Error): void;
}

/** An open reading end. It delivers nothing by itself until it listens. */
export interface ReadEnd {
  setListening(listening: boolean): void;
  /** Delivers what the pipe holds, and says whether it reached EOF, which is not reported. */
  drain(): boolean;
  /** Closes the descriptor. It may be called again. */
  close(): void;
}

/** An open writing end. */
export interface WriteEnd {
  readonly isClosed: boolean;
  /** Writes what fits now, and says how many bytes that was. */
  offer(data: Uint8Array): number;
  /** Writes at most `ATOMIC_BYTES` once there is room, or gives up when the end is closed. */
  push(piece: Uint8Array): Promise<unknown>;
  /** Closes the descriptor. It may be called again. */
  close(): void;
}

/**
 * Reads what a pipe holds.
 *
 * @param descriptor - Its reading end.
 * @param take - Gets each chunk, and says whether to go on.
 * @returns Whether it reached EOF.
 */
function drain(descriptor: number, take: (data: Uint8Array) => boolean): boolean {
  for (let reads = 0; reads < DRAIN_READS; reads++) {
    let size: number;
    try {
      size = readSync(descriptor, chunk, 0, CHUNK_BYTES, null);
    } catch {
      break;
    }
    if (size === 0) return true;
    if (!take(chunk.subarray(0, size))) break;
  }
  return false;
}

/**
 * Writes to a pipe without waiting.
 *
 * @param descriptor - Its writing end.
 * @param data - The bytes.
 * @returns How many it took.
 */
function tryWrite(descriptor: number, data: Uint8Array): number {
  try {
    return writeSync(descriptor, data, 0, data.length);
  } catch {
    return 0;
  }
}

/** Opens the ends of FIFOs in the way that works on this system and runtime. */
export class FifoEnds {
  readonly #hasSockets: boolean;
  readonly #poller: Poller | undefined;

  /**
   * Opens nothing yet.
   *
   * @param events - What the event loop reports.
   */
  constructor(events: FifoEvents) {
    this.#hasSockets = events !== "none";
    this.#poller = events === "all" ? undefined : new Poller();
  }

  /**
   * Opens a descriptor for `reading` or `writing`.
   *
   * @param path - The FIFO.
   * @param flags - Which end.
   * @returns The descriptor.
   */
  async open(path: string, flags: number): Promise<number> {
    return this.#hasSockets ? openForSocket(path, flags) : openSync(path, flags);
  }

  /**
   * Takes over a reading end.
   *
   * @param descriptor - What `open` gave.
   * @param listener - Hears what is read.
   * @returns The end.
   */
  reading(descriptor: number, listener: ReadListener): ReadEnd {
    const poller = this.#poller;
    let isListening = false;
    let isOpen = true;
    const take = (data: Uint8Array): boolean => {
      poller?.wake();
      listener.data(data);
      return isOpen;
    };
    const poll = (): void => {
      if (isListening && drain(descriptor, (data) => take(data) && isListening)) listener.end();
    };
    let socket: Socket | undefined;
    if (this.#hasSockets) {
      const callback = (size: number): void => void take(chunk.subarray(0, size));
      const options = { fd: descriptor, writable: false, onread: { buffer: chunk, callback } };
      socket = new Socket(options as SocketConstructorOpts).unref().pause();
      socket.on("end", listener.end).on("error", listener.end);
    }
    return {
      setListening(listening) {
        if (listening === isListening || !isOpen) return;
        isListening = listening;
        socket?.[listening ? "resume" : "pause"]();
        poller?.[listening ? "add" : "delete"](poll);
      },
      drain: () => drain(descriptor, take),
      close() {
        if (!isOpen) return;
        isOpen = isListening = false;
        poller?.delete(poll);
        if (socket) socket.destroy();
        else closeSync(descriptor);
      },
    };
  }

  /**
   * Takes over a writing end.
   *
   * @param descriptor - What `open` gave.
   * @returns The end.
   */
  writing(descriptor: number): WriteEnd {
    if (!this.#hasSockets) return polledWriting(descriptor, this.#poller as Poller);
    const socket = new Socket({ fd: descriptor, readable: false }).unref().on("error", () => {});
    return {
      get isClosed() {
        return socket.destroyed;
      },
      offer: (data) => (socket.destroyed ? 0 : tryWrite(descriptor, data)),
      push: (piece) => new Promise((resolve) => socket.write(piece, resolve)),
      close: () => socket.destroy(),
    };
  }
}

/**
 * Takes over a writing end that has no socket.
 *
 * @param descriptor - The descriptor.
 * @param poller - Finds when there is room.
 * @returns The end.
 */
function polledWriting(descriptor: number, poller: Poller): WriteEnd {
  const end = {
    isClosed: false,
    // After a partial write Deno throws, and does not say how much went, so none may be partial.
    offer(data: Uint8Array): number {
      let taken = 0;
      for (let size = 1; size > 0 && taken < data.length && !end.isClosed; taken += size) {
        size = tryWrite(descriptor, data.subarray(taken, taken + ATOMIC_BYTES));
      }
      if (taken > 0) poller.wake();
      return taken;
    },
    push: (piece: Uint8Array): Promise<void> =>
      new Promise((resolve) => {
        const attempt = (): void => {
          if (!end.isClosed && end.offer(piece) === 0) return;
          poller.delete(attempt);
          resolve();
        };
        poller.add(attempt);
      }),
    close(): void {
      if (!end.isClosed) closeSync(descriptor);
      end.isClosed = true;
      poller.wake();
    },
  };
  return end;
}
