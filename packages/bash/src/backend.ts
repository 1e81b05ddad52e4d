import { CapabilityError, type SessionCapabilities } from "@shell-next/core";
import type { Backend, Driver } from "@shell-next/core/driver";
import { checkBoolean, checkName, fieldsOf, phrase, where } from "@shell-next/core/internal";
import {
  createPosixPlatform,
  type Dialect,
  localMachine,
  type Machine,
  nativeCapabilities,
  openNativeDriver,
  type PosixEnclosure,
  type PosixPlatform,
} from "@shell-next/native";
import { checkCommand, checkVariable } from "./limits.js";
import { launch } from "./session/launch.js";
import { openDefaultBash } from "./session/newer-bash.js";
import { checkStoredState } from "./state/check.js";
import { withTransfers } from "./transfer/with-transfers.js";

/** What `bash()` takes. */
export interface BashOptions {
  /** Bash 4.4 or later: a path, or a name to find on `PATH`. Defaults to `bash`, or Homebrew's if that is too old. */
  readonly executable?: string;
  /** Where Bash runs. `cwd`, `env` and `executable` are that machine's. Defaults to this one. */
  readonly machine?: Machine;
  /**
   * Whether to start with what the user's login and interactive files set up, such as nvm in
   * `.bashrc`. Their output is discarded, and they get no input. Defaults to false.
   */
  readonly profile?: boolean;
}

/** Accepts the options of `bash()`. */
const checkOptions = fieldsOf<BashOptions>({
  executable: checkName,
  profile: checkBoolean,
  machine: where<Machine>(
    "a machine, such as ssh() makes",
    (value: Machine | null) => typeof value?.connect === "function",
  ),
});

/** What Bash can do. Strict privileged cleanup would need a right to signal root's processes. */
const CAPABILITIES: SessionCapabilities = nativeCapabilities({
  shellLocalVariables: true,
  functions: true,
  aliases: true,
  checkpoints: true,
  terminalMode: true,
  fileTransfer: true,
  terminalBackgroundJobs: true,
  guardedCommands: true,
  detach: true,
  signals: true,
  lateOutput: true,
  privilegeExecution: true,
  interactivePrivilegeAuthentication: true,
});

/**
 * Picks the platform.
 *
 * @param machine - Where Bash runs.
 * @param executable - Which Bash.
 * @returns The POSIX platform.
 * @throws A `CapabilityError` on Windows.
 */
function platform(machine: Machine, executable: string): PosixPlatform {
  if (process.platform !== "win32" || machine !== localMachine)
    return createPosixPlatform(machine, executable);
  throw new CapabilityError(
    phrase`Bash needs Linux or macOS; on Windows, use PowerShell, cmd or WSL`,
  );
}

/**
 * Makes the Bash backend, without I/O.
 *
 * @param options - Which Bash to run.
 * @returns The value for `config.backend`.
 * @throws A `ConfigurationError` for an unknown or invalid option.
 */
export function bash(options: BashOptions = {}): Backend {
  const { executable, machine = localMachine, profile = false } = checkOptions(options, "bash()");
  return Object.freeze({
    name: "bash",
    capabilities: Object.freeze({ ...CAPABILITIES, ...machine.capabilities }),
    settings: Object.freeze({
      executable: executable ?? "bash",
      ...(machine !== localMachine && { machine: machine.name }),
      ...(profile && { profile }),
    }),
    checkCommand,
    checkVariable,
    checkState: (state) => void checkStoredState(state, "state"),
    async open(context) {
      const openWith = (file: string): Promise<Driver> => {
        const dialect: Dialect<PosixEnclosure> = {
          executable: file,
          platform: () => platform(machine, file),
          launch: (enclosure, env) => launch(enclosure, env, file, { context, profile }),
        };
        return openNativeDriver(dialect, context);
      };
      const driver = await (executable ? openWith(executable) : openDefaultBash(openWith));
      return withTransfers(driver);
    },
  } satisfies Backend);
}
