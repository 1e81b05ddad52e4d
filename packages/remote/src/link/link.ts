import { SessionBrokenError } from "@shell-next/core";
import { type Phrase, phrase, verbatim } from "@shell-next/core/internal";
import { createMarker } from "@shell-next/native";
import { agentScript } from "./agent.js";
import type { Client } from "./client.js";
import { decodeText, FRAME, type FrameListener, FrameReader } from "./frames.js";

/** Heartbeats in one link timeout. The link is dead when all but one have gone unanswered. */
const HEARTBEATS = 5;

/** The id of the agent's greeting, which is an answer that needs no call. */
const GREETING_ID = 0;

/** An argument of an order. Text must hold no NUL. */
export type Argument = string | number | Buffer;

/**
 * Encodes an argument.
 *
 * @param argument - The argument.
 * @returns Its bytes.
 */
export function toBytes(argument: Argument): Buffer {
  return Buffer.isBuffer(argument) ? argument : Buffer.from(String(argument));
}

/** Something that waits for the agent. */
export interface Peer {
  readonly frame: FrameListener;
  /** Called once if the link ends first. */
  lost(cause: Error): void;
}

/** One ordered connection to the agent: orders go down it, and frames come back. */
export class Link {
  readonly client: Client;
  /** Receives the bytes between frames. Without a stream that sends them, they are the login's banners. */
  onRaw: ((data: Buffer) => void) | undefined;
  /** Why the link has ended, once it has. */
  loss: Error | undefined;
  readonly #name: string;
  readonly #timeoutMs: number;
  readonly #peers = new Map<number, Peer>();
  #lastId = GREETING_ID;
  #heartbeat: NodeJS.Timeout | undefined;
  #missedBeats = 0;

  /**
   * Sends nothing yet.
   *
   * @param client - The running client.
   * @param name - The machine's name, for messages.
   * @param timeoutMs - How long either side may be silent.
   */
  constructor(client: Client, name: string, timeoutMs: number) {
    this.client = client;
    this.#name = name;
    this.#timeoutMs = timeoutMs;
    client.exited.then((status) =>
      this.fail(client.words || phrase`the client ended with ${status}`),
    );
  }

  /**
   * Starts the agent.
   *
   * @param markPrefix - The digits with which the marks of the session's processes start.
   * @returns The values of its greeting. Rejects with the client's words if there is none.
   */
  async greet(markPrefix: string): Promise<string[]> {
    const token = createMarker();
    const reader = new FrameReader(token, {
      raw: (data) => (this.onRaw ? this.onRaw(data) : this.client.note(data.toString())),
      frame: (kind, id, text) => {
        if (kind === FRAME.fatal) this.fail(decodeText(text).toString());
        else this.#peers.get(id)?.frame(kind, text);
      },
    });
    this.client.output.on("data", (chunk: Buffer) => {
      this.#missedBeats = 0;
      reader.push(chunk);
    });
    this.client.input.write(agentScript(token, markPrefix, this.#timeoutMs));
    const greeting = await this.#answer(GREETING_ID);
    this.client.forgetWords();
    this.#heartbeat = setInterval(() => this.#beat(), this.#timeoutMs / HEARTBEATS).unref();
    return greeting;
  }

  /**
   * Gives out an id.
   *
   * @returns One that this link has not used.
   */
  nextId(): number {
    return ++this.#lastId;
  }

  /**
   * Passes on the frames with an id, until `forget`.
   *
   * @param id - The id.
   * @param peer - Hears them. If the link has ended, it hears that in a moment.
   */
  listen(id: number, peer: Peer): void {
    const { loss } = this;
    if (loss) queueMicrotask(() => peer.lost(loss));
    else this.#peers.set(id, peer);
  }

  /**
   * Frees a channel or a program's helper, on both sides. It may be called again.
   *
   * @param id - Its id.
   */
  forget(id: number): void {
    if (this.#peers.delete(id)) this.order("close", id);
  }

  /**
   * Sends an order that has no answer. Does nothing once the link has ended.
   *
   * @param name - What follows `order_` in the name of the agent's function.
   * @param id - The channel that it concerns, or 0.
   * @param args - Its arguments.
   * @param block - Bytes that the function reads from the link itself.
   */
  order(name: string, id: number, args: readonly Argument[] = [], block?: readonly Buffer[]): void {
    this.#send(`order_${name}`, id, args, block);
  }

  /**
   * Sends an order and waits for its answer.
   *
   * @param name - What follows `call_` in the name of the agent's function.
   * @param args - Its arguments.
   * @param block - Bytes that the function reads from the link itself.
   * @returns The answer's values. Rejects with them if it failed, or with the loss of the link.
   */
  call(name: string, args: readonly Argument[], block?: readonly Buffer[]): Promise<string[]> {
    const id = this.nextId();
    this.#send(`call_${name}`, id, args, block);
    return this.#answer(id);
  }

  /**
   * Ends the link and all that waits on it. The first reason wins.
   *
   * @param reason - What went wrong.
   */
  fail(reason: string | Phrase): void {
    if (this.loss) return;
    const what = this.#heartbeat ? "lost the link to" : "could not connect to";
    this.loss = new SessionBrokenError(phrase`${verbatim(what)} ${this.#name}: ${reason}`);
    clearInterval(this.#heartbeat);
    this.client.stop();
    const peers = [...this.#peers.values()];
    this.#peers.clear();
    for (const peer of peers) peer.lost(this.loss);
  }

  /**
   * Writes an order. Those of one tick leave in one write, and so mostly in one packet.
   *
   * @param name - The agent's function.
   * @param id - The channel or call.
   * @param args - The arguments.
   * @param block - Bytes to follow them.
   */
  #send(name: string, id: number, args: readonly Argument[], block: readonly Buffer[] = []): void {
    const { input } = this.client;
    if (!input.writable) return;
    if (!input.writableCorked) {
      input.cork();
      process.nextTick(() => input.uncork());
    }
    const fields = args.map(toBytes);
    const header = `${name} ${id} ${fields.map((field) => field.length).join(" ")}\n`;
    input.write(Buffer.concat([Buffer.from(header), ...fields]));
    for (const piece of block) input.write(piece);
  }

  /**
   * Collects an answer, and keeps the host alive meanwhile.
   *
   * @param id - The call's id.
   * @returns Its values.
   */
  #answer(id: number): Promise<string[]> {
    this.client.hold();
    return new Promise<string[]>((resolve, reject) => {
      const values: string[] = [];
      let pieces = "";
      const frame: FrameListener = (kind, text) => {
        if (kind === FRAME.part) pieces += text;
        else if (kind === FRAME.value) {
          values.push(decodeText(pieces + text).toString());
          pieces = "";
        } else {
          this.#peers.delete(id);
          if (text === "0") resolve(values);
          else reject(new Error(values.join("\n")));
        }
      };
      this.listen(id, { frame, lost: reject });
    }).finally(() => this.client.letGo());
  }

  /** Pings the agent. Beats are counted, not timed, so that a busy host is not taken for a dead link. */
  #beat(): void {
    if (++this.#missedBeats < HEARTBEATS) this.order("ping", 0);
    else this.fail(phrase`it was silent for ${this.#timeoutMs} ms`);
  }
}
