import { closeSync, openSync, unlink } from "node:fs";
import { setImmediate, setTimeout } from "node:timers";
import type { Awaitable } from "@shell-next/core/driver";
import { plainError, Roster, verbatim } from "@shell-next/core/internal";
import type { OutputSink } from "@shell-next/core/platform";
import type { FlushableOutput } from "../../machine/channels.js";
import { isIntact, READ_END, WRITE_END } from "./descriptor.js";
import type { FifoEnds } from "./ends.js";
import { FifoReader, type ReaderOwner } from "./reader.js";
import { FifoWriter } from "./writer.js";

/** The fewest FIFOs made by one `mkfifo`: enough for most sessions, whose start waits for them. */
export const BATCH_SIZE = 6;

/** A batch's size as a share of the FIFOs in use, so that many jobs need few batches. */
const GROWTH = 0.25;

/** Readers kept open between commands: one command's two, and a background job's or sudo's. */
const MAX_IDLE_READERS = 6;

/** Milliseconds before a lent reader listens: the shortest timer, and longer than most builtins. */
const LISTEN_DELAY_MS = 1;

/** Why a FIFO is of no more use, once the pool is closed. */
const CLOSED = "the session's pipes are closed";

/** The FIFOs of one private folder. One is lent again only after a check found nobody holding it. */
export class FifoPool implements ReaderOwner {
  readonly #make: (count: number) => Promise<string[]>;
  readonly #ends: FifoEnds;
  readonly #unused: string[];
  readonly #idle: FifoReader[] = [];
  readonly #readers = new Set<FifoReader>();
  readonly #deaf = new Roster<FifoReader>();
  readonly #writers = new Set<FifoWriter>();
  /** Restarted whenever nobody waits for it, so that it never interrupts a run of quick commands. */
  readonly #listenTimer: NodeJS.Timeout = setTimeout(() => {
    // Replies that came while the host was busy go first, as their readers then need not listen.
    setImmediate(() => {
      for (const waiting of this.#deaf.takeAll()) waiting.listen();
    });
  }, LISTEN_DELAY_MS).unref();
  #batch: Promise<void> | undefined;
  #closed = false;

  /**
   * Makes an empty pool.
   *
   * @param make - Makes more FIFOs, and gives their paths.
   * @param ends - Opens them.
   * @param unused - FIFOs to start with.
   */
  constructor(make: (count: number) => Promise<string[]>, ends: FifoEnds, unused: string[]) {
    this.#make = make;
    this.#ends = ends;
    this.#unused = unused;
  }

  /**
   * Lends a FIFO to read from.
   *
   * @param sink - Receives the bytes.
   * @returns The channel, at once when a reader is idle.
   */
  openOutput(sink: OutputSink): Awaitable<FlushableOutput> {
    for (let reader = this.#idle.pop(); reader; reader = this.#idle.pop()) {
      if (isIntact(reader.path)) return this.#lend(reader, sink);
      reader.close();
    }
    return this.#openReader().then((reader) => this.#lend(reader, sink));
  }

  /**
   * Lends a FIFO to write to.
   *
   * @returns The channel.
   * @throws The system's error if it cannot be opened.
   */
  async openInput(): Promise<FifoWriter> {
    const path = await this.#take();
    const keeper = openSync(path, READ_END);
    const descriptor = await this.#open(path, WRITE_END).catch((error) => {
      closeSync(keeper);
      throw error;
    });
    const writer = new FifoWriter(path, keeper, this.#ends.writing(descriptor), (reusable) => {
      this.#writers.delete(writer);
      if (reusable) this.#unused.push(path);
      else this.#remove(path);
    });
    this.#writers.add(writer);
    return writer;
  }

  /**
   * Has a reader listen in a moment.
   *
   * @param reader - The reader.
   */
  listenSoon(reader: FifoReader): void {
    if (this.#deaf.size === 0) this.#listenTimer.refresh();
    this.#deaf.add(reader);
  }

  /**
   * Takes back a reader that saw EOF.
   *
   * @param reader - The reader.
   */
  recycle(reader: FifoReader): void {
    this.#deaf.delete(reader);
    if (this.#idle.length < MAX_IDLE_READERS) this.#idle.push(reader);
    else reader.close();
  }

  /**
   * Removes a closed reader's FIFO.
   *
   * @param reader - The reader.
   */
  forget(reader: FifoReader): void {
    this.#readers.delete(reader);
    this.#remove(reader.path);
  }

  /** Closes every FIFO, and any that is still being opened. */
  close(): void {
    this.#closed = true;
    this.#idle.length = 0;
    for (const reader of this.#readers) reader.close(plainError(verbatim(CLOSED)));
    for (const writer of this.#writers) writer.release();
  }

  /**
   * Lends a reader, which starts to listen unless its command is over in a moment.
   *
   * @param reader - The reader.
   * @param sink - Receives the bytes.
   * @returns The channel.
   */
  #lend(reader: FifoReader, sink: OutputSink): FlushableOutput {
    this.listenSoon(reader);
    return reader.lend(sink);
  }

  /**
   * Deletes a FIFO, unless the whole folder is about to go.
   *
   * @param path - The FIFO.
   */
  #remove(path: string): void {
    if (!this.#closed) unlink(path, () => {});
  }

  /**
   * Opens one more reader.
   *
   * @returns The reader.
   */
  async #openReader(): Promise<FifoReader> {
    const path = await this.#take();
    const reader = new FifoReader(path, await this.#open(path, READ_END), this, this.#ends);
    this.#readers.add(reader);
    return reader;
  }

  /**
   * Opens one end.
   *
   * @param path - The FIFO.
   * @param flags - Which end.
   * @returns The descriptor.
   * @throws An error if the pool was closed meanwhile.
   */
  async #open(path: string, flags: number): Promise<number> {
    const descriptor = await this.#ends.open(path, flags);
    if (!this.#closed) return descriptor;
    this.#ends.writing(descriptor).close();
    throw plainError(verbatim(CLOSED));
  }

  /**
   * Finds a FIFO that nobody has open.
   *
   * @returns Its path.
   */
  async #take(): Promise<string> {
    for (;;) {
      const path = this.#unused.pop();
      if (path === undefined) {
        this.#batch ??= this.#makeBatch().finally(() => {
          this.#batch = undefined;
        });
        await this.#batch;
      } else if (isIntact(path)) return path;
    }
  }

  /** Adds to the unused FIFOs. */
  async #makeBatch(): Promise<void> {
    const length = Math.max(BATCH_SIZE, (this.#readers.size + this.#writers.size) * GROWTH);
    this.#unused.push(...(await this.#make(Math.floor(length))));
  }
}
