import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import type { Containment } from "@shell-next/core/driver";
import { phrase, plainError } from "@shell-next/core/internal";
import type {
  Enclosure,
  InputChannel,
  LaunchOptions,
  OutputChannel,
  OutputSink,
} from "@shell-next/core/platform";
import { FolderWatcher } from "./folder/watcher.js";
import { PipeInput } from "./pipes/input.js";
import type { NamedPipe } from "./pipes/named-pipe.js";
import { PipeOutput } from "./pipes/output.js";
import { ProcessTree, type WindowsScope } from "./processes/tree.js";
import type { Win32 } from "./win32/api.js";
import { ownerOnly } from "./win32/security.js";

/** Random bytes in the folder's name: too many to guess, and short, as `MAX_PATH` is 260. */
const NAME_BYTES = 10;
/** Retries over 1.4 seconds, as a virus scanner or a process just killed may still hold a file. */
const REMOVAL = { recursive: true, force: true, maxRetries: 7, retryDelay: 50 } as const;

/**
 * Finds where private folders go. A host that itself runs in a session uses that session's folder,
 * which a shell names in `sn_folder`: its own watcher dies with that session's job, and removes nothing.
 *
 * @returns The parent folder.
 */
function findParentFolder(): string {
  const outer = process.env.sn_folder;
  return outer && existsSync(outer) ? outer : tmpdir();
}

/** One session's named pipes and private folder, and a Job Object for each of its interpreters. */
export class WindowsEnclosure implements Enclosure {
  readonly folder: string = resolve(
    findParentFolder(),
    `shell-next-${randomBytes(NAME_BYTES).toString("hex")}`,
  );
  readonly nullDevice = "NUL";
  /** A hidden console of its own. Detached, it would have none, and PowerShell exits without one. */
  readonly launchOptions: LaunchOptions = { detached: false, windowsHide: true };
  readonly #win32: Win32;
  /** By the id of the interpreter. */
  readonly #trees = new Map<number, ProcessTree>();
  readonly #pipes = new Set<NamedPipe>();
  #processeser: FolderWatcher | undefined;
  #newest = 0;

  /**
   * Only `open` makes one.
   *
   * @param win32 - The system.
   */
  private constructor(win32: Win32) {
    this.#win32 = win32;
  }

  /**
   * Makes an enclosure. The watcher comes before the folder, so that is never unguarded.
   *
   * @param win32 - The system.
   * @returns The enclosure.
   * @throws If a part cannot be made. Nothing is left then.
   */
  static async open(win32: Win32): Promise<WindowsEnclosure> {
    const enclosure = new WindowsEnclosure(win32);
    try {
      enclosure.#processeser = new FolderWatcher(win32, enclosure.folder);
      enclosure.#makeFolder();
      return enclosure;
    } catch (cause) {
      await enclosure.dispose();
      throw plainError(phrase`could not make the private folder ${enclosure.folder}: ${cause}`, {
        cause,
      });
    }
  }

  /**
   * Puts an interpreter in a job of its own, and closes the jobs in which nothing runs any more.
   *
   * @param pid - Its id.
   * @throws If it is gone, or Windows refuses.
   */
  adopt(pid: number): void {
    for (const [earlier, tree] of this.#trees) {
      if (tree.members.hasLeaked || tree.members.job.pids().length > 0) continue;
      tree.close();
      this.#trees.delete(earlier);
    }
    const tree = new ProcessTree(this.#win32);
    try {
      tree.members.adopt(pid);
    } catch (error) {
      for (const interpreter of tree.members.interpreters) interpreter.kill();
      tree.close();
      throw error;
    }
    this.#trees.set(pid, tree);
    this.#newest = pid;
  }

  /**
   * Names the real interpreter behind a launcher, which would otherwise pass for a command's process.
   *
   * @param launcher - The process that was adopted.
   * @param pid - The interpreter that it started.
   */
  adoptBehind(launcher: number, pid: number): void {
    this.#treeOf(launcher).members.adopt(pid);
  }

  /**
   * Checks that what an interpreter has started is in its job. If not, every later command looks for
   * such processes, and containment is never claimed.
   *
   * @param interpreter - Its id.
   */
  checkChildren(interpreter: number): void {
    this.#treeOf(interpreter).members.recapture();
  }

  /**
   * Makes the private folder again if it is gone, as after a temp cleaner has run.
   *
   * @throws If it cannot be made.
   */
  repairFolder(): void {
    if (!existsSync(this.folder)) this.#makeFolder();
  }

  /**
   * Makes a pipe for output.
   *
   * @param sink - Gets what is written.
   * @returns The channel.
   */
  openOutput(sink: OutputSink): OutputChannel {
    const output = new PipeOutput(this.#win32, sink, () => this.#pipes.delete(output.pipe));
    this.#pipes.add(output.pipe);
    return output;
  }

  /**
   * Makes a pipe for input.
   *
   * @returns The channel.
   */
  openInput(): InputChannel {
    const input = new PipeInput(this.#win32, () => this.#pipes.delete(input.pipe));
    this.#pipes.add(input.pipe);
    return input;
  }

  /**
   * Starts a new command.
   *
   * @param origin - The interpreter that is to run it; by default the newest.
   * @returns What that starts from now on.
   */
  watchCommand(
    origin: { readonly interpreter: number } = { interpreter: this.#newest },
  ): WindowsScope {
    return this.#treeOf(origin.interpreter).watchCommand();
  }

  /**
   * Sets a background job apart.
   *
   * @param pid - Its first process.
   * @param interpreter - The interpreter that started it; by default the newest.
   * @returns Its processes.
   */
  watchJob(pid: number, interpreter: number = this.#newest): WindowsScope {
    return this.#treeOf(interpreter).watchJob(pid);
  }

  /**
   * Kills everything in every job.
   *
   * @returns Whether the jobs are empty, and whether anything was still running.
   */
  async terminate(): Promise<Containment & { readonly forced: boolean }> {
    const reports = await Promise.all(Array.from(this.#trees.values(), (tree) => tree.terminate()));
    const forced = reports.some((report) => report.forced);
    const errors = reports.flatMap((report) => report.errors ?? []);
    return errors.length === 0 ? { contained: true, forced } : { contained: false, forced, errors };
  }

  /**
   * Closes every handle and removes the folder.
   *
   * @returns What could not be released.
   */
  async dispose(): Promise<readonly Error[]> {
    const errors: Error[] = [];
    for (const tree of this.#trees.values()) tree.close();
    for (const pipe of this.#pipes)
      pipe.close(plainError(phrase`the session closed before the pipe did`));
    await rm(this.folder, REMOVAL).catch((error) => errors.push(error));
    const stopped = await this.#processeser?.stop();
    return errors.concat(stopped?.errors ?? []);
  }

  /** Makes the folder. It fails if another has taken the name. */
  #makeFolder(): void {
    this.#win32.call("CreateDirectoryW", this.folder, ownerOnly(this.#win32));
  }

  /**
   * Finds an interpreter's processes.
   *
   * @param interpreter - An adopted interpreter, which still runs or has left processes.
   * @returns Its tree.
   */
  #treeOf(interpreter: number): ProcessTree {
    return this.#trees.get(interpreter) as ProcessTree;
  }
}
