import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import type { Socket } from "node:net";
import { constants, devNull } from "node:os";
import type { Wire } from "../dialect/wire.js";
import { MAX_NOISE } from "../driver/replies.js";
import type { MachineProcess } from "../machine/processes.js";

/** Descriptors that a spawn holds at once: both ends of three streams and of a status pipe. */
const SPAWN_DESCRIPTORS = 8;

/** Added to a signal's number to make an exit code, as shells do. */
const SIGNAL_BASE = 128;

/** A child of the host that keeps the host alive only while something waits for it. */
export class Child implements MachineProcess {
  readonly pid: number;
  readonly process: ChildProcess;
  readonly exited: Promise<number | Error>;
  readonly wire: Wire | undefined;
  lastWords = "";
  #holds = 0;

  /**
   * Lets go of the process and its pipes, whose errors its exit explains better.
   *
   * @param started - A running process.
   * @param blame - Asked when it exits for a cause that says more than its code.
   */
  constructor(started: ChildProcess, blame?: () => Error | undefined) {
    const { stdin, stdout, stderr } = started;
    this.pid = started.pid as number;
    this.process = started;
    started.unref();
    for (const stream of started.stdio) {
      // In Bun, the input has no `unref`, and needs none.
      (stream?.on("error", () => {}) as Partial<Socket> | undefined)?.unref?.();
    }
    stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.lastWords = (this.lastWords + text).slice(-MAX_NOISE);
    });
    if (stdin && stdout) {
      this.wire = {
        listen: (receive) => stdout.on("data", receive),
        send: (text) => stdin.write(text),
        end: () => stdin.end(),
      };
    }
    this.exited = new Promise((resolve) => {
      started.once("exit", (code, signal) => {
        // One more turn of the event loop reads what it wrote just before it exited.
        const status = code ?? SIGNAL_BASE + constants.signals[signal as NodeJS.Signals];
        setImmediate(resolve, blame?.() ?? status);
      });
    });
  }

  /** Keeps the host alive until the matching `letGo`. */
  hold(): void {
    if (this.#holds++ === 0) this.process.ref();
  }

  /** Undoes one `hold`. */
  letGo(): void {
    if (--this.#holds === 0) this.process.unref();
  }

  /** Kills the process if it still runs, waits for it, and closes its pipes. */
  async kill(): Promise<void> {
    this.hold();
    this.process.kill("SIGKILL");
    await this.exited;
    for (const stream of this.process.stdio) stream?.destroy();
  }
}

/**
 * Checks that descriptors are free, since a spawn that runs out half-way leaks its pipes.
 *
 * @param count - How many.
 * @throws The system's error if they are not.
 */
function checkDescriptors(count: number): void {
  const descriptor = openSync(devNull, "r");
  try {
    if (count > 1) checkDescriptors(count - 1);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Spawns a process.
 *
 * @param file - The executable.
 * @param args - Its arguments.
 * @param options - As for `spawn`.
 * @param blame - Asked when it exits for a cause that says more than its code.
 * @returns The running process.
 * @throws The system's error if it cannot be started.
 */
export async function startChild(
  file: string,
  args: readonly string[],
  options: SpawnOptions,
  blame?: () => Error | undefined,
): Promise<Child> {
  checkDescriptors(SPAWN_DESCRIPTORS);
  const started = spawn(file, args, options);
  if (started.pid === undefined) throw (await once(started, "error"))[0];
  return new Child(started, blame);
}
