import type { Writable } from "node:stream";

/** How many commands are mirroring to each writable. They share one listener, as Node warns past ten. */
const USERS: WeakMap<Writable, number> = new WeakMap();

/** Listens for an error that the mirror reports as the command's own failure. */
function ignore(): void {}

/**
 * Keeps a writable's error from ending the host. One can come between writes, as when its file
 * cannot be opened.
 *
 * @param target - The writable of a command that has just been accepted.
 * @returns What to call once the command has done with it.
 */
export function guardTee(target: Writable): () => void {
  const users = USERS.get(target) ?? 0;
  USERS.set(target, users + 1);
  // Anything with a `write` method is accepted as a writable.
  if (users === 0) target.on?.("error", ignore);
  return () => {
    const left = (USERS.get(target) as number) - 1;
    USERS.set(target, left);
    // A stream that has failed may not have emitted its error yet.
    if (left === 0 && !target.errored) target.off?.("error", ignore);
  };
}
