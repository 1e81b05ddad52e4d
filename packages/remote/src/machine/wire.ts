import type { Awaitable } from "@shell-next/core/driver";
import type { CommandFile, PathWire } from "@shell-next/native";
import type { Link } from "../link/link.js";
import { RemoteInput } from "./input.js";
import type { RemoteOutput } from "./output.js";
import { Pump, type PumpPool } from "./pump.js";

/** The most spaces that are sent to cover the end of a longer command, instead of truncating the file. */
const MAX_PADDING_BYTES = 1024;

/** One interpreter's request and reply FIFOs on the machine. */
export class RemoteWire implements PathWire {
  readonly requestPath: string;
  readonly replyPath: string;
  readonly #link: Link;
  readonly #requests: RemoteInput;
  readonly #pump: Pump;
  readonly #replies: RemoteOutput;
  readonly #open: Set<RemoteWire>;
  #receive: ((data: Uint8Array) => void) | undefined;
  #commandPath: string | undefined;

  /**
   * Has the agent make the FIFOs.
   *
   * @param pool - The link's output FIFOs.
   * @param open - The link's open wires, which this joins until it is closed.
   */
  constructor(pool: PumpPool, open: Set<RemoteWire>) {
    this.#link = pool.link;
    this.#requests = new RemoteInput(pool.link, pool.folder);
    this.#pump = new Pump(pool, "replies");
    this.#replies = this.#pump.lend({ data: (data) => this.#receive?.(data), end: () => {} });
    this.requestPath = this.#requests.path;
    this.replyPath = this.#replies.path;
    this.#open = open.add(this);
  }

  /**
   * Names the receiver of replies.
   *
   * @param receive - It.
   */
  listen(receive: (data: Uint8Array) => void): void {
    this.#receive = receive;
  }

  /**
   * Sends requests.
   *
   * @param text - Whole lines.
   */
  send(text: string): void {
    this.#requests.enqueue(Buffer.from(text));
  }

  /** Ends the interpreter's input. */
  end(): void {
    this.#requests.close();
  }

  /**
   * Holds replies back, or lets them flow.
   *
   * @param paused - Which.
   */
  setPaused(paused: boolean): void {
    this.#replies.setPaused(paused);
  }

  /**
   * Delivers the replies that have been written.
   *
   * @returns A promise, unless the wire has ended.
   */
  flush(): Awaitable<void> {
    return this.#replies.flush();
  }

  /**
   * Names the command file. If a write to it fails, the agent ends before it reads the request.
   *
   * @param path - Where it goes.
   * @returns The file.
   */
  openCommandFile(path: string): CommandFile {
    this.#commandPath = path;
    let fileBytes = 0;
    const write = (text: string): void => {
      const bytes = Buffer.byteLength(text);
      const padding = Math.max(0, fileBytes - bytes);
      const isInPlace = padding <= MAX_PADDING_BYTES;
      fileBytes = isInPlace ? bytes + padding : bytes;
      if (isInPlace) this.#link.order("overwrite", 0, [path, text + " ".repeat(padding)]);
      else this.#link.order("replace", 0, [path, text]);
    };
    return { path, write };
  }

  /** Has the agent remove the FIFOs and the command file. */
  close(): void {
    if (!this.#open.delete(this)) return;
    this.#requests.release();
    this.#pump.close();
    if (this.#commandPath) this.#link.order("remove", 0, [this.#commandPath]);
  }
}
