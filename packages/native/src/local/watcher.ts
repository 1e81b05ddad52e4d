import type { Readable } from "node:stream";
import { phrase, plainError } from "@shell-next/core/internal";
import { CLEANUP_SCRIPT, WATCHER_NAME } from "../posix/cleanup.js";
import { type Child, startChild } from "./child.js";
import source from "./watcher.sh?raw";

/** The descriptors on which every `sh` can keep a file open. */
const SLOTS: readonly number[] = [3, 4, 5, 6, 7, 8, 9];

/** The greatest mark: 18 digits. */
const LARGEST_MARK = "999999999999999999";

/** Watchers that are given one request before it fails, should each die without answering. */
const MAX_TRIES = 3;

/** What the watcher said to one request. */
interface Answer {
  readonly isDone: boolean;
  readonly message: string;
}

/** One run of the watcher's script. */
interface Run {
  readonly child: Child;
  /** Those who wait for answers, in order. They get none if the process dies. */
  readonly waiting: ((answer: Answer | undefined) => void)[];
}

/**
 * A small `sh` in its own OS session. It runs the helpers that would block the event loop if Node
 * spawned them, and when the host dies, it ends the session's processes and removes its folder. If it
 * is killed, another takes its place.
 */
export class Watcher {
  /** The OS sessions and process groups that it would end. */
  readonly guarded: Set<number> = new Set();
  readonly #args: readonly string[];
  /** The FIFOs that it keeps open, by descriptor. */
  readonly #held = new Map<number, string>();
  #run: Run | undefined;
  #starting: Promise<Run> | undefined;
  #isDismissed = false;
  #fifos = 0;

  /**
   * Starts nothing yet.
   *
   * @param folder - The private folder, which need not exist yet.
   * @param mark - The first digits of the mark that the session's processes carry.
   */
  constructor(folder: string, mark: string) {
    this.#args = ["-c", CLEANUP_SCRIPT + source, WATCHER_NAME, folder, mark];
  }

  /**
   * Starts the process, unless it runs.
   *
   * @returns Its id.
   */
  async start(): Promise<number> {
    return (await this.#current()).child.pid;
  }

  /**
   * Makes FIFOs in the private folder.
   *
   * @param length - How many.
   * @returns Their names.
   * @throws An error that gives the system's reason.
   */
  async makeFifos(length: number): Promise<string[]> {
    let names: string[] = [];
    const { isDone, message } = await this.#ask(() => {
      names = Array.from({ length }, () => String(this.#fifos++));
      return `fifo ${names.join(" ")}`;
    });
    if (isDone) return names;
    throw plainError(phrase`the session's pipes could not be made: ${message.trim()}`);
  }

  /**
   * Tries to mark a process.
   *
   * @returns Whether the system lets a shell set its limit on file locks to any mark.
   */
  async canMark(): Promise<boolean> {
    return (await this.#ask(() => `marks ${LARGEST_MARK}`)).isDone;
  }

  /**
   * Names an OS session or a process group to end if the host dies.
   *
   * @param id - Its id.
   */
  guard(id: number): void {
    this.guarded.add(id);
    this.#tell(`guard ${id}`);
  }

  /**
   * Undoes `guard`.
   *
   * @param id - An id that is guarded.
   */
  unguard(id: number): void {
    this.guarded.delete(id);
    this.#tell(`unguard ${id}`);
  }

  /**
   * Keeps an interpreter's request FIFO open, if a descriptor is free. Otherwise the host's death
   * would make an idle shell start its EXIT trap, which the watcher's signals would then cut short.
   *
   * @param name - The FIFO's name in the private folder.
   * @returns A function that lets go of it, and may be called again.
   */
  hold(name: string): () => void {
    let slot = SLOTS.find((free) => !this.#held.has(free));
    if (slot) {
      this.#held.set(slot, name);
      this.#tell(`hold ${slot} ${name}`);
    }
    return () => {
      if (slot && this.#held.delete(slot)) this.#tell(`release ${slot}`);
      slot = undefined;
    };
  }

  /** Ends the watcher without its cleaning up. */
  async dismiss(): Promise<void> {
    this.#isDismissed = true;
    await Promise.allSettled([this.#starting]);
    await this.#run?.child.kill();
  }

  /**
   * Finds the running process, or starts one.
   *
   * @returns Its run.
   * @throws The system's error if it cannot be started, or an error once it has been dismissed.
   */
  async #current(): Promise<Run> {
    if (this.#isDismissed) throw plainError(phrase`the session is closed`);
    if (this.#run) return this.#run;
    this.#starting ??= this.#launch().finally(() => {
      this.#starting = undefined;
    });
    return this.#starting;
  }

  /**
   * Starts a process, and tells it what the last one knew.
   *
   * @returns Its run.
   */
  async #launch(): Promise<Run> {
    const child = await startChild("/bin/sh", this.#args, {
      cwd: "/",
      env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
      detached: true,
      stdio: ["pipe", "pipe", "ignore"],
    });
    const run: Run = { child, waiting: [] };
    let unread = "";
    (child.process.stdout as Readable).setEncoding("utf8").on("data", (text: string) => {
      const parts = (unread + text).split(/^=(\d+)\n/m);
      unread = parts.pop() as string;
      while (parts.length > 0) {
        const [message, code] = parts.splice(0, 2) as [string, string];
        run.waiting.shift()?.({ isDone: code === "0", message });
      }
    });
    void child.exited.then(async () => {
      this.#run = undefined;
      for (const resolve of run.waiting.splice(0)) resolve(undefined);
      // One that exited by itself might do so again at once, so it is replaced only when needed.
      if (child.process.signalCode) await Promise.allSettled([this.#current()]);
      await child.kill();
    });
    this.#run = run;
    for (const id of this.guarded) this.#tell(`guard ${id}`);
    for (const [slot, name] of this.#held) this.#tell(`hold ${slot} ${name}`);
    return run;
  }

  /**
   * Sends a line that has no answer. A process that has yet to start is told when it does.
   *
   * @param line - Its words.
   */
  #tell(line: string): void {
    this.#run?.child.wire?.send(`${line}\n`);
  }

  /**
   * Sends one request, and again to the next process if this one dies.
   *
   * @param request - Makes its words, for each try.
   * @returns The answer.
   * @throws An error if no process lives to answer.
   */
  async #ask(request: () => string): Promise<Answer> {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const { child, waiting } = await this.#current();
      child.hold();
      this.#tell(request());
      const answer = await new Promise<Answer | undefined>((resolve) => waiting.push(resolve));
      child.letGo();
      if (answer) return answer;
    }
    throw plainError(phrase`the session's watcher process keeps ending`);
  }
}
