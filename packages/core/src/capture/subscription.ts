import { CaptureError } from "../errors/families.js";
import { phrase } from "../errors/phrase.js";
import type { OutputEvent } from "../models/reports.js";
import type { Cursor, StreamLog } from "./stream-log.js";

/** Turns the events of one stream into what a subscriber reads. */
export interface StreamReader<Item> {
  readonly log: StreamLog;
  /** Stands after the last item given. */
  readonly cursor: Cursor;
  /** The event that it will look at next, if that has come. */
  readonly upcoming: OutputEvent | undefined;
  /** Looks at that event, and gives an item if one is complete. It may throw a `CaptureError`. */
  read(event: OutputEvent): Item | undefined;
  /** Gives the item that the end of the stream completes, once. */
  finish?(): Item | undefined;
}

/** What a subscription needs from the command's output. */
export interface SubscriptionSource {
  /** Whether every event has come. */
  readonly closed: boolean;
  /** Resolves at the next event, the end or `wake`. */
  readonly changed: Promise<void>;
  wake(): void;
}

/**
 * Makes the reader that gives events as they are.
 *
 * @param log - The stream.
 * @param cursor - Where to start.
 * @returns The reader.
 */
export function readEvents(log: StreamLog, cursor: Cursor): StreamReader<OutputEvent> {
  return {
    log,
    cursor,
    get upcoming() {
      return log.get(cursor.index);
    },
    read: (event) => {
      cursor.index++;
      log.mark("events", cursor);
      return event;
    },
  };
}

/** One subscriber's way through the output, in the order that it came. It never holds the command back. */
export class Subscription<Item> implements AsyncIterableIterator<Item> {
  readonly #source: SubscriptionSource;
  #readers: readonly StreamReader<Item>[];
  #error: unknown;

  /**
   * Reads nothing until it is asked.
   *
   * @param source - The command's output.
   * @param readers - One for each stream.
   * @param error - What every read throws, for a subscription that came too late.
   */
  constructor(source: SubscriptionSource, readers: readonly StreamReader<Item>[], error?: Error) {
    this.#source = source;
    this.#readers = readers;
    this.#error = error;
  }

  /**
   * Waits for an item.
   *
   * @returns The item, or the end.
   * @throws {CaptureError} When the subscriber has missed output.
   */
  async next(): Promise<IteratorResult<Item>> {
    try {
      while (this.#readers.length > 0) {
        const value = this.#take();
        if (value !== undefined) return { done: false, value };
        if (this.#source.closed) break;
        await this.#source.changed;
      }
    } catch (error) {
      this.#error = error;
    }
    this.#leave();
    if (this.#error) throw this.#error;
    return { done: true, value: undefined };
  }

  /**
   * Leaves the subscription. The command goes on.
   *
   * @returns The end.
   */
  async return(): Promise<IteratorResult<Item>> {
    this.#leave();
    return { done: true, value: undefined };
  }

  /**
   * Serves `for await`.
   *
   * @returns Itself.
   */
  [Symbol.asyncIterator](): this {
    return this;
  }

  /**
   * Reads on until an item is complete.
   *
   * @returns The item, or nothing when all that has come is read.
   * @throws {CaptureError} When the subscriber has missed output.
   */
  #take(): Item | undefined {
    for (let reader = this.#earliest(); reader; reader = this.#earliest()) {
      const item = reader.read(reader.upcoming as OutputEvent);
      if (item !== undefined) return item;
    }
    for (const reader of this.#source.closed ? this.#readers : []) {
      const item = reader.finish?.();
      if (item !== undefined) return item;
    }
    return undefined;
  }

  /**
   * Picks the stream to read next.
   *
   * @returns The reader whose next event came first, if any has one.
   * @throws {CaptureError} When one has fallen too far behind.
   */
  #earliest(): StreamReader<Item> | undefined {
    let earliest: StreamReader<Item> | undefined;
    let sequence = Infinity;
    for (const reader of this.#readers) {
      const { cursor, upcoming } = reader;
      if (cursor.lost) {
        throw new CaptureError(
          phrase`A subscriber fell over ${cursor.limit} bytes behind: read faster, raise capture.subscriberBytes, or use readable(), which holds the command back`,
        );
      }
      if (!upcoming || upcoming.sequence > sequence) continue;
      earliest = reader;
      sequence = upcoming.sequence;
    }
    return earliest;
  }

  /** Lets go of the output, and ends a read that is waiting. */
  #leave(): void {
    for (const { log, cursor } of this.#readers) log.close(cursor);
    this.#readers = [];
    this.#source.wake();
  }
}
