import { SessionBrokenError } from "@shell-next/core";
import { phrase, Roster } from "@shell-next/core/internal";
import type { Enclosure } from "@shell-next/core/platform";
import type { InterimReply, Interpreter, ScriptFile } from "../dialect/interpreter.js";
import type { Wire } from "../dialect/wire.js";
import type { Launcher } from "../machine/machine.js";
import type { MachineProcess } from "../machine/processes.js";
import { randomDigits } from "./random.js";
import { ReplyReader } from "./replies.js";

/** Random digits in the token: 63 bits, so that no value holds it by chance. */
const TOKEN_DIGITS = 20;

/** A process that has just been started, and what it was started with. */
export interface StartedInterpreter<Host extends Enclosure> {
  readonly file: string;
  readonly child: MachineProcess;
  readonly enclosure: Host;
  readonly launcher: Launcher;
  /** How to reach it, if not through its standard streams. */
  readonly wire: Wire | undefined;
  /** Gives a number that no other request or file in the enclosure has. */
  nextId(): number;
}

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
  readonly file: string;
  readonly child: MachineProcess;
  /** Told once of the interpreter's end, before any request is rejected. */
  onLoss: ((loss: Loss) => void) | undefined;
  /** Set once it has ended. */
  loss: Loss | undefined;
  /** Resolves once `loss` is set. */
  readonly ended: Promise<void>;
  readonly #wire: Wire;
  readonly #pending = new Roster<Pending>();
  readonly #replies: ReplyReader;
  readonly #launcher: Launcher;
  readonly #nextId: () => number;
  #fault: Error | undefined;

  /**
   * Starts listening.
   *
   * @param started - The process.
   */
  constructor(started: StartedInterpreter<Host>) {
    const { child } = started;
    this.pid = child.pid;
    this.file = started.file;
    this.child = child;
    this.enclosure = started.enclosure;
    this.#launcher = started.launcher;
    this.#nextId = started.nextId;
    this.#wire = started.wire ?? (child.wire as Wire);
    this.#replies = new ReplyReader(this.token, (id, body) => {
      const pending = this.#pending.find((each) => each.id === id);
      if (pending === undefined || pending.interim?.(body)) return;
      this.#pending.delete(pending);
      child.letGo();
      pending.resolve(body);
    });
    this.#wire.listen((data) => this.#replies.push(data));
    this.ended = child.exited.then((exit) => this.#lose(exit));
  }

  /** What it printed besides replies, to explain a failed start. */
  get lastWords(): string {
    return `${this.#replies.noise}\n${this.child.lastWords}`.trim();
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
   * @param write - Writes it.
   * @param interim - Sees each reply first.
   * @returns The last reply's body.
   */
  request(write: (id: number) => string, interim?: InterimReply): Promise<string> {
    return new Promise((resolve, reject) => {
      if (this.loss) throw this.loss.cause;
      const id = this.#nextId();
      this.#wire.send(write(id));
      this.#pending.add({ id, interim, resolve, reject });
      this.child.hold();
    });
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
    const { folder } = this.enclosure;
    // The folder is the machine's, whose separator may not be the host's.
    const separator = folder.startsWith("/") ? "/" : "\\";
    const path = `${folder}${separator}script-${this.#nextId()}.${extension.replace(/^\./, "")}`;
    await this.#launcher.writeFile(path, content);
    return { path, remove: async () => this.#launcher.removeFile(path) };
  }

  /**
   * Kills the interpreter.
   *
   * @param cause - Why it can no longer be trusted.
   */
  abandon(cause: Error): void {
    this.#fault ??= cause;
    void this.child.kill();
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
   * @param exit - The interpreter's exit code, or why its machine lost sight of it.
   */
  #lose(exit: number | Error): void {
    const fault = this.#fault ?? (exit instanceof Error ? exit : undefined);
    const cause = fault ?? new SessionBrokenError(phrase`the shell ended with code ${exit}`);
    this.loss = { cause, code: fault ? null : (exit as number) };
    this.onLoss?.(this.loss);
    for (const pending of this.#pending.takeAll()) pending.reject(cause);
  }
}
