import { resolve } from "node:path";
import type { SessionCapabilities } from "@shell-next/core";
import type { Backend, CommandRequest, Driver, DriverContext } from "@shell-next/core/driver";
import {
  checkBackendOptions,
  checkShellState,
  joinArguments,
  nativeCapabilities,
  openCopyingDriver,
} from "@shell-next/native";
import { loadStateReader } from "@shell-next/windows-job";
import { cmdDialect } from "./session/dialect.js";
import { checkScript } from "./syntax/batch-file.js";
import { cdStatement, programStatement, setStatement } from "./syntax/statement.js";

/** What `cmd` takes. */
export interface CmdOptions {
  /** A 64-bit cmd.exe. The default is the one in Windows' system folder. */
  readonly executable?: string;
}

/**
 * What cmd can do. Every variable is exported, and it has no functions. A terminal is out of reach
 * because cmd can give a program only its own console.
 */
const CAPABILITIES: SessionCapabilities = nativeCapabilities({
  caseInsensitiveEnvironment: true,
  guardedCommands: true,
  detach: true,
  checkpoints: true,
  lateOutput: true,
});

/**
 * Refuses a command that cmd could not run exactly.
 *
 * @param request - The command.
 * @throws {ConfigurationError} Naming the cause.
 */
function checkCommand({ command, cwd }: CommandRequest): void {
  if (cwd !== undefined) cdStatement(cwd);
  if (command.kind === "script") checkScript(command.text);
  else programStatement({ file: command.executable, commandLine: joinArguments(command.args) });
}

/**
 * Starts a session's cmd.exe.
 *
 * @param executable - The interpreter, if not the default.
 * @param context - What the session starts from.
 * @returns The driver.
 * @throws {CapabilityError} Anywhere but on Windows.
 */
async function open(executable: string | undefined, context: DriverContext): Promise<Driver> {
  const readState = await loadStateReader();
  // Started in a folder that it declines, cmd would go on in the Windows folder instead.
  if (!context.restore) cdStatement(resolve(context.cwd ?? "."));
  return openCopyingDriver(cmdDialect(executable, context.env, readState), context);
}

/**
 * Makes the backend for Windows' cmd.exe. Nothing starts until a session opens, so the mock can use it on any system.
 *
 * @param options - Which cmd.exe to start.
 * @returns The value for `config.backend`.
 * @throws {ConfigurationError} For an option that is unknown or not valid.
 */
export function cmd(options: CmdOptions = {}): Backend {
  const settings = checkBackendOptions(options, "cmd options");
  return {
    name: "cmd",
    capabilities: CAPABILITIES,
    settings: { ...settings },
    checkCommand,
    checkVariable: setStatement,
    checkState: checkShellState,
    open: (context) => open(settings.executable, context),
  };
}
