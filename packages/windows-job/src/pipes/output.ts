import type { Socket } from "node:net";
import { toError } from "@shell-next/core/internal";
import type { OutputChannel, OutputSink } from "@shell-next/core/platform";
import type { Win32 } from "../win32/api.js";
import { NamedPipe, PIPE_BYTES } from "./named-pipe.js";

/** Every read lands here. Node fills it and calls back in one step, so pipes can share it. */
let readBuffer: Buffer | undefined;

/** A named pipe that a command writes to. */
export class PipeOutput implements OutputChannel {
  readonly pipe: NamedPipe;
  readonly path: string;
  /** Unset once the pipe is released, from when `#late` gets the bytes. */
  #sink: OutputSink | undefined;
  readonly #late: (data: Uint8Array) => void;
  #socket: Socket | undefined;
  #paused = false;
  /** From `release` on: the bytes still to deliver, and how to say that they have been. */
  #owed: number | undefined;
  #released: Promise<void> | undefined;
  #settle: (() => void) | undefined;

  /**
   * Makes the pipe.
   *
   * @param win32 - The system.
   * @param sink - Gets what is written.
   * @param closed - Called once the handle is closed.
   */
  constructor(win32: Win32, sink: OutputSink, closed: () => void) {
    this.#sink = sink;
    this.#late = (data) => sink.late?.(data);
    readBuffer ??= Buffer.allocUnsafeSlow(PIPE_BYTES);
    this.pipe = new NamedPipe(win32, {
      onread: {
        buffer: readBuffer,
        callback: (length, buffer) => {
          this.#deliver(buffer.subarray(0, length));
          return true;
        },
      },
      connected: (socket) => {
        this.#socket = socket;
        this.setPaused(this.#paused);
      },
      closed: (error) => {
        closed();
        this.#sink?.end(error);
        this.#letGo();
      },
    });
    this.path = this.pipe.path;
  }

  /**
   * Stops reading, so that writers block once the pipe is full, or reads on.
   *
   * @param paused - Which. After `release`, the pipe is always read.
   */
  setPaused(paused: boolean): void {
    this.#paused = paused && !this.#released;
    this.#socket?.[this.#paused ? "pause" : "resume"]();
  }

  /** Ends the stream if no writer came. Otherwise it ends with the last writer. */
  finish(): void {
    this.pipe.stopListening();
  }

  /**
   * Delivers what the pipe holds now, and treats what comes after as late.
   *
   * @returns Settles once the sink has had its last call.
   */
  release(): Promise<void> | undefined {
    this.finish();
    if (this.#sink && !this.#released) {
      this.#released = new Promise((resolve) => {
        this.#settle = resolve;
      });
      this.pipe.hold(true);
      this.setPaused(false);
      this.#checkOwed();
    }
    return this.#released;
  }

  /**
   * Lets go once what the pipe held at `release` is delivered. If no writer is left by then, the
   * sink is kept to hear the end, which is on its way.
   */
  #checkOwed(): void {
    try {
      const state = this.pipe.peek();
      if (typeof state !== "number") return;
      this.#owed ??= state;
      if (this.#owed <= 0) this.#letGo();
    } catch (error) {
      this.pipe.close(toError(error));
    }
  }

  /**
   * Passes on one read.
   *
   * @param data - The bytes, in the shared buffer.
   */
  #deliver(data: Uint8Array): void {
    if (this.#owed !== undefined) this.#owed -= data.length;
    if (this.#sink) this.#sink.data(data);
    else this.#late(data);
    if (this.#sink && this.#released) this.#checkOwed();
  }

  /** Stops delivery for good. */
  #letGo(): void {
    this.#sink = undefined;
    this.pipe.hold(false);
    this.#settle?.();
  }
}
