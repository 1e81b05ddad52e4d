import type { Backend, SessionCapabilities } from "@shell-next/core";
import {
  checkBackendOptions,
  type Dialect,
  nativeCapabilities,
  openNativeDriver,
} from "@shell-next/native";
import { startInTurn } from "./session/assembly.js";
import { launchHost } from "./session/launch.js";
import { POSIX } from "./system/posix.js";
import { WINDOWS } from "./system/windows.js";

/** What `powershell()` takes. */
export interface PowerShellOptions {
  /** A path, or a name to find on `PATH`. The default is `pwsh`. */
  readonly executable?: string;
}

/** What the backend can do everywhere. It cannot elevate, nor answer PowerShell's own prompts. */
const CAPABILITIES: Partial<SessionCapabilities> = {
  shellLocalVariables: true,
  functions: true,
  aliases: true,
  logicalOutputStreams: true,
};

/**
 * Makes the backend for PowerShell 7.4 and later, without I/O.
 *
 * @param options - Which PowerShell to run.
 * @returns The backend, for `config.backend`.
 * @throws {ConfigurationError} For an option that is unknown or not valid.
 */
export function powershell(options: PowerShellOptions = {}): Backend {
  const { executable = "pwsh" } = checkBackendOptions(options, "powershell options");
  const system = process.platform === "win32" ? WINDOWS : POSIX;
  const { caseInsensitiveEnvironment, terminalMode, platform } = system;
  const dialect: Dialect = {
    executable,
    platform,
    launch: (enclosure, env) => launchHost(enclosure, env, system),
  };
  return Object.freeze({
    name: "powershell",
    capabilities: nativeCapabilities({
      ...CAPABILITIES,
      caseInsensitiveEnvironment,
      terminalMode,
      terminalBackgroundJobs: terminalMode,
    }),
    settings: Object.freeze({ executable }),
    checkCommand({ command }) {
      if (command.kind === "process") system.checkProgram(command);
    },
    open: (context) => startInTurn(executable, () => openNativeDriver(dialect, context)),
  } satisfies Backend);
}
