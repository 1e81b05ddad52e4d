import { StringDecoder } from "node:string_decoder";
import { DESCRIBE, Described, type Description } from "../diagnostics/inspect.js";
import { type Mask, NO_MASK } from "../diagnostics/mask.js";
import { CaptureError } from "../errors/families.js";
import { phrase, verbatim } from "../errors/phrase.js";
import { toPlainText, UNFINISHED_ESCAPE } from "../text/plain-text.js";
import type { TextOptions } from "./options.js";
import type { StreamEnd } from "./reports.js";
import { type Check, checkBoolean, fieldsOf } from "./validation.js";

/** Checks the options of the methods that decode. */
const checkTextOptions: Check<TextOptions> = fieldsOf<TextOptions>({ plain: checkBoolean });

/** What capture knows of one stream. */
export interface StreamFacts {
  /** Bytes that the command wrote and the session read. */
  readonly received: number;
  /** Bytes safe in the destination: synced to the file if there is one, else held in memory. */
  readonly committed: number;
  /** The first `capture.headBytes` bytes. It overlaps `tail` when the output is short. */
  readonly head: Uint8Array;
  /** The last `capture.tailBytes` bytes. */
  readonly tail: Uint8Array;
  /** The capture file, if any. */
  readonly path: string | null;
  /** Null in a snapshot of a stream that is still open. */
  readonly end: StreamEnd | null;
  /** Whether the destination was closed without an error. */
  readonly sealed: boolean;
}

/** One stream's capture. `head` and `tail` return copies, as bytes cannot be frozen. */
export class StreamResult extends Described implements StreamFacts {
  readonly received: number;
  readonly committed: number;
  readonly path: string | null;
  readonly end: StreamEnd | null;
  /** Whether the stream reached its end, and the destination holds every byte of it. */
  readonly complete: boolean;
  readonly sealed: boolean;
  /** Whether more may have been written than was received. */
  readonly unreadPossible: boolean;
  readonly #head: Uint8Array;
  readonly #tail: Uint8Array;
  readonly #mask: Mask;

  /**
   * Derives `complete` and `unreadPossible`, so that they cannot disagree with the facts.
   *
   * @param facts - What capture knows. Its bytes are adopted, not copied.
   * @param mask - Hides secrets in inspect output.
   */
  constructor(facts: StreamFacts, mask: Mask = NO_MASK) {
    super();
    this.received = facts.received;
    this.committed = facts.committed;
    this.path = facts.path;
    this.end = facts.end;
    this.complete = facts.end === "eof" && facts.sealed && facts.committed === facts.received;
    this.sealed = facts.sealed;
    this.unreadPossible = facts.end !== "eof" && facts.end !== "not_started";
    this.#head = facts.head;
    this.#tail = facts.tail;
    this.#mask = mask;
    Object.freeze(this);
  }

  /** A copy of the first bytes. */
  get head(): Buffer {
    return Buffer.from(this.#head);
  }

  /** A copy of the last bytes. */
  get tail(): Buffer {
    return Buffer.from(this.#tail);
  }

  /** How many received bytes are in neither `head` nor `tail`. */
  get omitted(): number {
    return Math.max(0, this.received - this.#head.length - this.#tail.length);
  }

  /**
   * Decodes all that was received, as UTF-8.
   *
   * @param options - Whether to make it plain.
   * @returns The text, untrimmed.
   * @throws {CaptureError} When any of it was dropped.
   */
  text(options?: TextOptions): string {
    if (this.end === "truncated" || this.end === "failed") {
      throw new CaptureError(
        phrase`Output was lost before it could be captured (the stream's end is "${verbatim(this.end)}")`,
      );
    }
    if (this.omitted === 0) return this.excerpt(options);
    const advice = `raise capture.tailBytes to at least ${this.received}${this.path ? `, or read ${this.path}` : ""}`;
    throw new CaptureError(
      phrase`${this.omitted} of ${this.received} bytes of output were not kept in memory: ${verbatim(advice)}`,
    );
  }

  /**
   * Decodes what memory holds, for a log or a model's context. No character is split.
   *
   * @param options - Whether to make it plain.
   * @returns The whole text or, where bytes were dropped, the head and tail around a line that says so.
   */
  excerpt(options?: TextOptions): string {
    const plain = options !== undefined && checkTextOptions(options, "options").plain;
    const clean = plain ? toPlainText : String;
    if (this.omitted === 0) {
      const start = this.#head.subarray(0, this.received - this.#tail.length);
      // The tail is most often all of it, and may be too large to copy for nothing.
      const { buffer, byteOffset, length } =
        start.length > 0 ? Buffer.concat([start, this.#tail]) : this.#tail;
      return clean(Buffer.from(buffer, byteOffset, length).toString());
    }
    const first = new StringDecoder().write(this.head);
    const head = clean(plain ? first.replace(UNFINISHED_ESCAPE, "") : first);
    // A cut inside a character leaves up to three continuation bytes, each decoded as U+FFFD.
    const tail = clean(this.tail.toString().replace(/^\uFFFD{1,3}/, ""));
    return `${head}${head && "\n"}[… ${this.omitted} bytes omitted …]\n${tail}`;
  }

  /**
   * Serializes the stream.
   *
   * @returns Its fields, with `head` and `tail` as text.
   */
  toJSON(): Record<string, unknown> {
    return { ...(this as object), head: this.head.toString(), tail: this.tail.toString() };
  }

  /**
   * Shows the accounting, and the start of the tail.
   *
   * @returns The description.
   */
  [DESCRIBE](): Description {
    const tail = this.#mask(this.tail.toString(), this.#tail.length < this.received);
    const fields = { ...(this as object), tailBytes: this.#tail.length, tail };
    return { label: "StreamResult", fields, mask: this.#mask };
  }
}
