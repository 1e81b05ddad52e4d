import type { Backend } from "../../contract/backend.js";
import type { SessionCapabilities } from "../../models/capabilities.js";

/**
 * Makes a view of a backend without some of its capabilities.
 *
 * @param backend - The backend.
 * @param found - What an open driver says of its shell. Only the false ones count.
 * @returns A backend that differs in its frozen capabilities alone.
 */
export function narrowed(backend: Backend, found: Partial<SessionCapabilities> = {}): Backend {
  const lacking = Object.entries(found).filter(([, present]) => present === false);
  return {
    name: backend.name,
    capabilities: Object.freeze({ ...backend.capabilities, ...Object.fromEntries(lacking) }),
    checkCommand: (request) => backend.checkCommand?.(request),
    checkVariable: (name, value) => backend.checkVariable?.(name, value),
    checkState: (state) => backend.checkState?.(state),
    open: (context) => backend.open(context),
  };
}
