import type { Backend, SessionCapabilities } from "@shell-next/core";
import type { CommandRequest } from "@shell-next/core/driver";
import type { Enclosure } from "@shell-next/core/platform";
import {
  type CopyDialect,
  checkBackendOptions,
  nativeCapabilities,
  openCopyingDriver,
} from "@shell-next/native";
import { startInTurn } from "./session/assembly.js";
import { launchHost } from "./session/launch.js";
import { checkState, type PowerShellState } from "./session/state.js";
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
  guardedCommands: true,
  detach: true,
  checkpoints: true,
  lateOutput: true,
};

/**
 * Leaves the host's `PSModulePath` out of option `env`, where `...process.env` puts it. PowerShell has
 * added its own folders to that value, and without them it would not find its own cmdlets.
 *
 * @param request - The command.
 * @returns The command to run.
 */
function keepModulePath(request: CommandRequest): CommandRequest {
  if (!request.env) return request;
  const kept = Object.entries(request.env).filter(
    ([name, value]) => !(/^PSModulePath$/i.test(name) && value && value === process.env[name]),
  );
  return { ...request, env: Object.fromEntries(kept) };
}

/**
 * Makes the backend for PowerShell 7.4 and later. Nothing starts until a session opens.
 *
 * @param options - Which PowerShell to run.
 * @returns The backend, for `config.backend`.
 * @throws {ConfigurationError} For an option that is unknown or not valid.
 */
export function powershell(options: PowerShellOptions = {}): Backend {
  const { executable = "pwsh" } = checkBackendOptions(options, "powershell options");
  const system = process.platform === "win32" ? WINDOWS : POSIX;
  const { caseInsensitiveEnvironment, terminalMode, platform } = system;
  const dialect: CopyDialect<Enclosure, PowerShellState> = {
    executable,
    platform,
    runsJobs: true,
    killsLeftovers: false,
    caseInsensitiveEnvironment,
    launch: (enclosure, env, state) => launchHost(system, enclosure, env, state),
  };
  return Object.freeze({
    name: "powershell",
    capabilities: nativeCapabilities({
      ...CAPABILITIES,
      caseInsensitiveEnvironment,
      terminalMode,
      signals: system.signals,
      terminalBackgroundJobs: terminalMode,
    }),
    settings: Object.freeze({ executable }),
    checkCommand({ command }) {
      if (command.kind === "process") system.checkProgram(command);
    },
    checkState,
    async open(context) {
      const driver = await startInTurn(executable, () => openCopyingDriver(dialect, context));
      return {
        ...driver,
        createCommand: (request, observer) =>
          driver.createCommand(keepModulePath(request), observer),
      };
    },
  } satisfies Backend);
}
