import type { Containment } from "@shell-next/core/driver";
import type { CopyConversation, Interpreter } from "@shell-next/native";
import { PowerShellCommand } from "../commands/command.js";
import type { System } from "../system/system.js";
import { decodeVariables, encodeChanges, query } from "./protocol.js";
import { decodeDefinitions, type PowerShellState } from "./state.js";

/**
 * Offers a live host to the native driver.
 *
 * @param interpreter - The host's process.
 * @param system - What differs between operating systems.
 * @returns Its operations.
 */
export function converse(
  interpreter: Interpreter,
  system: System,
): CopyConversation<PowerShellState> {
  let latest: PowerShellCommand;
  const getCwd = async (): Promise<string> => (await query(interpreter, ["getCwd"]))[0] as string;
  const getEnvironment = async (): Promise<Record<string, string>> => {
    const env = decodeVariables(await query(interpreter, ["getEnvironment"]));
    for (const name of Object.keys(system.sessionVariables(interpreter.enclosure)))
      delete env[name];
    return env;
  };
  return {
    // The host exits when its input ends.
    farewell: "",
    createCommand(request, observer) {
      latest = new PowerShellCommand(interpreter, system, request, observer);
      return latest;
    },
    killCommand: (): Promise<Containment> => latest.kill(),
    chdir: async (path) => void (await query(interpreter, ["chdir", path])),
    setEnv: async (name, value) =>
      void (await query(interpreter, ["setEnv", ...encodeChanges({ [name]: value })])),
    getCwd,
    getEnv: async (name) => (await query(interpreter, ["getEnv", name]))[0],
    getEnvironment,
    ping: async () => void (await query(interpreter, ["ping"])),
    async checkpoint() {
      const [cwd, env, fields] = await Promise.all([
        getCwd(),
        getEnvironment(),
        query(interpreter, ["getDefinitions"]),
      ]);
      return { cwd, env, definitions: decodeDefinitions(fields) };
    },
  };
}
