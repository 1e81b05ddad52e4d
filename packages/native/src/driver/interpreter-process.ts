import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { SessionBrokenError } from "@shell-next/core";
import { Roster } from "@shell-next/core/driver";
import type { Enclosure } from "@shell-next/core/platform";
import type { InterimReply, Interpreter, ScriptFile } from "../dialect/interpreter.js";
import type { Wire } from "../dialect/wire.js";
import type { Child } from "./child.js";
import { randomDigits } from "./random.js";
import { MAX_NOISE, ReplyReader } from "./replies.js";
import { stdioWire } from "./stdio-wire.js";

/** Random digits in the token: 63 bits, so that no value holds it by chance. */
const TOKEN_DIGITS = 20;

/** The last id before they start again, so that one always fits in a process's mark. */
const MAX_ID = 999_999_999;

/** A request that waits for its last reply. */
interface Pending {
  readonly id: number;
  readonly interim: InterimReply | undefined;
  resolve(body: string): void;
  reject(error: Error): void;
}

/** How an interpreter ended. */
export interface Loss {
  readonly cause: Error;
  /** Null when it was killed for a fault, so that the code says nothing of the command. */
  readonly code: number | null;
}

/** A spawned interpreter: matches replies to requests, and notices its end. */
export class InterpreterProcess<Host extends Enclosure = Enclosure> implements Interpreter<Host> {
  readonly pid: number;
  readonly enclosure: Host;
  readonly token: string = `SN${randomDigits(TOKEN_DIGITS)}`;
  readonly child: Child;
  /** Told once of the interpreter's end, before any request is rejected. */
  onLoss: ((loss: Loss) => void) | undefined;
  /** Set once it has ended. */
  loss: Loss | undefined;
  /** Resolves once `loss` is set. */
  readonly ended: Promise<void>;
  readonly #wire: Wire;
  readonly #pending = new Roster<Pending>();
  readonly #replies: ReplyReader;
  #stderr = "";
  #fault: Error | undefined;
  #lastId = 0;
  #files = 0;

  /**
   * Starts listening.
   *
   * @param child - The interpreter.
   * @param enclosure - What contains it.
   * @param wire - How to reach it, if not through its standard streams.
   */
  constructor(child: Child, enclosure: Host, wire: Wire | undefined) {
    const spawned = child.process as ChildProcessWithoutNullStreams;
    this.pid = spawned.pid as number;
    this.child = child;
    this.enclosure = enclosure;
    this.#wire = wire ?? stdioWire(spawned);
    this.#replies = new ReplyReader(this.token, (id, body) => {
      const pending = this.#pending.find((each) => each.id === id);
      if (pending === undefined || pending.interim?.(body)) return;
      this.#pending.delete(pending);
      child.letGo();
      pending.resolve(body);
    });
    this.#wire.listen((data) => this.#replies.push(data));
    spawned.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-MAX_NOISE);
    });
    // One more turn of the event loop reads what it wrote just before it exited.
    this.ended = child.exited.then(async (code) => {
      await new Promise(setImmediate);
      this.#lose(code);
    });
  }

  /** What it printed besides replies, to explain a failed start. */
  get lastWords(): string {
    return `${this.#replies.noise}\n${this.#stderr}`.trim();
  }

  /**
   * Writes to the interpreter.
   *
   * @param text - One or more whole requests.
   */
  send(text: string): void {
    if (!this.loss) this.#wire.send(text);
  }

  /**
   * Sends a request.
   *
   * @param word - Words it.
   * @param interim - Sees each reply first.
   * @returns The last reply's body.
   */
  request(word: (id: number) => string, interim?: InterimReply): Promise<string> {
    return new Promise((resolve, reject) => {
      if (this.loss) throw this.loss.cause;
      this.#lastId = (this.#lastId % MAX_ID) + 1;
      const id = this.#lastId;
      this.#wire.send(word(id));
      this.#pending.add({ id, interim, resolve, reject });
      this.child.hold();
    });
  }

  /**
   * Stops or restarts the reading of replies.
   *
   * @param paused - Whether to stop.
   */
  setPaused(paused: boolean): void {
    this.#wire.setPaused(paused);
  }

  /**
   * Writes a file in the private folder.
   *
   * @param content - What it holds.
   * @param extension - The end of its name, with or without the dot.
   * @returns The file.
   * @throws The system's error, after removing what was written.
   */
  async writeScript(
    content: Iterable<string> | Uint8Array,
    extension: string,
  ): Promise<ScriptFile> {
    const name = `script-${++this.#files}.${extension.replace(/^\./, "")}`;
    const path = join(this.enclosure.folder, name);
    const remove = (): Promise<void> => rm(path).catch(() => {});
    await writeFile(path, content, { flag: "wx", mode: 0o600 }).catch(async (error) => {
      await remove();
      throw error;
    });
    return { path, remove };
  }

  /**
   * Kills the interpreter.
   *
   * @param cause - Why it can no longer be trusted.
   */
  abandon(cause: Error): void {
    this.#fault ??= cause;
    this.child.process.kill("SIGKILL");
  }

  /**
   * Asks the interpreter to exit.
   *
   * @param farewell - The words for that.
   */
  dismiss(farewell: string): void {
    this.send(farewell);
    this.#wire.end();
  }

  /**
   * Fails all that waits.
   *
   * @param code - The interpreter's exit code.
   */
  #lose(code: number): void {
    const cause = this.#fault ?? new SessionBrokenError(`the shell ended with code ${code}`);
    this.loss = { cause, code: this.#fault ? null : code };
    this.onLoss?.(this.loss);
    for (const pending of this.#pending.takeAll()) pending.reject(cause);
  }
}
