import { Writable } from "node:stream";
import type { TerminalSize } from "@shell-next/core";
import { phrase, plainError } from "@shell-next/core/internal";
import type { Terminal } from "@shell-next/native";
import type { Client } from "../link/client.js";
import type { Argument, Link } from "../link/link.js";
import type { RemoteInput } from "../machine/input.js";
import type { Leader, TerminalOutput } from "./output.js";
import { encodeWords } from "./waiter.js";

/** Milliseconds that a client gets to end by itself after a hangup, which shows that the server has done it. */
const HANG_UP_MS = 2000;

/** The exit code where a signal ended the client itself. It is the one that `ssh` gives if it cannot tell. */
const UNKNOWN_CODE = 255;

/** A terminal's connection, once its waiter has answered. */
export interface TerminalParts {
  /** The main link, and the id on it of the agent's helpers for this terminal. */
  readonly link: Link;
  readonly id: number;
  readonly client: Client;
  /** The marker that starts a frame in the terminal's output. */
  readonly token: Buffer;
  /** The FIFO that the waiter reads. */
  readonly words: RemoteInput;
  readonly output: TerminalOutput;
  readonly leader: Leader;
}

/** A terminal on another machine. Its own client carries keys and output, and the agent does all else. */
export class RemoteTerminal implements Terminal {
  readonly path: string;
  readonly input: Writable;
  readonly output: TerminalOutput;
  readonly ended: Promise<Error | undefined>;
  /** The leader's exit code as the client tells it, or the loss of the main link. Never rejects. */
  readonly exited: Promise<number | Error>;
  /** Called when the device's path may become another terminal's. */
  onClose: (() => void) | undefined;
  readonly #parts: TerminalParts;
  #resized: Promise<unknown> = Promise.resolve();
  #isLetGo = false;
  #closed: Promise<void> | undefined;

  /**
   * Has the agent hold the device open.
   *
   * @param parts - The connection.
   */
  constructor(parts: TerminalParts) {
    const { link, id, client, output, leader } = parts;
    this.#parts = parts;
    this.path = leader.device;
    this.output = output;
    this.ended = output.ended;
    // A resize takes the other connection, so keys wait in order not to overtake it.
    this.input = new Writable({
      write: (keys, _, done) => void this.#resized.then(() => client.input.write(keys, done)),
    });
    this.exited = client.exited.then((status) => this.#conclude(status));
    link.order("hold", id, [this.path]);
  }

  /**
   * Has the waiter become a program. Called at most once.
   *
   * @param words - The arguments of the agent's `become_program`.
   * @returns The program's process id.
   */
  run(words: readonly Argument[]): number {
    const { link, leader } = this.#parts;
    link.order("guard", 0, [leader.pid]);
    this.#parts.words.enqueue(encodeWords([words.length, ...words]));
    return leader.pid;
  }

  /**
   * Has the agent write to the device.
   *
   * @param text - What to write.
   */
  async print(text: string): Promise<void> {
    this.#parts.link.order("print", 0, [this.path, text]);
  }

  /**
   * Changes the size, before any later key arrives.
   *
   * @param size - The new size.
   */
  resize(size: TerminalSize): void {
    if (this.#isLetGo) return;
    // This fails only if the terminal or the link has ended, which the output then says.
    const resizing = this.#parts.link.call("resize", [this.path, size.columns, size.rows]);
    this.#resized = Promise.allSettled([resizing]);
  }

  /** Has the agent end the output once the programs have closed the device. */
  letGo(): void {
    if (this.#isLetGo) return;
    this.#isLetGo = true;
    const { link, id, leader, token } = this.#parts;
    link.order("drain", id, [this.path, leader.pid, leader.started, token]);
  }

  /**
   * Hangs it up, by killing its leader. It may be called again.
   *
   * @returns When the client has ended.
   */
  close(): Promise<void> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  /** Ends the connection, and frees the agent's helpers. */
  async #close(): Promise<void> {
    const { link, id, client, words } = this.#parts;
    this.#isLetGo = true;
    this.output.finish();
    this.onClose?.();
    void this.#hangUp();
    const timer = setTimeout(() => client.stop(), HANG_UP_MS);
    await client.exited;
    clearTimeout(timer);
    words.release();
    link.forget(id);
  }

  /**
   * Kills the leader, if it still runs.
   *
   * @returns Whether it did, or the loss of the main link.
   */
  #hangUp(): Promise<boolean | Error> {
    const { link, leader } = this.#parts;
    return link.call("hang_up", [leader.pid, leader.started]).then(
      (answer) => answer.length > 0,
      (loss: Error) => loss,
    );
  }

  /**
   * Finds out why the client has ended. If the leader has too, all output has come. Otherwise the
   * connection was cut, and the command must not go on unseen.
   *
   * @param status - The client's exit code, or the signal that ended it.
   * @returns The value of `exited`.
   */
  async #conclude(status: number | string): Promise<number | Error> {
    const wasRunning = this.#closed ? false : await this.#hangUp();
    if (wasRunning instanceof Error) {
      // The command is to hear of the lost session first.
      setImmediate(() => this.output.finish(wasRunning));
      return wasRunning;
    }
    const { words } = this.#parts.client;
    const cut = phrase`lost the terminal's connection: the client ended with ${status}\n${words}`;
    this.output.finish(wasRunning ? plainError(cut) : undefined);
    return typeof status === "number" ? status : UNKNOWN_CODE;
  }
}
