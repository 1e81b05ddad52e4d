import { existsSync, mkdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { SessionBrokenError } from "@shell-next/core";
import { phrase, toError } from "@shell-next/core/internal";
import { randomDigits } from "../driver/random.js";
import type { Machine, MachineConnection } from "../machine/machine.js";
import type { MachineProcess, Signal } from "../machine/processes.js";
import { FifoEnds, type FifoEvents } from "./fifo/ends.js";
import { BATCH_SIZE, FifoPool } from "./fifo/pool.js";
import { probeFifo } from "./fifo/probe.js";
import { type FifoWire, openFifoWire } from "./fifo/wire.js";
import { localLauncher } from "./launcher.js";
import { openTable } from "./tables.js";
import { openPseudoterminal } from "./terminal/pseudoterminal.js";
import { Watcher } from "./watcher.js";

/** Random digits in the private folder's name, so that nobody can make it first. */
const FOLDER_DIGITS = 12;

/** What the event loop reports of FIFOs, once the first session has tried one. */
let fifoEvents: FifoEvents | undefined;

/**
 * Sends signals.
 *
 * @param batch - The processes and their signals.
 * @returns The ids that this user may not signal.
 */
export function signal(batch: readonly Signal[]): number[] {
  const denied: number[] = [];
  for (const [pid, name] of batch) {
    try {
      process.kill(pid, name);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EPERM") denied.push(pid);
    }
  }
  return denied;
}

/**
 * Removes the private folder.
 *
 * @param folder - Its path.
 * @returns Why that failed, if it did.
 */
function removeFolder(folder: string): Error[] {
  try {
    // The folder holds a few small files, which go sooner than the thread pool would answer.
    rmSync(folder, { recursive: true, force: true, maxRetries: 3, retryDelay: 1 });
    return [];
  } catch (error) {
    return [toError(error)];
  }
}

/**
 * Makes the private folder, and finds out what this system can do.
 *
 * @param folder - The folder's path.
 * @param watcher - Its watcher, which runs.
 * @returns The connection.
 * @throws The system's error if the folder or its first FIFOs cannot be made.
 */
async function furnish(folder: string, watcher: Watcher): Promise<MachineConnection> {
  const wires = new Set<FifoWire>();
  const interpreters = new Set<MachineProcess>();
  const findDamage = (): Error | undefined =>
    existsSync(folder) && [...wires].every((wire) => wire.isIntact())
      ? undefined
      : new SessionBrokenError(
          phrase`its private folder ${folder} was removed or emptied, as by a cleaner of temporary files`,
        );
  const makeFifos = async (count: number): Promise<string[]> => {
    const damage = findDamage();
    if (!damage) return (await watcher.makeFifos(count)).map((name) => join(folder, name));
    // No command could be answered any more, so the session must not look usable.
    await Promise.all([...interpreters].map((interpreter) => interpreter.kill()));
    throw damage;
  };
  mkdirSync(folder, 0o700);
  const [fifos, processes] = await Promise.all([makeFifos(BATCH_SIZE), openTable(watcher)]);
  fifoEvents ??= await probeFifo(fifos.pop() as string);
  const pool = new FifoPool(makeFifos, new FifoEnds(fifoEvents), fifos);
  const launcher = localLauncher({ detached: true, windowsHide: true }, findDamage);
  return {
    ...launcher,
    folder,
    processes,
    // Where no socket could be tried, as in Bun, only the system's name is left to go by.
    hidesInputEnd: fifoEvents === "data" || process.platform === "darwin",
    async spawn(request) {
      const child = await launcher.spawn(request);
      interpreters.add(child);
      void child.exited.then(() => interpreters.delete(child));
      return child;
    },
    openWire: () => openFifoWire(pool, watcher, wires),
    openOutput: (sink) => pool.openOutput(sink),
    openInput: () => pool.openInput(),
    openTerminal: openPseudoterminal,
    signal,
    guard: (id) => watcher.guard(id),
    unguard: (id) => watcher.unguard(id),
    async close() {
      pool.close();
      for (const wire of wires) wire.close();
      const errors = removeFolder(folder);
      await watcher.dismiss();
      return errors;
    },
  };
}

/**
 * Gives one session its share of the host. The watcher starts first, so that the folder is never
 * unguarded.
 *
 * @param markPrefix - The digits with which the session's marks start.
 * @returns The connection.
 * @throws The system's error if the watcher or the folder cannot be made.
 */
async function connect(markPrefix: string): Promise<MachineConnection> {
  const folder = resolve(tmpdir(), `shell-next-${randomDigits(FOLDER_DIGITS)}`);
  const watcher = new Watcher(folder, markPrefix);
  await watcher.start();
  try {
    return await furnish(folder, watcher);
  } catch (error) {
    await watcher.dismiss();
    removeFolder(folder);
    throw error;
  }
}

/**
 * The computer that the host itself runs on. Deno cannot close the descriptors of a new terminal, and
 * to try would leak them, so this one limit goes by the runtime's name.
 */
export const localMachine: Machine = Object.freeze({
  name: "local",
  capabilities: { terminalMode: !process.versions.deno },
  connect,
});
