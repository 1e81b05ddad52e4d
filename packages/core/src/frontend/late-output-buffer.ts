import { StringDecoder } from "node:string_decoder";
import { ByteWindow } from "../capture/byte-window.js";
import { DESCRIBE, Described, type Description } from "../diagnostics/inspect.js";
import type { Mask } from "../diagnostics/mask.js";
import type { LateOutput } from "../models/late-output.js";
import type { StreamName } from "../models/reports.js";

/** Streams whose late bytes are kept: far more servers than a session runs, and 8 MiB of default tails. */
const MAX_STREAMS: number = 128;

/** One stream of a command that has ended. */
export interface LateSource {
  readonly commandId: string | null;
  readonly stream: StreamName;
  /** How many of its last bytes to keep. */
  readonly tailBytes: number;
  /** Hides secrets in inspect output. */
  readonly mask: Mask;
  /** Whether to hide them in the data too. */
  readonly redact: boolean | undefined;
}

/** What has come from one source since the last `take`. */
interface Pending {
  readonly source: LateSource;
  readonly tail: ByteWindow;
  received: number;
}

/** One entry of `shell.lateOutput()`. `LateOutput` documents its fields. */
class LateOutputEntry extends Described implements LateOutput {
  readonly commandId: string | null;
  readonly stream: StreamName;
  readonly data: Buffer;
  readonly text: string;
  readonly omitted: number;
  readonly #mask: Mask;

  /**
   * Takes over the bytes.
   *
   * @param pending - What has come, which is not written to again.
   * @param text - The same bytes, decoded.
   */
  constructor({ source, tail, received }: Pending, text: string) {
    super();
    this.commandId = source.commandId;
    this.stream = source.stream;
    // More may follow, so a secret can be cut at either edge.
    this.text = source.redact ? source.mask(text, true) : text;
    this.data = Buffer.from(source.redact ? this.text : tail.bytes);
    this.omitted = received - tail.length;
    this.#mask = source.mask;
    Object.freeze(this);
  }

  /**
   * Shows the text. A secret may have been cut at either end of it.
   *
   * @returns The description.
   */
  [DESCRIBE](): Description {
    const fields = { ...this, data: undefined, text: this.#mask(this.text, this.omitted > 0) };
    return { label: "LateOutput", fields };
  }
}

/** Keeps a session's late output until it is asked for, in bounded memory, and counts what it drops. */
export class LateOutputBuffer {
  /** By command and stream, in the order of their first late bytes. */
  readonly #pending = new Map<string, Pending>();
  /** The byte counts of the oldest sources, which had to make room. */
  readonly #evicted = new Map<StreamName, Pending>();
  /** Those of the sources read last, oldest first. Each holds a character that is not yet whole. */
  readonly #decoders = new Map<string, StringDecoder>();

  /**
   * Takes bytes from a driver.
   *
   * @param source - Where they were written.
   * @param data - Borrowed bytes.
   */
  write(source: LateSource, data: Uint8Array): void {
    if (data.length === 0) return;
    const key = keyOf(source);
    const pending = this.#pending.get(key) ?? startPending(source);
    this.#pending.set(key, pending);
    pending.received += data.length;
    pending.tail.push(data, source.tailBytes);
    if (this.#pending.size > MAX_STREAMS) this.#evictOldest();
  }

  /**
   * Empties the buffer.
   *
   * @returns What it held, oldest first.
   */
  take(): LateOutput[] {
    const all = [...this.#evicted.values(), ...this.#pending.values()];
    this.#evicted.clear();
    this.#pending.clear();
    return all.map((pending) => new LateOutputEntry(pending, this.#decode(pending)));
  }

  /**
   * Decodes on from where the source's last entry ended, unless bytes were dropped since.
   *
   * @param pending - What has come.
   * @returns Its whole characters.
   */
  #decode({ source, tail, received }: Pending): string {
    const key = keyOf(source);
    const decoder = (received === tail.length && this.#decoders.get(key)) || new StringDecoder();
    this.#decoders.delete(key);
    this.#decoders.set(key, decoder);
    if (this.#decoders.size > 2 * MAX_STREAMS)
      this.#decoders.delete(this.#decoders.keys().next().value as string);
    return decoder.write(tail.bytes);
  }

  /** Drops the bytes of the oldest source, and keeps their count. */
  #evictOldest(): void {
    const [key, { source, received }] = this.#pending.entries().next().value as [string, Pending];
    this.#pending.delete(key);
    const total =
      this.#evicted.get(source.stream) ??
      startPending({ ...source, commandId: null, tailBytes: 0 });
    total.received += received;
    this.#evicted.set(source.stream, total);
  }
}

/**
 * Names a source.
 *
 * @param source - The source.
 * @returns A key that no other stream of the session has.
 */
function keyOf(source: LateSource): string {
  return `${source.commandId} ${source.stream}`;
}

/**
 * Starts the record of a source.
 *
 * @param source - The source.
 * @returns A record with no bytes.
 */
function startPending(source: LateSource): Pending {
  return { source, tail: new ByteWindow(), received: 0 };
}
