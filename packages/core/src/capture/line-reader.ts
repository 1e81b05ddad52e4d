import { CaptureError } from "../errors/families.js";
import { phrase } from "../errors/phrase.js";
import type { LinesOptions } from "../models/options.js";
import type { OutputEvent } from "../models/reports.js";
import { toPlainText } from "../text/plain-text.js";
import type { Cursor, StreamLog } from "./stream-log.js";
import type { StreamReader } from "./subscription.js";

/** The bytes that end a line and a progress update. Neither occurs inside a UTF-8 character. */
const ENDS = { line: 0x0a, update: 0x0d } as const;

/** Splits one stream into decoded lines. Its cursor stays at the start of the line it has not yet given. */
export class LineReader implements StreamReader<string> {
  readonly log: StreamLog;
  readonly cursor: Cursor;
  readonly #options: LinesOptions;
  /** The event in which the search for the line's end goes on, and the line's bytes before that event. */
  #searching: number;
  #searchedBytes: number = 0;
  /** Whether the line began before the subscription did, and so must not pass for a whole one. */
  #partial: boolean;
  /** Whether the line has been given as a progress update, so that its line feed adds nothing. */
  #updated: boolean = false;

  /**
   * Starts at the cursor.
   *
   * @param log - The stream.
   * @param cursor - Where to start.
   * @param options - What counts as a line, and how it is cleaned.
   */
  constructor(log: StreamLog, cursor: Cursor, options: LinesOptions) {
    this.log = log;
    this.cursor = cursor;
    this.#options = options;
    this.#searching = cursor.index;
    this.#partial = options.from === "now" && log.midLine;
  }

  /** The event in which the search goes on. */
  get upcoming(): OutputEvent | undefined {
    return this.log.get(this.#searching);
  }

  /**
   * Looks for the end of the line.
   *
   * @param event - The upcoming event.
   * @returns The line, if it ends there.
   * @throws {CaptureError} When it grows past the subscriber's limit.
   */
  read(event: OutputEvent): string | undefined {
    const { cursor } = this;
    const { data } = event;
    const from = this.#searching === cursor.index ? cursor.at : 0;
    const end = this.#findEnd(data, from);
    if (end >= 0) {
      const text =
        this.#searching === cursor.index
          ? data.toString("utf8", from, end)
          : this.#join(data.subarray(0, end));
      if (end + 1 === data.length) this.#searching++;
      return this.#give(text, (end + 1) % data.length, data[end] === ENDS.update);
    }
    this.#searching++;
    this.#searchedBytes += data.length - from;
    if (this.#searchedBytes <= cursor.limit) return undefined;
    throw new CaptureError(
      phrase`A line is over ${cursor.limit} bytes long: read events(), or raise capture.subscriberBytes`,
    );
  }

  /**
   * Ends the stream.
   *
   * @returns Its last line, if that had no line feed.
   */
  finish(): string | undefined {
    return this.#searchedBytes > 0 ? this.#give(this.#join(), 0, true) : undefined;
  }

  /**
   * Finds the byte that ends a line or, if they are wanted, a progress update.
   *
   * @param data - An event's bytes.
   * @param from - Where to start.
   * @returns Its offset, or -1.
   */
  #findEnd(data: Buffer, from: number): number {
    if (!this.#options.progress) return data.indexOf(ENDS.line, from);
    for (let at = from; at < data.length; at++)
      if (data[at] === ENDS.line || data[at] === ENDS.update) return at;
    return -1;
  }

  /**
   * Decodes a line that began in an earlier event.
   *
   * @param last - Its bytes in the event where it ends, if it does.
   * @returns The line.
   */
  #join(...last: Buffer[]): string {
    const pieces: Buffer[] = [];
    for (let index = this.cursor.index; index < this.#searching; index++)
      pieces.push((this.log.get(index) as OutputEvent).data);
    return Buffer.concat([...pieces, ...last]).toString("utf8", this.cursor.at);
  }

  /**
   * Moves the cursor past a line.
   *
   * @param text - The line, without the byte that ended it.
   * @param at - Where the next one starts, in the event that the search has reached.
   * @param open - Whether it ended with something other than a line feed.
   * @returns The line as the subscriber wants it, or nothing if it is not worth giving.
   */
  #give(text: string, at: number, open: boolean): string | undefined {
    this.cursor.index = this.#searching;
    this.cursor.at = at;
    this.#searchedBytes = 0;
    this.log.mark("lines", this.cursor);
    const bare = !open && text.endsWith("\r") ? text.slice(0, -1) : text;
    const line = this.#options.plain ? toPlainText(bare) : bare;
    const skipped = this.#partial || (line === "" && (open || this.#updated));
    this.#updated = open && (this.#updated || this.#partial || line !== "");
    this.#partial = false;
    return skipped ? undefined : line;
  }
}
