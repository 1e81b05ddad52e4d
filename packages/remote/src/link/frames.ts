import { MarkerScanner } from "@shell-next/native";

/** The byte that ends a frame. */
const LINE_FEED = 0x0a;

/** What follows a backslash in a frame's text, and the byte that it stands for. */
const ESCAPES: Readonly<Record<string, string>> = { "0": "\0", n: "\n", "\\": "\\" };

/** The kinds of frame, as the agent's `send` spells them. */
export const FRAME = {
  /** A stream's bytes, as escaped text or as base64. */
  text: "t",
  base64: "b",
  /** The bytes between frames are this stream's from now on. */
  raw: "r",
  /** A stream has no writer left. */
  end: "e",
  /** A block of input has gone into its FIFO. */
  acknowledged: "a",
  /** A piece of one of an answer's values, the last piece of one, and the end of the answer. */
  part: "p",
  value: "v",
  done: "d",
  /** A program's process id, and its exit code. */
  started: "s",
  exited: "x",
  /** Why the agent is giving up. */
  fatal: "f",
} as const;

/** Hears the frames with one id. `text` has one character for each byte. */
export type FrameListener = (kind: string, text: string) => void;

/** Hears what the agent sends. */
export interface FrameSink {
  frame(kind: string, id: number, text: string): void;
  /** Bytes between frames. */
  raw(data: Buffer): void;
}

/**
 * Undoes the escapes in a frame's text.
 *
 * @param text - The text, with one character for each byte.
 * @returns The bytes.
 */
export function decodeText(text: string): Buffer {
  return Buffer.from(
    text.replace(/\\(.)/g, (_, letter: string) => ESCAPES[letter] as string),
    "latin1",
  );
}

/** Splits the agent's output into frames, `<token><kind><id> <text>\n`, and the bytes between them. */
export class FrameReader {
  readonly #scanner: MarkerScanner;
  readonly #sink: FrameSink;
  /** The frame so far, while one is open. */
  #line: string | undefined;

  /**
   * Starts between frames.
   *
   * @param token - The marker that starts each frame.
   * @param sink - Receives the pieces, in order.
   */
  constructor(token: Buffer, sink: FrameSink) {
    this.#scanner = new MarkerScanner(token);
    this.#sink = sink;
  }

  /**
   * Takes the next bytes.
   *
   * @param chunk - Any part of the output.
   */
  push(chunk: Buffer): void {
    for (let rest: Buffer | undefined = chunk; rest?.length; ) {
      if (this.#line === undefined) {
        rest = this.#scanner.scan(rest, this.#sink.raw);
        if (rest) this.#line = "";
      } else rest = this.#readLine(rest);
    }
  }

  /**
   * Goes on with the open frame.
   *
   * @param data - The next bytes.
   * @returns The bytes after the frame, if it has ended.
   */
  #readLine(data: Buffer): Buffer | undefined {
    const end = data.indexOf(LINE_FEED);
    const line = this.#line + data.toString("latin1", 0, end < 0 ? data.length : end);
    this.#line = end < 0 ? line : undefined;
    if (end < 0) return undefined;
    const space = line.indexOf(" ");
    this.#sink.frame(line.charAt(0), Number(line.slice(1, space)), line.slice(space + 1));
    return data.subarray(end + 1);
  }
}
