import type { DriverContext } from "@shell-next/core/driver";
import {
  type Conversation,
  type Dialect,
  mergeEnvironment,
  readVariable,
  systemProgram,
} from "@shell-next/native";
import { type StateReader, type WindowsEnclosure, windowsPlatform } from "@shell-next/windows-job";
import { ProgramCommand } from "./program.js";
import { ScriptCommand } from "./script.js";
import { CmdShell, protocolVariables } from "./shell.js";

/** No AutoRun command, echo or banner, and cmd's usual syntax whatever the registry says. */
const SWITCHES: readonly string[] = ["/d", "/q", "/e:on", "/v:off", "/k"];

/**
 * Offers a shell to the native driver.
 *
 * @param shell - The shell.
 * @returns Its operations.
 */
export function converse(shell: CmdShell): Conversation {
  return {
    farewell: "exit 0\r\n",
    createCommand: (request) =>
      new (request.command.kind === "script" ? ScriptCommand : ProgramCommand)(shell, request),
    chdir: (path) => shell.chdir(path),
    setEnv: (name, value) => shell.setEnv(name, value),
    getCwd: async () => shell.state().cwd,
    getEnv: async (name) => shell.getEnv(name),
    getEnvironment: async () => Object.fromEntries(shell.state().variables),
    ping: async () => {
      await shell.control.echo("");
      shell.state();
    },
  };
}

/**
 * Describes cmd to the native driver, for one session.
 *
 * @param executable - The interpreter; by default Windows' own, whatever `PATH` or `ComSpec` say.
 * @param context - What the session starts from.
 * @param readState - Reads the interpreter's state.
 * @returns The dialect.
 */
export function cmdDialect(
  executable: string | undefined,
  context: DriverContext,
  readState: StateReader,
): Dialect<WindowsEnclosure> {
  return {
    executable: executable ?? systemProgram("cmd.exe"),
    platform: () => windowsPlatform,
    launch: (enclosure, env) => ({
      args: SWITCHES,
      env: mergeEnvironment(env, protocolVariables(enclosure.folder), true),
      connect: async (interpreter) => {
        const shell = new CmdShell(interpreter, readState);
        await shell.useUtf8();
        // A shell whose state cannot be read is refused now, not at its first command.
        shell.state();
        await shell.checkBatchFiles();
        // Node and cmd each put back some variables that were left out, such as TEMP and PROMPT.
        for (const [name, value] of Object.entries(context.env)) {
          if (value === undefined && shell.getEnv(name) !== readVariable(env, name)) {
            await shell.setEnv(name, readVariable(env, name));
          }
        }
        return converse(shell);
      },
    }),
  };
}
