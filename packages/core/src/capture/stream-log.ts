import type { OutputEvent } from "../models/reports.js";

/** A place in a stream. */
export interface Position {
  /** The number of the event, counted within its log. */
  index: number;
  /** The byte within that event. */
  at: number;
}

/** A reader's place, from which the log keeps events for it. */
export interface Cursor extends Position {
  /** How many bytes it may fall behind. */
  limit: number;
  /** Whether it fell further, so that its events are gone. */
  lost: boolean;
}

/** The kinds of subscription. Each goes on from where the last of its kind got to. */
export type ReaderKind = "events" | "lines";

/** Bytes that an event is taken to weigh at least, so that a flood of tiny ones is bounded too. */
const MIN_EVENT_BYTES: number = 64;

/** The events of one stream that some reader has yet to read. Readers share them. */
export class StreamLog {
  /** The first byte, kept for readers who have not come yet. */
  readonly start: Cursor;
  /** How far each kind of subscription has been read. */
  readonly bookmarks: Partial<Record<ReaderKind, Cursor>> = {};
  /** Whether the last byte so far is not a line feed. */
  midLine: boolean = false;
  readonly #entries = new Map<number, { event: OutputEvent; weightBefore: number }>();
  readonly #cursors = new Set<Cursor>();
  #oldest: number = 0;
  #count: number = 0;
  #weight: number = 0;

  /**
   * Starts before the first byte.
   *
   * @param limit - How many bytes to keep for readers who have not come yet.
   */
  constructor(limit: number) {
    this.start = this.open(this.now, limit);
  }

  /** The place after the last event. */
  get now(): Position {
    return { index: this.#count, at: 0 };
  }

  /** Whether an event would be read by anybody, and so is worth making. */
  get wanted(): boolean {
    return this.#cursors.size > 0;
  }

  /**
   * Keeps events from a place on.
   *
   * @param from - A place that is still kept.
   * @param limit - How many bytes the reader may fall behind.
   * @returns The reader's cursor, which it moves and at last closes.
   */
  open(from: Position, limit: number): Cursor {
    const cursor = { index: from.index, at: from.at, limit, lost: false };
    this.#cursors.add(cursor);
    return cursor;
  }

  /**
   * Keeps nothing more for a reader.
   *
   * @param cursor - Its cursor.
   */
  close(cursor: Cursor): void {
    this.#cursors.delete(cursor);
    this.trim();
  }

  /**
   * Notes how far a subscription has been read, unless another of its kind is further.
   *
   * @param kind - Its kind.
   * @param cursor - Its cursor.
   */
  mark(kind: ReaderKind, cursor: Cursor): void {
    const bookmark = this.bookmarks[kind];
    if (!bookmark || bookmark.lost) this.bookmarks[kind] = this.open(cursor, cursor.limit);
    else if ((cursor.index - bookmark.index || cursor.at - bookmark.at) > 0) {
      bookmark.index = cursor.index;
      bookmark.at = cursor.at;
    }
  }

  /**
   * Looks an event up.
   *
   * @param index - Its number.
   * @returns The event, unless it has not come yet.
   */
  get(index: number): OutputEvent | undefined {
    return this.#entries.get(index)?.event;
  }

  /**
   * Measures how far behind a reader is.
   *
   * @param cursor - Its cursor.
   * @returns The weight in bytes of the events that it has yet to finish.
   */
  lag(cursor: Cursor): number {
    return this.#weight - (this.#entries.get(cursor.index)?.weightBefore ?? this.#weight);
  }

  /**
   * Adds an event. It does not yet count against a limit, so that one large event is no overflow.
   *
   * @param event - The event.
   */
  append(event: OutputEvent): void {
    this.trim();
    if (!this.wanted) return;
    this.#entries.set(this.#count++, { event, weightBefore: this.#weight });
    this.#weight += Math.max(event.data.length, MIN_EVENT_BYTES);
  }

  /** Gives up on readers who are too far behind, and forgets what nobody is left to read. */
  trim(): void {
    let needed = this.#count;
    for (const cursor of this.#cursors) {
      cursor.lost = this.lag(cursor) > cursor.limit;
      if (cursor.lost) this.#cursors.delete(cursor);
      else needed = Math.min(needed, cursor.index);
    }
    while (this.#oldest < needed) this.#entries.delete(this.#oldest++);
  }
}
