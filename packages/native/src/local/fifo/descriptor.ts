import { accessSync, constants, openSync } from "node:fs";
import { open } from "node:fs/promises";
import { isMainThread } from "node:worker_threads";

/** Flags that open one end of a FIFO without waiting for the other side. */
export const READ_END: number = constants.O_RDONLY | constants.O_NONBLOCK;
export const WRITE_END: number = constants.O_WRONLY | constants.O_NONBLOCK;

/**
 * Opens a descriptor that a socket will own. A worker thread records what `openSync` returns and
 * closes it again on exit, when the number may be another thread's; a released handle it forgets.
 *
 * @param path - A FIFO.
 * @param flags - Which end.
 * @returns The descriptor.
 */
export async function openForSocket(path: string, flags: number): Promise<number> {
  if (isMainThread) return openSync(path, flags);
  const file = await open(path, flags);
  const key = Object.getOwnPropertySymbols(file).find((name) => name.description === "kHandle");
  // Bun and Deno have no such handle.
  if (!key) return file.close().then(() => openSync(path, flags));
  const { fd } = file;
  Reflect.get(file, key).releaseFD();
  return fd;
}

/**
 * Checks that a path still names the FIFO. Once that is deleted, a shell that redirects to the path
 * makes a plain file, and the bytes never arrive. Only the FIFO has the execute bit, which is much
 * cheaper to ask for than its status.
 *
 * @param path - Where the FIFO was made.
 * @returns Whether it is still there.
 */
export function isIntact(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
