import type { OutputSink } from "@shell-next/core/platform";
import { decodeText, FRAME } from "../link/frames.js";
import type { Link } from "../link/link.js";
import { RemoteOutput } from "./output.js";

/** Bytes of one stream after which it is worth sending raw: more than most commands print. */
const RAW_THRESHOLD_BYTES = 32_768;

/** Pumps kept between commands: one command's two, and a background job's or sudo's. */
const MAX_IDLE_PUMPS = 6;

/** The host's side of one output FIFO and the agent's helper that reads it, for command after command. */
export class Pump {
  readonly path: string;
  readonly #link: Link;
  readonly #pool: PumpPool;
  readonly #id: number;
  #output: RemoteOutput | undefined;
  /** How many streams have ended. The helper counts too, so a late permission to send raw is void. */
  #turn = 0;
  #turnBytes = 0;
  #isFlowing = true;

  /**
   * Has the agent make the FIFO.
   *
   * @param pool - Takes it back after each stream.
   * @param kind - `replies` for a FIFO that never ends, however often it is opened and closed.
   */
  constructor(pool: PumpPool, kind: "output" | "replies") {
    this.#pool = pool;
    this.#link = pool.link;
    this.#id = this.#link.nextId();
    this.path = `${pool.folder}/${this.#id}`;
    this.#link.listen(this.#id, {
      frame: (frame, text) => this.#receive(frame, text, kind === "output"),
      lost: (cause) => this.#end(cause),
    });
    this.#link.order(kind, this.#id);
  }

  /**
   * Lends the FIFO for one stream.
   *
   * @param sink - Receives the bytes.
   * @returns The channel.
   */
  lend(sink: OutputSink): RemoteOutput {
    this.#output = new RemoteOutput(this, sink);
    return this.#output;
  }

  /**
   * Stops the helper, so that writers block, or lets it go on.
   *
   * @param isFlowing - Which.
   */
  setFlowing(isFlowing: boolean): void {
    if (isFlowing === this.#isFlowing) return;
    this.#isFlowing = isFlowing;
    this.#link.order("flow", this.#id, [isFlowing ? "CONT" : "STOP"]);
  }

  /**
   * Has a marker written into the FIFO, and keeps the host alive until it is back.
   *
   * @param marker - The marker.
   * @param watch - Is given the function to call then.
   * @returns When that has been called.
   */
  async flush(marker: Buffer, watch: (done: () => void) => void): Promise<void> {
    this.setFlowing(true);
    this.#link.order("flush", this.#id, [marker]);
    this.#link.client.hold();
    await new Promise<void>(watch);
    this.#link.client.letGo();
  }

  /** Ends the stream, and has the agent remove the FIFO. */
  close(): void {
    this.#output?.receiveEnd();
    this.#output = undefined;
    this.#link.forget(this.#id);
  }

  /**
   * Takes a frame from the helper.
   *
   * @param kind - Its kind.
   * @param text - Its text.
   * @param maySendRaw - Whether this FIFO's streams end, and so give the raw bytes up again.
   */
  #receive(kind: string, text: string, maySendRaw: boolean): void {
    const output = this.#output as RemoteOutput;
    if (kind === FRAME.end) this.#end();
    else if (kind === FRAME.raw) this.#link.onRaw = (data) => output.receive(data);
    else {
      const data = kind === FRAME.text ? decodeText(text) : Buffer.from(text, "base64");
      this.#turnBytes += data.length;
      if (maySendRaw && this.#turnBytes > RAW_THRESHOLD_BYTES && !this.#pool.rawSender) {
        this.#pool.rawSender = this;
        this.#link.order("raw", this.#id, [this.#turn]);
      }
      output.receive(data);
    }
  }

  /**
   * Ends the current stream.
   *
   * @param error - Why, unless no writer is left.
   */
  #end(error?: Error): void {
    const output = this.#output;
    this.#output = undefined;
    this.#turn++;
    this.#turnBytes = 0;
    this.setFlowing(true);
    if (this.#pool.rawSender === this) {
      this.#pool.rawSender = undefined;
      this.#link.onRaw = undefined;
    }
    const { idle } = this.#pool;
    if (output?.receiveEnd(error) && idle.length < MAX_IDLE_PUMPS) idle.push(this);
    else this.close();
  }
}

/** The output FIFOs of one link. One is lent again only after it had no writer left. */
export class PumpPool {
  readonly link: Link;
  readonly folder: string;
  readonly idle: Pump[] = [];
  /** The one pump that may send bytes between frames, where nothing says whose they are. */
  rawSender: Pump | undefined;

  /**
   * Starts empty.
   *
   * @param link - The link.
   * @param folder - The private folder.
   */
  constructor(link: Link, folder: string) {
    this.link = link;
    this.folder = folder;
  }

  /**
   * Lends a FIFO. No answer is needed, since the agent makes it before it sees any later order.
   *
   * @param sink - Receives the bytes.
   * @returns The channel.
   */
  open(sink: OutputSink): RemoteOutput {
    const reused = this.link.loss ? undefined : this.idle.pop();
    return (reused ?? new Pump(this, "output")).lend(sink);
  }
}
