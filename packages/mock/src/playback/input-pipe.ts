import { Wakeup } from "./coroutine.js";

/** Bytes that a pipe takes before its writer has to wait, as on Linux. */
export const PIPE_BYTES: number = 65_536;

/** What is unread of one send. */
export interface Send {
  data: Buffer;
  readonly secret: boolean;
}

/** A command's stdin, with the capacity and backpressure of a real pipe. */
export class InputPipe {
  /** Wakes a reader at the app's next send or EOF. */
  readonly activity = new Wakeup();
  /** Whether the app has sent EOF. */
  ended: boolean;
  /** Whether the command has stopped reading. */
  closed = false;
  #sends: Send[] = [];
  #head = 0;
  #unread = 0;
  #settle: (() => void) | undefined;

  /**
   * Makes an empty pipe.
   *
   * @param open - False when the command is to read EOF at once.
   */
  constructor(open: boolean) {
    this.ended = !open;
  }

  /** The oldest send that is not read in full. */
  get next(): Send | undefined {
    return this.#sends[this.#head];
  }

  /** Whether a read would have to wait. */
  get isWaiting(): boolean {
    return !this.next && !this.ended && !this.closed;
  }

  /**
   * Takes a send.
   *
   * @param data - The bytes.
   * @param secret - Whether no message may show them.
   * @returns How many were taken, once the rest fits the pipe or the command stops reading.
   */
  write(data: Uint8Array, secret: boolean): Promise<number> {
    if (this.closed || data.length === 0) return Promise.resolve(0);
    return new Promise((resolve) => {
      this.#settle = () => resolve(data.length - Math.max(0, this.#unread - PIPE_BYTES));
      this.#sends.push({ data: Buffer.from(data), secret });
      this.#unread += data.length;
      if (this.#unread <= PIPE_BYTES) this.#settle();
      this.activity.notify();
    });
  }

  /** Takes EOF. */
  end(): void {
    this.ended = true;
    this.activity.notify();
  }

  /**
   * Reads from the oldest send, which must exist.
   *
   * @param most - The most bytes to read.
   * @returns The bytes.
   */
  read(most: number = Infinity): Buffer {
    const send = this.next as Send;
    const taken = send.data.subarray(0, most);
    send.data = send.data.subarray(taken.length);
    this.#unread -= taken.length;
    if (send.data.length === 0 && ++this.#head * 2 >= this.#sends.length) {
      this.#sends = this.#sends.slice(this.#head);
      this.#head = 0;
    }
    if (this.#unread <= PIPE_BYTES) this.#settle?.();
    return taken;
  }

  /** Stops reading, and drops what is unread. */
  close(): void {
    this.closed = true;
    this.#settle?.();
    this.#sends = [];
  }
}
