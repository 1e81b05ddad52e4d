import { isUtf8 } from "node:buffer";
import { sep } from "node:path";

/** The path of what is being copied, inside the hidden folder that receives it. */
export const ROOT = "item";

/** The mode bits that are copied. Set-user-id and the like are not, as the copy has another owner. */
const PERMISSIONS = 0o777;

/** The bits that a folder's owner needs in order to fill it and to move it into place. */
const OWNER_BITS = 0o700;

/** One file, folder or link of a transfer. Names need not be UTF-8, so each character is a byte. */
export interface Entry {
  readonly kind: "file" | "folder" | "link";
  readonly mode: number;
  readonly size: number;
  /** `ROOT`, and the names below it, with slashes between them. */
  readonly path: string;
  /** What a link points to. */
  readonly target: string;
}

/** One direction of a transfer: a script on the shell's machine, and the host's work beside it. */
export interface TransferSide {
  /** Bash code, and its arguments as Bash words. */
  readonly script: string;
  readonly words: string;
  /** Feeds or reads the script, until that is done or fails. Rejects if the host's own work fails. */
  run(): Promise<void>;
  /** Finishes the host's work, once the script has succeeded. */
  commit?(): Promise<void>;
  /** Removes what is left of the host's work. */
  discard?(): Promise<void>;
}

/**
 * Chooses a copy's mode.
 *
 * @param entry - The original.
 * @returns Its permissions.
 */
export function modeOf(entry: Entry): number {
  return (entry.mode & PERMISSIONS) | (entry.kind === "folder" ? OWNER_BITS : 0);
}

/**
 * Adds up a transfer's size.
 *
 * @param entries - What it copies.
 * @returns The bytes in its files.
 */
export function totalSize(entries: readonly Entry[]): number {
  return entries.reduce((sum, entry) => sum + (entry.kind === "file" ? entry.size : 0), 0);
}

/**
 * Finds an entry on the host.
 *
 * @param root - Where `ROOT` is.
 * @param path - The entry's path.
 * @returns The host's path, as bytes.
 */
export function hostPath(root: string, path: string): string | Buffer {
  const below = path.slice(ROOT.length).replaceAll("/", sep);
  const bytes = Buffer.concat([Buffer.from(root), Buffer.from(below, "latin1")]);
  // Some calls of Bun and Deno fail on a path of bytes, so it is text wherever it can be.
  return isUtf8(bytes) ? bytes.toString() : bytes;
}
