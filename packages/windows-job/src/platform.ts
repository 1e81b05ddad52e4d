import type { Platform } from "@shell-next/core/platform";
import { WindowsEnclosure } from "./enclosure.js";
import { loadWin32 } from "./win32/api.js";

/** Job Objects and named pipes. Anywhere but Windows, `open` rejects with a `CapabilityError`. */
export const windowsPlatform: Omit<Platform, "open"> & { open(): Promise<WindowsEnclosure> } = {
  caseInsensitiveEnvironment: true,
  open: async () => WindowsEnclosure.open(await loadWin32()),
};
