import { CapabilityError } from "@shell-next/core";
import { phrase } from "@shell-next/core/internal";

/** The two calls of node-pty's addon that are needed. */
export interface PtyAddon {
  open(columns: number, rows: number): { master: number; slave: number; pty: string };
  resize(descriptor: number, columns: number, rows: number): void;
}

/**
 * The optional peer's loader. Its main entry would fork the host, or start reading both ends of the
 * terminal. The name is not written in the import, so that bundlers leave it for run time.
 */
const LOADER: string = "@lydell/node-pty/requireBinary.js";

/**
 * Loads the addon.
 *
 * @returns Its calls.
 * @throws {CapabilityError} When it is not installed for this platform.
 */
export async function loadAddon(): Promise<PtyAddon> {
  try {
    return (await import(LOADER)).requireBinary("pty.node");
  } catch (cause) {
    throw new CapabilityError(
      phrase`option terminal needs an optional package: npm install @lydell/node-pty@1.1`,
      { cause },
    );
  }
}
