import type { InputChannel } from "@shell-next/core/platform";
import type { Link } from "../link/link.js";

/** Bytes in a block, at first and at most. A large one saves forks, but delays a stop on a slow link. */
const MIN_BLOCK_BYTES = 65_536;
const MAX_BLOCK_BYTES = 4_194_304;

/** Milliseconds within which a block must be acknowledged for the next to be larger, not smaller. */
const QUICK_MS = 500;

/** The agent's names for the two spools, each of which holds one block while the command reads nothing. */
const SPOOLS: readonly string[] = ["7", "8"];

/** Goes before a spooled block, and tells the agent when the block has been taken off the link. */
const EXTRA_BYTE: Buffer = Buffer.from(".");

/** Bytes of text that may be on their way with no spool, and so no fork: most of what any pipe holds. */
const MAX_TEXT_BYTES = 4000;

/** Bytes that a text's header takes in that pipe, at most. */
const HEADER_BYTES = 10;

/** A block that the agent has not acknowledged. */
interface SentBlock {
  readonly size: number;
  readonly sentAt: number;
  /** Undefined for text. */
  readonly spool: string | undefined;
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
    this.#queuedBytes = 0;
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
    if (this.#queuedBytes > 0 && !this.#sendBlock()) return;
    if (this.#state !== "closing") return;
    this.#state = "closed";
    this.#link.order("end", this.#id);
  }

  /**
   * Sends the queue: as text if Bash can hold it and it is short, or else through a spool.
   *
   * @returns False if it has to wait for a spool.
   */
  #sendBlock(): boolean {
    const size = this.#queuedBytes;
    const texts = this.#sent.filter((block) => !block.spool);
    const textBytes = texts.reduce((sum, block) => sum + block.size + HEADER_BYTES, size);
    const isText = textBytes <= MAX_TEXT_BYTES && !this.#queue.some((piece) => piece.includes(0));
    const isFree = (name: string): boolean => this.#sent.every((block) => block.spool !== name);
    const spool = isText ? undefined : SPOOLS.find(isFree);
    if (isText) this.#link.order("text", this.#id, [Buffer.concat(this.#queue)]);
    else if (!spool) return false;
    else this.#link.order("block", this.#id, [spool, size + 1], [EXTRA_BYTE, ...this.#queue]);
    this.#sent.push({ size, sentAt: performance.now(), spool });
    this.#queue = [];
    this.#queuedBytes = 0;
    return true;
  }
}
