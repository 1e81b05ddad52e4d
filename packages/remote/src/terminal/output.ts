import { Readable } from "node:stream";
import type { Client } from "../link/client.js";
import { FRAME, FrameReader } from "../link/frames.js";

/** The process that leads a terminal's OS session: the waiter, and later the command's Bash. */
export interface Leader {
  readonly pid: number;
  /** When it started, which tells it from a later process with its id. */
  readonly started: string;
  readonly device: string;
}

/**
 * What a terminal's client prints between the waiter's frame and the end frame. What comes before is
 * the login's, and only explains a failure.
 */
export class TerminalOutput extends Readable {
  /** Resolves once the waiter has said where it is. */
  readonly leader: Promise<Leader>;
  /** Resolves after the last output has been read, to why it ended early, if it did. */
  readonly ended: Promise<Error | undefined>;
  readonly #client: Client;
  #state: "login" | "open" | "ended" = "login";
  #error: Error | undefined;

  /**
   * Starts reading.
   *
   * @param client - The terminal's client.
   * @param token - The marker that starts the two frames.
   */
  constructor(client: Client, token: Buffer) {
    super({ read: () => client.output.resume() });
    this.#client = client;
    this.ended = new Promise((resolve) => this.once("end", () => resolve(this.#error)));
    this.leader = new Promise((resolve) => {
      const reader = new FrameReader(token, {
        raw: (data) => this.#take(data),
        frame: (kind, _, text) => {
          if (kind !== FRAME.started) return this.finish();
          const [pid, started, device] = text.trim().split(" ") as [string, string, string];
          this.#state = "open";
          client.forgetWords();
          resolve({ pid: Number(pid), started, device });
        },
      });
      client.output.on("data", (chunk: Buffer) => reader.push(chunk));
    });
  }

  /**
   * Ends the stream, and drops all that the client prints from now on. The first call wins.
   *
   * @param error - Why, if output may be missing.
   */
  finish(error?: Error): void {
    if (this.#state === "ended") return;
    this.#state = "ended";
    this.#error = error;
    this.push(null);
    this.#client.output.resume();
  }

  /**
   * Takes bytes that are not a frame.
   *
   * @param data - The bytes.
   */
  #take(data: Buffer): void {
    const client = this.#client;
    if (this.#state === "login") client.note(data.toString());
    // The pipe of a client that has exited is soon closed, so its last bytes cannot wait there.
    else if (this.#state === "open" && !this.push(data) && client.isRunning) client.output.pause();
  }
}
