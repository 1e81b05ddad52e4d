import type { InputChannel } from "@shell-next/core/platform";
import type { Link } from "../link/link.js";

/** Bytes in a block, at first and at most. A large one saves forks, but delays a stop on a slow link. */
const MIN_BLOCK_BYTES = 65_536;
const MAX_BLOCK_BYTES = 2_097_152;

/** Milliseconds within which a block must be acknowledged for the next to be larger, not smaller. */
const QUICK_MS = 500;

/** Blocks that the agent can hold in memory while the command reads nothing. */
const HELD_BLOCKS = 2;

/** Bytes that any pipe holds, so that any number of blocks of this total size may be on their way. */
const PIPE_BYTES = 4096;

/** Bytes that a block's header takes in that pipe, at most. */
const HEADER_BYTES = 16;

/** Bytes in the largest block that Bash passes on sooner than it could start `dd`. */
const MAX_TEXT_BYTES = 4096;

/** A block that the agent has not acknowledged. */
interface SentBlock {
  readonly size: number;
  readonly sentAt: number;
}

/** A FIFO on the machine that the host writes to. It never sends more than the agent can take in. */
export class RemoteInput implements InputChannel {
  readonly path: string;
  readonly #link: Link;
  readonly #id: number;
  readonly #sent: SentBlock[] = [];
  #queue: Buffer[] = [];
  #queuedBytes = 0;
  #blockBytes = MIN_BLOCK_BYTES;
  #state: "open" | "closing" | "closed" = "open";
  /** Wakes the write that waits for room. */
  #wake: (() => void) | undefined;

  /**
   * Has the agent make the FIFO.
   *
   * @param link - The link.
   * @param folder - The private folder.
   */
  constructor(link: Link, folder: string) {
    this.#link = link;
    this.#id = link.nextId();
    this.path = `${folder}/${this.#id}`;
    link.listen(this.#id, { frame: () => this.#acknowledge(), lost: () => this.release() });
    link.order("input", this.#id);
  }

  /**
   * Sends bytes, waiting while a whole block is queued already.
   *
   * @param data - The bytes, which are copied.
   * @returns How many were taken.
   */
  async write(data: Uint8Array): Promise<number> {
    let offset = 0;
    while (offset < data.length && this.#state === "open") {
      const room = this.#blockBytes - this.#queuedBytes;
      if (room > 0) {
        const piece = Buffer.from(data.subarray(offset, offset + room));
        offset += piece.length;
        this.enqueue(piece);
      } else {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      }
    }
    return offset;
  }

  /**
   * Sends bytes, however many are queued.
   *
   * @param data - The bytes, which must not change afterwards.
   */
  enqueue(data: Buffer): void {
    if (this.#state !== "open") return;
    this.#queue.push(data);
    this.#queuedBytes += data.length;
    this.#sendQueued();
  }

  /** Ends the input after what is queued. */
  close(): void {
    if (this.#state !== "open") return;
    this.#state = "closing";
    this.#sendQueued();
  }

  /** Drops what is queued, and has the agent remove the FIFO. */
  release(): void {
    this.#state = "closed";
    this.#queue = [];
    this.#wake?.();
    this.#link.forget(this.#id);
  }

  /** Makes room for another block, whose size follows the speed of the link and the reader. */
  #acknowledge(): void {
    const { size, sentAt } = this.#sent.shift() as SentBlock;
    const isQuick = performance.now() - sentAt < QUICK_MS;
    const wanted = isQuick ? Math.max(this.#blockBytes, size * 2) : this.#blockBytes / 2;
    this.#blockBytes = Math.min(Math.max(Math.floor(wanted), MIN_BLOCK_BYTES), MAX_BLOCK_BYTES);
    this.#sendQueued();
    this.#wake?.();
  }

  /** Sends what is queued as one block if the agent has room, and then the end if it is due. */
  #sendQueued(): void {
    const size = this.#queuedBytes;
    if (size > 0) {
      const total = this.#sent.reduce((sum, block) => sum + block.size + HEADER_BYTES, size);
      if (this.#sent.length >= HELD_BLOCKS && total + HEADER_BYTES > PIPE_BYTES) return;
      const block = Buffer.concat(this.#queue.splice(0));
      const kind = size <= MAX_TEXT_BYTES && !block.includes(0) ? "text" : "bytes";
      this.#queuedBytes = 0;
      this.#sent.push({ size, sentAt: performance.now() });
      this.#link.order("write", this.#id, [kind, size], block);
    }
    if (this.#state !== "closing") return;
    this.#state = "closed";
    this.#link.order("write", this.#id, ["end", 0]);
  }
}
