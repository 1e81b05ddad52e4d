import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import type { Environment } from "@shell-next/core";

/** Characters kept of what a client prints on its standard error: enough for OpenSSH's longest warning. */
const MAX_WORDS = 4096;

/** Milliseconds to wait for a client's last output, whose pipes a shared SSH connection may keep open. */
const LAST_OUTPUT_MS = 250;

/** How to start the program that connects to a machine. */
export interface ClientCommand {
  readonly argv: readonly string[];
  /** Changes to the host's environment, for the client alone. */
  readonly env?: Environment;
}

/** The local program, such as `ssh`, whose standard streams lead to the agent or to a terminal. */
export class Client {
  readonly input: Socket;
  readonly output: Socket;
  /** Its exit code, or the signal that ended it, once its output has been read. */
  readonly exited: Promise<number | string>;
  /** False from its exit, which may come before its last output has been read. */
  isRunning = true;
  readonly #process: ChildProcess;
  #words = "";
  #holds = 0;

  /**
   * Starts a client in its own OS session, where it has no terminal to prompt on and the host's
   * Ctrl-C does not reach it. It ends by itself when the host dies and its input closes.
   *
   * @param command - The program.
   * @returns The running client.
   * @throws The system's error if it cannot be started.
   */
  static async start(command: ClientCommand): Promise<Client> {
    const { execa } = await import("execa");
    const [file, ...args] = command.argv;
    const options = { buffer: false, reject: false, cleanup: false, detached: true };
    const started = execa(file as string, args, { ...options, env: command.env });
    if (started.pid === undefined) throw (await started).cause;
    return new Client(started as ChildProcess);
  }

  /**
   * Lets the host exit while the client is idle.
   *
   * @param started - The running process.
   */
  private constructor(started: ChildProcess) {
    this.#process = started;
    this.input = started.stdin as Socket;
    this.output = started.stdout as Socket;
    started.unref();
    // The client's exit explains a broken pipe better than the pipe's own error does.
    for (const stream of started.stdio) (stream as Socket).unref().on("error", () => {});
    (started.stderr as Socket).setEncoding("utf8").on("data", (text: string) => this.note(text));
    this.exited = new Promise((resolve) => {
      started.once("exit", (code, signal) => {
        this.isRunning = false;
        const timer = setTimeout(() => this.#closePipes(), LAST_OUTPUT_MS);
        started.once("close", () => {
          clearTimeout(timer);
          resolve(code ?? (signal as string));
        });
      });
    });
  }

  /** The end of what it has printed besides frames. */
  get words(): string {
    return this.#words.replaceAll("\r", "").trim();
  }

  /**
   * Keeps text that may explain a failure.
   *
   * @param text - What the client or the login printed.
   */
  note(text: string): void {
    this.#words = (this.#words + text).slice(-MAX_WORDS);
  }

  /** Forgets the banners of a login that has succeeded. */
  forgetWords(): void {
    this.#words = "";
  }

  /** Keeps the host alive until the matching `letGo`. */
  hold(): void {
    if (this.#holds++ === 0) this.#process.ref();
  }

  /** Undoes one `hold`. */
  letGo(): void {
    if (--this.#holds === 0) this.#process.unref();
  }

  /** Ends the client, with TERM and later KILL. Its input closes first, which makes the agent clean up. */
  stop(): void {
    this.#closePipes();
    this.#process.kill();
  }

  /** Closes the host's ends of the client's standard streams. */
  #closePipes(): void {
    for (const stream of this.#process.stdio) (stream as Socket).destroy();
  }
}
