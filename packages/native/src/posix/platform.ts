import type { Platform } from "@shell-next/core/platform";
import { localMachine } from "../local/machine.js";
import type { Machine } from "../machine/machine.js";
import { PosixEnclosure } from "./enclosure.js";

/** The platform for Linux and macOS. */
export interface PosixPlatform extends Platform {
  open(signal?: AbortSignal): Promise<PosixEnclosure>;
}

/**
 * Makes a POSIX platform, without I/O.
 *
 * @param machine - Where its interpreters run.
 * @param executable - The session's Bash, which the machine may need too.
 * @returns The platform.
 */
export function createPosixPlatform(
  machine: Machine = localMachine,
  executable?: string,
): PosixPlatform {
  return {
    caseInsensitiveEnvironment: false,
    open: (signal) => PosixEnclosure.open(machine, signal, executable),
  };
}
