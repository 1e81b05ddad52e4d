import type { Backend } from "@shell-next/core/driver";

/**
 * Tells whether a backend's shells run elsewhere, and so get neither the host's folder nor its environment.
 *
 * @param backend - The backend.
 * @returns True when its settings name a machine, as those of `bash({ machine })` do.
 */
export function isRemote(backend: Backend): boolean {
  return backend.settings?.machine !== undefined;
}
