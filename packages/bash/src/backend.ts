import { CapabilityError, type SessionCapabilities } from "@shell-next/core";
import type { Backend } from "@shell-next/core/driver";
import {
  checkBackendOptions,
  createPosixPlatform,
  nativeCapabilities,
  openNativeDriver,
  type PosixPlatform,
} from "@shell-next/native";
import { checkCommand, checkVariable } from "./limits.js";
import { launch } from "./session/launch.js";

/** What `bash()` takes. */
export interface BashOptions {
  /** Bash 4.4 or later: a path, or a name to find on `PATH`. Defaults to `bash`. */
  readonly executable?: string;
}

/** What Bash can do. Strict privileged cleanup would need a right to signal root's processes. */
const CAPABILITIES: SessionCapabilities = nativeCapabilities({
  shellLocalVariables: true,
  functions: true,
  aliases: true,
  terminalMode: true,
  privilegeExecution: true,
  interactivePrivilegeAuthentication: true,
});

/**
 * Picks the platform.
 *
 * @returns The POSIX platform, on which Bash marks each command's processes itself.
 * @throws A `CapabilityError` on Windows.
 */
function platform(): PosixPlatform {
  if (process.platform !== "win32") return createPosixPlatform(true);
  throw new CapabilityError("Bash needs Linux or macOS; on Windows, use PowerShell, cmd or WSL");
}

/**
 * Makes the Bash backend, without I/O.
 *
 * @param options - Which Bash to run.
 * @returns The value for `config.backend`.
 * @throws A `ConfigurationError` for an unknown or invalid option.
 */
export function bash(options: BashOptions = {}): Backend {
  const { executable = "bash" } = checkBackendOptions(options, "bash()");
  return Object.freeze({
    name: "bash",
    capabilities: CAPABILITIES,
    settings: Object.freeze({ executable }),
    checkCommand,
    checkVariable,
    open: (context) => openNativeDriver({ executable, platform, launch }, context),
  } satisfies Backend);
}
