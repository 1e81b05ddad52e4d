import { StringDecoder } from "node:string_decoder";
import type { ReadResult, StreamName } from "../models/reports.js";
import { toPlainText, UNFINISHED_ESCAPE } from "../text/plain-text.js";
import type { StreamCapture } from "./stream-capture.js";

/** How far one stream has been read. */
interface Progress {
  offset: number;
  /** Holds the bytes of a character that is not yet whole. */
  decoder: StringDecoder;
  /** The start of an escape sequence that is not yet whole. */
  held: string;
}

/** A stretch of output that came on one stream, with none on another in between. */
interface Turn {
  readonly stream: StreamName;
  /** The stream's offset at its end. */
  end: number;
}

/** How many turns are remembered at least. Older output is still given, one stream after the other. */
const TURNS: number = 4096;

/** The share of undecodable characters above which output is binary, and not text in another encoding. */
const BINARY_SHARE: number = 0.25;

/**
 * Tells data from text.
 *
 * @param bytes - Some output.
 * @returns Whether it has a NUL, as `grep` and `git` judge it, or is largely not UTF-8.
 */
function isBinary(bytes: Buffer): boolean {
  if (bytes.includes(0)) return true;
  const text = new StringDecoder().write(bytes).replace(/^\uFFFD{1,3}/, "");
  return text.length - text.replaceAll("\uFFFD", "").length > text.length * BINARY_SHARE;
}

/** Gives what is new in a command's output, from the tails that capture keeps anyway. */
export class UnreadText {
  readonly #streams: Partial<Record<StreamName, StreamCapture>>;
  readonly #progress: Partial<Record<StreamName, Progress>> = {};
  #turns: Turn[] = [];

  /**
   * Starts with nothing read.
   *
   * @param streams - The command's streams.
   */
  constructor(streams: Partial<Record<StreamName, StreamCapture>>) {
    this.#streams = streams;
  }

  /**
   * Notes the order in which the streams are written.
   *
   * @param stream - The stream that has just been written.
   * @param end - Its length now.
   */
  note(stream: StreamName, end: number): void {
    const last = this.#turns.at(-1);
    if (last?.stream === stream) last.end = end;
    else if (this.#turns.push({ stream, end }) > 2 * TURNS) this.#turns = this.#turns.slice(TURNS);
  }

  /**
   * Takes what has come since the last call.
   *
   * @param names - The streams to read.
   * @param plain - Whether to remove escape sequences and apply carriage returns.
   * @returns The text, in the order that it came, and how many bytes are not in it.
   */
  read(names: readonly StreamName[], plain: boolean): ReadResult {
    let [text, omitted] = ["", 0];
    for (const name of names) {
      const { received, tail } = this.#streams[name] as StreamCapture;
      omitted += this.#skipTo(name, received - tail.length);
      const unread = this.#unread(name, received);
      if (!isBinary(unread)) continue;
      text += `[${unread.length} bytes of binary output on ${name}]\n`;
      omitted += this.#skipTo(name, received);
    }
    const lasts = names.map((stream) => ({ stream, end: Infinity }));
    for (const { stream, end } of [...this.#turns, ...lasts])
      if (names.includes(stream)) text += this.#decode(stream, end, plain);
    return { text: plain ? toPlainText(text) : text, omitted };
  }

  /**
   * Looks at unread bytes.
   *
   * @param name - The stream, whose reading has reached its tail.
   * @param end - The offset at which to stop.
   * @returns The bytes.
   */
  #unread(name: StreamName, end: number): Buffer {
    const { received, tail } = this.#streams[name] as StreamCapture;
    const { offset } = this.#progress[name] as Progress;
    const start = received - tail.length;
    return tail.subarray(offset - start, Math.max(offset, end) - start);
  }

  /**
   * Passes over bytes that cannot be given, and the rest of a character that they end in.
   *
   * @param name - The stream.
   * @param offset - Where reading is to go on, unless it is further already.
   * @returns How many bytes that passes over.
   */
  #skipTo(name: StreamName, offset: number): number {
    const known = this.#progress[name];
    if (known && known.offset >= offset) return 0;
    const progress = { offset, decoder: new StringDecoder(), held: "" };
    this.#progress[name] = progress;
    for (const byte of offset > 0 ? this.#unread(name, offset + 3) : []) {
      if (byte >> 6 !== 0b10) break;
      progress.offset++;
    }
    return progress.offset - (known?.offset ?? 0);
  }

  /**
   * Reads on. While the stream is open, what would be garbled by a cut waits for the next call.
   *
   * @param name - The stream.
   * @param end - The offset at which to stop; `Infinity` for the stream's last turn in this call.
   * @param plain - Whether escape sequences must be whole.
   * @returns The text.
   */
  #decode(name: StreamName, end: number, plain: boolean): string {
    const progress = this.#progress[name] as Progress;
    const bytes = this.#unread(name, end);
    progress.offset += bytes.length;
    const text = progress.held + progress.decoder.write(bytes);
    const isOver = end === Infinity && (this.#streams[name] as StreamCapture).end !== null;
    progress.held = (plain && !isOver && UNFINISHED_ESCAPE.exec(text)?.[0]) || "";
    const rest = isOver ? progress.decoder.end() : "";
    return text.slice(0, text.length - progress.held.length) + rest;
  }
}
