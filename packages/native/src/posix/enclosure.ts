import { mkdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { type Awaitable, toError } from "@shell-next/core/driver";
import type {
  Enclosure,
  LaunchOptions,
  OutputChannel,
  OutputSink,
} from "@shell-next/core/platform";
import { randomDigits } from "../driver/random.js";
import { FifoPool } from "./fifo/pool.js";
import type { FifoWriter } from "./fifo/writer.js";
import { Family } from "./processes/family.js";
import { type KillReport, killAll, signalProcess } from "./processes/kill.js";
import { PosixScope } from "./processes/scope.js";
import type { ProcessTable } from "./processes/table.js";
import { Watcher } from "./watcher.js";

/** Digits that tell one session's marks from another's. */
const SESSION_DIGITS = 9;

/** What differs between POSIX platforms. */
export interface PosixSettings {
  readonly table: ProcessTable;
  /** Whether the interpreter marks each command's processes itself, with `markOf`. */
  readonly marksItself: boolean;
}

/** One interpreter's OS session, FIFOs, watcher and private folder. */
export class PosixEnclosure implements Enclosure {
  readonly folder: string;
  readonly nullDevice = "/dev/null";
  readonly launchOptions: LaunchOptions = { detached: true, windowsHide: true };
  /** The session's own mark. A command's is greater by its serial. */
  readonly mark: string;
  readonly #marksItself: boolean;
  readonly #watcher: Watcher;
  readonly #family: Family;
  readonly #pool: FifoPool;
  #serial = 0;

  /**
   * Starts the watcher first, so that the folder is never unguarded.
   *
   * @param settings - The platform's settings.
   * @returns The enclosure.
   * @throws The system's error if the watcher or the folder cannot be made.
   */
  static async open(settings: PosixSettings): Promise<PosixEnclosure> {
    const prefix = randomDigits(SESSION_DIGITS);
    const folder = resolve(tmpdir(), `shell-next-${randomDigits(SESSION_DIGITS + 3)}`);
    const watcher = await Watcher.start(folder, prefix);
    try {
      const family = new Family(settings.table, prefix);
      mkdirSync(folder, 0o700);
      return new PosixEnclosure(folder, watcher, family, settings);
    } catch (error) {
      await watcher.dismiss();
      throw error;
    }
  }

  /**
   * Joins the parts.
   *
   * @param folder - The private folder.
   * @param watcher - Its guard.
   * @param family - Finds the processes.
   * @param settings - The platform's settings.
   */
  private constructor(folder: string, watcher: Watcher, family: Family, settings: PosixSettings) {
    this.folder = folder;
    this.mark = family.mark(0);
    this.#watcher = watcher;
    this.#family = family;
    this.#marksItself = settings.marksItself;
    this.#pool = new FifoPool(folder, watcher);
  }

  /**
   * Takes charge of the interpreter.
   *
   * @param pid - The leader of a new OS session.
   */
  async adopt(pid: number): Promise<void> {
    this.#family.leader = pid;
    this.#watcher.guard(pid);
    if (!this.#marksItself) await this.#watcher.markInterpreter(this.mark);
  }

  /**
   * Lends a FIFO. It may be opened any number of times until `finish`.
   *
   * @param sink - Receives the bytes.
   * @returns The channel.
   */
  openOutput(sink: OutputSink): Awaitable<OutputChannel> {
    return this.#pool.openOutput(sink);
  }

  /**
   * Lends a FIFO. A write to a full one waits for `release`, even if its reader has left.
   *
   * @returns The channel.
   */
  openInput(): Promise<FifoWriter> {
    return this.#pool.openInput();
  }

  /**
   * Follows the next command.
   *
   * @param lastPid - The newest process that is not the command's, if the interpreter knows it.
   * @param serial - What the interpreter has added to `mark` for it, if that does the counting.
   * @returns Its scope.
   */
  watchCommand(
    lastPid: number = this.#family.table.lastPid(),
    serial: number = ++this.#serial,
  ): PosixScope {
    return new PosixScope(this.#family, { serial, lastPid });
  }

  /**
   * Follows a background job.
   *
   * @param pid - Its first process. If that is a fork of the interpreter, only `kill` reaches it.
   * @param command - The scope of the command that started it, whose mark it carries.
   * @returns Its scope.
   */
  watchJob(pid: number, command?: PosixScope): PosixScope {
    return new PosixScope(this.#family, { serial: command?.origin.serial ?? 0, root: pid });
  }

  /**
   * Spells a scope's mark, which the interpreter sets as its soft limit on file locks.
   *
   * @param scope - A command's scope.
   * @returns The mark, where processes can carry one.
   */
  markOf(scope: PosixScope): string | undefined {
    return this.#family.table.hasMarks ? this.#family.mark(scope.origin.serial) : undefined;
  }

  /**
   * Ends every process. The interpreter is killed after the first look, while its children still
   * show their descent, and before any of them.
   *
   * @param graceMs - How long the others may take over TERM.
   * @returns What a check then found.
   */
  async terminate(graceMs: number = 0): Promise<KillReport> {
    const family = this.#family;
    let wasRunning = false;
    const report = await killAll(async () => {
      const members = await family.list();
      const interpreter = members.find((member) => member.pid === family.leader);
      if (interpreter) signalProcess(interpreter.pid, "SIGKILL");
      wasRunning ||= interpreter !== undefined;
      return members;
    }, graceMs);
    if (report.contained) {
      family.leader = undefined;
      this.#watcher.guard(undefined);
    }
    return { ...report, forced: report.forced || wasRunning };
  }

  /**
   * Closes the FIFOs, removes the folder and dismisses the watcher.
   *
   * @returns What could not be removed.
   */
  async dispose(): Promise<readonly Error[]> {
    this.#pool.close();
    try {
      // The folder holds a few small files, which go sooner than the thread pool would answer.
      rmSync(this.folder, { recursive: true, force: true, maxRetries: 3, retryDelay: 1 });
      return [];
    } catch (error) {
      return [toError(error)];
    } finally {
      await this.#watcher.dismiss();
    }
  }
}
