import type { Socket } from "node:net";
import { CLEANUP_SCRIPT } from "../posix/cleanup.js";
import { type Child, startChild } from "./child.js";
import source from "./watcher.sh?raw";

/** A request that waits for the watcher's answer. */
interface Question {
  resolve(): void;
  reject(error: Error): void;
}

/**
 * A small `sh` in its own OS session. It runs the helpers that would block the event loop if Node
 * spawned them, and when the host dies, it kills the session's processes and removes its folder.
 */
export class Watcher {
  readonly #child: Child;
  readonly #questions: Question[] = [];
  #unread = "";
  #gone: Error | undefined;

  /**
   * Starts a watcher.
   *
   * @param folder - The private folder, which need not exist yet.
   * @param mark - The first digits of the mark that the session's processes carry.
   * @returns The watcher.
   */
  static async start(folder: string, mark: string): Promise<Watcher> {
    const child = await startChild(
      "/bin/sh",
      ["-c", CLEANUP_SCRIPT + source, "shell-next-watcher", folder, mark],
      {
        cwd: "/",
        env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
        detached: true,
        stdio: ["pipe", "pipe", "ignore"],
      },
    );
    return new Watcher(child);
  }

  /**
   * Listens for answers.
   *
   * @param child - The running watcher.
   */
  private constructor(child: Child) {
    this.#child = child;
    (child.process.stdout as Socket).setEncoding("utf8").on("data", (text: string) => {
      const parts = (this.#unread + text).split(/^=(\d+)\n/m);
      this.#unread = parts.pop() as string;
      while (parts.length > 0) {
        const [message, code] = parts.splice(0, 2) as [string, string];
        const question = this.#questions.shift();
        if (code === "0") question?.resolve();
        else
          question?.reject(new Error(`the session's pipes could not be made: ${message.trim()}`));
      }
    });
    child.exited.then(() => {
      this.#gone = new Error("the session's watcher process has ended");
      for (const question of this.#questions.splice(0)) question.reject(this.#gone);
    });
  }

  /**
   * Makes FIFOs in the private folder.
   *
   * @param names - Plain words.
   * @returns When they exist.
   */
  makeFifos(names: readonly string[]): Promise<void> {
    return this.#ask(`fifo ${names.join(" ")}`);
  }

  /**
   * Names an OS session or a process group to end if the host dies.
   *
   * @param id - Its id.
   */
  guard(id: number): void {
    this.#child.process.stdin?.write(`guard ${id}\n`);
  }

  /**
   * Undoes `guard`.
   *
   * @param id - An id that is guarded.
   */
  unguard(id: number): void {
    this.#child.process.stdin?.write(`unguard ${id}\n`);
  }

  /** Ends the watcher without its cleaning up. */
  async dismiss(): Promise<void> {
    await this.#child.kill();
  }

  /**
   * Sends one request.
   *
   * @param line - Its words.
   * @returns When it has succeeded.
   */
  #ask(line: string): Promise<void> {
    if (this.#gone) return Promise.reject(this.#gone);
    this.#child.process.stdin?.write(`${line}\n`);
    this.#child.hold();
    return new Promise<void>((resolve, reject) => {
      this.#questions.push({ resolve, reject });
    }).finally(() => this.#child.letGo());
  }
}
