import type { Readable } from "node:stream";
import type { Clock } from "../contract/runtime.js";
import { CaptureError } from "../errors/families.js";
import { phrase, verbatim } from "../errors/phrase.js";
import type { CommandResult } from "../models/command-result.js";
import type { EventsOptions, LinesOptions } from "../models/options.js";
import type { OutputEvent, StreamName, TerminalSize } from "../models/reports.js";
import type { StreamResult } from "../models/stream-result.js";
import { Latch } from "../time/latch.js";
import type { Backpressure } from "./backpressure.js";
import { LineReader } from "./line-reader.js";
import { ReadableSink } from "./readable-sink.js";
import { ScreenView } from "./screen-view.js";
import type { StreamCapture } from "./stream-capture.js";
import { type Cursor, type ReaderKind, StreamLog } from "./stream-log.js";
import { readEvents, type StreamReader, Subscription } from "./subscription.js";
import { UnreadText } from "./unread-text.js";

/** The byte that ends a line. */
const LINE_FEED: number = 0x0a;

/**
 * Bytes kept for a first reader of a job or a finished command: a server's start-up log, yet cheap for
 * each of many handles. A session has one other command at a time, which can keep far more.
 */
const REPLAY_BYTES: number = 256 * 1024;

/** What live output needs from the rest of a command's output. */
export interface LiveSource {
  readonly commandId: string;
  readonly clock: Clock;
  /** How many bytes a subscriber may fall behind. */
  readonly limit: number;
  readonly streams: Partial<Record<StreamName, StreamCapture>>;
  /** The terminal's size, which changes when it is resized. */
  readonly terminal: TerminalSize | undefined;
  backpressure(): Backpressure;
}

/** What a handle's holder can follow. A plain `run` has none, and pays for none. */
export class LiveOutput {
  readonly unread: UnreadText;
  /** Present for a command with a terminal. */
  readonly screen: ScreenView | undefined;
  closed: boolean = false;
  readonly #source: LiveSource;
  readonly #logs = new Map<StreamName, StreamLog>();
  readonly #readables = new Map<ReadableSink, StreamName>();
  #change: Latch | undefined;
  #sequence: number = 0;
  #outcome: { readonly result: CommandResult; readonly rejection: Error | undefined } | undefined;

  /**
   * Starts before the first byte.
   *
   * @param source - The command's output.
   */
  constructor(source: LiveSource) {
    this.#source = source;
    this.unread = new UnreadText(source.streams);
    for (const name of Object.keys(source.streams))
      this.#logs.set(name as StreamName, new StreamLog(source.limit));
    if (source.terminal)
      this.screen = new ScreenView(
        this.#log("terminal"),
        source.streams.terminal as StreamCapture,
        source.terminal,
      );
  }

  /** Resolves at the next event, the end or `wake`. */
  get changed(): Promise<void> {
    this.#change ??= new Latch();
    return this.#change.opened;
  }

  /** Has every waiting subscriber look again. */
  wake(): void {
    this.#change?.open();
    this.#change = undefined;
  }

  /**
   * Takes output.
   *
   * @param stream - Its stream.
   * @param data - Borrowed bytes, at least one.
   * @param offset - Where they start in the stream.
   * @param persistence - Where capture put them.
   * @param logicalStream - The shell's label.
   */
  write(
    stream: StreamName,
    data: Uint8Array,
    offset: number,
    persistence: OutputEvent["persistence"],
    logicalStream: string | undefined,
  ): void {
    const sequence = this.#sequence++;
    const log = this.#log(stream);
    log.midLine = data.at(-1) !== LINE_FEED;
    this.unread.note(stream, offset + data.length);
    this.screen?.write(data);
    if (!log.wanted) return;
    const { commandId, clock } = this.#source;
    log.append(
      Object.freeze({
        commandId,
        sequence,
        stream,
        offset,
        data: Buffer.from(data),
        timestamp: clock.now(),
        persistence,
        logicalStream,
      }),
    );
    this.wake();
    for (const sink of this.#readables.keys()) sink.update();
  }

  /**
   * Keeps less for readers who have not come yet, as the command is now one of many.
   *
   * @param atOnce - False waits for more output, so that a caller who is only now getting the handle has its turn.
   */
  keepLess(atOnce: boolean): void {
    for (const log of this.#logs.values()) {
      log.start.limit = Math.min(log.start.limit, REPLAY_BYTES);
      if (atOnce) log.trim();
    }
  }

  /** Ends every subscription after what it has yet to read. */
  close(): void {
    this.closed = true;
    this.wake();
  }

  /**
   * Ends every `Readable`, now that it is known whether the command succeeded.
   *
   * @param result - The command's result.
   * @param rejection - What waiting for it rejects with even without `check`, if anything.
   */
  conclude(result: CommandResult, rejection: Error | undefined): void {
    this.#outcome = { result, rejection };
    for (const [sink, stream] of this.#readables) this.#endReadable(sink, stream);
  }

  /**
   * Subscribes to events.
   *
   * @param options - Where to start.
   * @returns The events.
   */
  events(options: EventsOptions): AsyncIterableIterator<OutputEvent> {
    return this.#subscribe("events", [...this.#logs.keys()], options, readEvents);
  }

  /**
   * Subscribes to lines.
   *
   * @param streams - The streams to read.
   * @param options - Where to start, and what counts as a line.
   * @returns The lines.
   */
  lines(streams: readonly StreamName[], options: LinesOptions): AsyncIterableIterator<string> {
    const read = (log: StreamLog, cursor: Cursor): LineReader =>
      new LineReader(log, cursor, options);
    return this.#subscribe("lines", streams, options, read);
  }

  /**
   * Makes a `Readable` of one stream, from its first byte.
   *
   * @param stream - The stream.
   * @param stop - Stops the command, if it still runs.
   * @returns The `Readable`. One that comes too late fails at its first read.
   */
  readable(stream: StreamName, stop: () => void): Readable {
    const log = this.#log(stream);
    const sink: ReadableSink = new ReadableSink(log, this.#source.backpressure(), () => {
      this.#readables.delete(sink);
      stop();
    });
    if (log.start.lost) {
      const advice = "call readable() as soon as you have the handle";
      sink.refuse(
        new CaptureError(
          phrase`The start of ${verbatim(stream)} is no longer kept: ${verbatim(advice)}`,
        ),
      );
    } else {
      log.start.limit = Math.min(log.start.limit, REPLAY_BYTES);
      this.#readables.set(sink, stream);
      this.#endReadable(sink, stream);
    }
    return sink.readable;
  }

  /**
   * Ends a `Readable`, if the command has its result.
   *
   * @param sink - The `Readable`'s sink.
   * @param stream - Its stream.
   */
  #endReadable(sink: ReadableSink, stream: StreamName): void {
    if (!this.#outcome) return;
    const { result, rejection } = this.#outcome;
    const error = rejection ?? result.error;
    const { end } = result[stream] as StreamResult;
    if (error || end === "eof") sink.end(error);
    else
      sink.end(
        new CaptureError(
          phrase`${verbatim(stream)} is not whole: its end is "${verbatim(String(end))}"`,
          {
            result,
          },
        ),
      );
  }

  /**
   * Subscribes now, not at the first read.
   *
   * @param kind - The kind of subscription.
   * @param streams - The streams to read.
   * @param options - Where to start.
   * @param read - Makes the reader of one stream.
   * @returns The items. If some are gone, the first read throws.
   */
  #subscribe<Item>(
    kind: ReaderKind,
    streams: readonly StreamName[],
    options: EventsOptions,
    read: (log: StreamLog, cursor: Cursor) => StreamReader<Item>,
  ): AsyncIterableIterator<Item> {
    const logs = streams.map((stream) => this.#log(stream));
    const unread = (log: StreamLog): Cursor => log.bookmarks[kind] ?? log.start;
    const skips = options.from === "now";
    if (!skips && logs.some((log) => unread(log).lost)) {
      const advice = `call ${kind}() sooner, or pass { from: "now" } to skip it`;
      const error = new CaptureError(
        phrase`Output that ${verbatim(kind)}() has not given is gone: ${verbatim(advice)}`,
      );
      return new Subscription(this, [], error);
    }
    const open = (log: StreamLog): Cursor =>
      log.open(skips ? log.now : unread(log), this.#source.limit);
    return new Subscription(
      this,
      logs.map((log) => read(log, open(log))),
    );
  }

  /**
   * Finds a stream's log.
   *
   * @param stream - A stream that the command has.
   * @returns Its log.
   */
  #log(stream: StreamName): StreamLog {
    return this.#logs.get(stream) as StreamLog;
  }
}
