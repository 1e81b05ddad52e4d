import { closeSync, openSync } from "node:fs";
import type { OutputSink } from "@shell-next/core/platform";
import type { FlushableOutput } from "../../machine/channels.js";
import { WRITE_END } from "./descriptor.js";
import type { FifoEnds, ReadEnd } from "./ends.js";

/** Who hears what becomes of a reader. */
export interface ReaderOwner {
  /** No writer is left, so it can be lent again. */
  recycle(reader: FifoReader): void;
  /** It is to listen in a moment. */
  listenSoon(reader: FifoReader): void;
  /** It is closed for good. */
  forget(reader: FifoReader): void;
}

/**
 * The reading end of one FIFO, which serves command after command. A quick command's output is read
 * when it ends, which spares the host a wake-up. For a slower one the reader listens, and then holds
 * a writing end too, the keeper, so that the socket sees no EOF before the command is over.
 */
export class FifoReader {
  readonly path: string;
  readonly #owner: ReaderOwner;
  readonly #pipe: ReadEnd;
  #keeper: number | undefined;
  #sink: OutputSink | undefined;
  /** The sink of a command whose writers outlived it. The FIFO is never lent again. */
  #released: OutputSink | undefined;
  #paused = false;
  /** Whether its command is over, so that it wants EOF and takes no keeper. */
  #finished = false;

  /**
   * Reads nothing yet.
   *
   * @param path - The FIFO.
   * @param descriptor - Its reading end, which the reader now owns.
   * @param owner - The pool.
   * @param ends - Takes the descriptor over.
   */
  constructor(path: string, descriptor: number, owner: ReaderOwner, ends: FifoEnds) {
    this.path = path;
    this.#owner = owner;
    this.#pipe = ends.reading(descriptor, {
      data: (data) => (this.#sink ? this.#sink.data(data) : this.#released?.late?.(data)),
      end: (error) => this.close(error),
    });
  }

  /**
   * Lends the FIFO to one writer.
   *
   * @param sink - Receives its bytes.
   * @returns A channel that does nothing once its turn is over.
   */
  lend(sink: OutputSink): FlushableOutput {
    this.#sink = sink;
    this.#paused = false;
    return {
      path: this.path,
      setPaused: (paused) => {
        if (this.#sink !== sink) return;
        this.#paused = paused;
        this.listen();
      },
      flush: () => {
        if (this.#sink === sink) this.#pipe.drain();
      },
      finish: () => {
        if (this.#sink === sink) this.#finish(!this.#paused);
      },
      release: () => {
        if (this.#sink === sink) this.#finish(true);
        if (this.#sink !== sink) return;
        this.#sink = undefined;
        this.#released = sink;
        this.#pipe.setListening(true);
      },
    };
  }

  /** Delivers bytes as they come, if it is lent and not paused. */
  listen(): void {
    if (!this.#sink) return;
    try {
      if (!this.#finished) this.#keeper ??= openSync(this.path, WRITE_END);
    } catch (error) {
      // Nobody else can open a deleted FIFO either, so an EOF is then final.
      this.#finished = (error as NodeJS.ErrnoException).code === "ENOENT";
      if (!this.#finished) {
        // Out of descriptors, it polls. Were it to close, a writer yet to come would wait for ever.
        if (!this.#paused) this.#pipe.drain();
        this.#owner.listenSoon(this);
        return;
      }
    }
    this.#pipe.setListening(!this.#paused);
  }

  /**
   * Closes both ends, and ends the current turn.
   *
   * @param error - Why, unless it is at EOF.
   */
  close(error?: Error): void {
    this.#dropKeeper();
    this.#pipe.close();
    this.#owner.forget(this);
    this.#end(error);
  }

  /**
   * Looks for EOF at once. If a writer remains, the socket waits for it and is not used again: once
   * the event loop has polled without the keeper, it may hold an EOF that it has yet to report.
   *
   * @param mayDeliver - False while the sink wants no bytes.
   */
  #finish(mayDeliver: boolean): void {
    const wasFinished = this.#finished;
    this.#finished = true;
    this.#dropKeeper();
    if (!(mayDeliver && this.#pipe.drain())) this.listen();
    else if (wasFinished) this.close();
    else {
      this.#finished = false;
      this.#pipe.setListening(false);
      this.#owner.recycle(this);
      this.#end();
    }
  }

  /** Gives up the writing end, so that EOF can be seen. */
  #dropKeeper(): void {
    if (this.#keeper !== undefined) closeSync(this.#keeper);
    this.#keeper = undefined;
  }

  /**
   * Ends the current turn.
   *
   * @param error - Why reading failed, if it did.
   */
  #end(error?: Error): void {
    const sink = this.#sink;
    this.#sink = undefined;
    sink?.end(error);
  }
}
