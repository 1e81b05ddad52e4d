import { resolve } from "node:path";
import type { Environment } from "@shell-next/core";
import {
  type CopyConversation,
  type CopyDialect,
  mergeEnvironment,
  readVariable,
  type ShellState,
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
export function converse(shell: CmdShell): CopyConversation {
  const getEnvironment = async (): Promise<ShellState["env"]> =>
    Object.fromEntries(shell.state().variables);
  return {
    farewell: "exit 0\r\n",
    createCommand: (request) =>
      new (request.command.kind === "script" ? ScriptCommand : ProgramCommand)(shell, request),
    chdir: (path) => shell.chdir(path),
    setEnv: (name, value) => shell.setEnv(name, value),
    getCwd: async () => shell.state().cwd,
    getEnv: async (name) => shell.getEnv(name),
    getEnvironment,
    checkpoint: async () => ({ cwd: shell.state().cwd, env: await getEnvironment() }),
    killCommand: () => shell.killCommand(),
    ping: async () => {
      await shell.control.echo("");
      shell.state();
    },
  };
}

/**
 * Makes a new shell what it was asked to be.
 *
 * @param shell - The shell.
 * @param env - The environment that it was started with.
 * @param removed - Variables that must not be there, though Node or cmd puts them back, as with TEMP.
 * @param state - The state that it is to hold, if any.
 * @returns A promise that rejects when the shell cannot be used.
 */
async function setUp(
  shell: CmdShell,
  env: Environment,
  removed: readonly string[],
  state: ShellState | undefined,
): Promise<void> {
  await shell.useUtf8();
  // A shell whose state cannot be read is refused now, not at its first command.
  const { cwd, variables } = shell.state();
  await shell.checkBatchFiles();
  for (const name of state ? variables.map(([name]) => name) : removed) {
    const wanted = readVariable(env, name);
    if (shell.getEnv(name) !== wanted) await shell.setEnv(name, wanted);
  }
  // cmd starts elsewhere when the folder is missing or a UNC path, and this then says why.
  if (state && cwd !== resolve(state.cwd)) await shell.chdir(state.cwd);
}

/**
 * Describes cmd to the native driver, for one session.
 *
 * @param executable - The interpreter; by default Windows' own, whatever `PATH` or `ComSpec` say.
 * @param changes - The session's own changes to the environment.
 * @param readState - Reads the interpreter's state.
 * @returns The dialect.
 */
export function cmdDialect(
  executable: string | undefined,
  changes: Environment,
  readState: StateReader,
): CopyDialect<WindowsEnclosure> {
  const removed = Object.keys(changes).filter((name) => changes[name] === undefined);
  return {
    executable: executable ?? systemProgram("cmd.exe"),
    platform: () => windowsPlatform,
    runsJobs: false,
    killsLeftovers: true,
    caseInsensitiveEnvironment: true,
    launch(enclosure, initial, state) {
      // Only a new process's environment can carry any value, and it never touches the disk.
      const env = state?.env ?? initial;
      enclosure.repairFolder();
      return {
        args: SWITCHES,
        env: mergeEnvironment(env, protocolVariables(enclosure.folder), true),
        async connect(interpreter) {
          const shell = new CmdShell(interpreter, readState);
          await setUp(shell, env, removed, state);
          return converse(shell);
        },
      };
    },
  };
}
