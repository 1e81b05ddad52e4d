import { linkSync, mkdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { toError } from "@shell-next/core/driver";
import { randomDigits } from "../driver/random.js";
import type { Machine, MachineConnection } from "../machine/machine.js";
import type { ProcessTable, Signal } from "../machine/processes.js";
import { FifoPool } from "./fifo/pool.js";
import { openFifoWire } from "./fifo/wire.js";
import { localLauncher } from "./launcher.js";
import { openProcTable } from "./proc-table.js";
import { psTable } from "./ps-table.js";
import { openPseudoterminal } from "./terminal/pseudoterminal.js";
import { Watcher } from "./watcher.js";

/** Random digits in the private folder's name, so that nobody can make it first. */
const FOLDER_DIGITS = 12;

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
 * Gives one session its share of the host. The watcher starts first, so that the folder is never
 * unguarded.
 *
 * @param markPrefix - The digits with which the session's marks start.
 * @returns The connection.
 * @throws The system's error if the watcher or the folder cannot be made.
 */
async function connect(markPrefix: string): Promise<MachineConnection> {
  const isLinux = process.platform === "linux";
  const folder = resolve(tmpdir(), `shell-next-${randomDigits(FOLDER_DIGITS)}`);
  const watcher = await Watcher.start(folder, markPrefix);
  let processes: ProcessTable;
  try {
    processes = isLinux ? openProcTable() : psTable;
    mkdirSync(folder, 0o700);
  } catch (error) {
    await watcher.dismiss();
    throw error;
  }
  const pool = new FifoPool(folder, watcher);
  return {
    ...localLauncher({ detached: true, windowsHide: true }),
    folder,
    processes,
    linkFile: linkSync,
    openWire: () => openFifoWire(pool),
    openOutput: (sink) => pool.openOutput(sink),
    openInput: () => pool.openInput(),
    openTerminal: openPseudoterminal,
    signal,
    guard: (id) => watcher.guard(id),
    unguard: (id) => watcher.unguard(id),
    async close() {
      pool.close();
      const errors = removeFolder(folder);
      await watcher.dismiss();
      return errors;
    },
  };
}

/** The computer that the host itself runs on. */
export const localMachine: Machine = Object.freeze({ name: "local", connect });
