import { type Environment, SessionStartupError } from "@shell-next/core";
import type { Enclosure } from "@shell-next/core/platform";
import {
  type CopyLaunch,
  type Interpreter,
  mergeEnvironment,
  readVariable,
} from "@shell-next/native";
import boot from "../host/boot.ps1?raw";
import type { System } from "../system/system.js";
import { installHost, keepHost } from "./assembly.js";
import { converse } from "./conversation.js";
import { ask, encodeChanges } from "./protocol.js";
import { encodeDefinitions, type PowerShellState } from "./state.js";

/**
 * Sends a request without which the session cannot start.
 *
 * @param interpreter - The host's process.
 * @param fields - A verb, then its fields.
 * @returns The fields of the reply.
 * @throws {SessionStartupError} With the host's reason, when it did not comply.
 */
async function insist(interpreter: Interpreter, fields: readonly string[]): Promise<string[]> {
  const [verdict, ...answer] = await ask(interpreter, fields);
  if (verdict !== "ok") throw new SessionStartupError(answer.join());
  return answer;
}

/**
 * Says how to start PowerShell with the host in it.
 *
 * @param system - What differs between operating systems.
 * @param enclosure - Where it will run.
 * @param env - The environment with which the session was opened.
 * @param state - What is then to replace the shell's state, if anything.
 * @returns The launch.
 */
export function launchHost(
  system: System,
  enclosure: Enclosure,
  env: Readonly<Record<string, string>>,
  state: PowerShellState | undefined,
): CopyLaunch<Enclosure, PowerShellState> {
  const { folder } = enclosure;
  const anyCase = system.caseInsensitiveEnvironment;
  const lasting = system.sessionVariables(enclosure);
  system.repairFolder(enclosure);
  installHost(folder);
  // These hold only while PowerShell starts. They keep it from making sockets in the shared temporary
  // folder, which a killed process would leave there, and from reporting each start over the network.
  const temporary: Environment = {
    SHELL_NEXT_HOST: folder,
    TMPDIR: folder,
    DOTNET_EnableDiagnostics: "0",
    POWERSHELL_DIAGNOSTICS_OPTOUT: "1",
    POWERSHELL_TELEMETRY_OPTOUT: "1",
  };
  const displaced = Object.keys(temporary).map((name) => [
    name,
    anyCase ? readVariable(env, name) : env[name],
  ]);
  return {
    // A command, unlike a file, is subject to no execution policy, so scripts keep the user's own.
    args: ["-NoLogo", "-NoProfile", "-NonInteractive", "-Command", boot],
    env: mergeEnvironment(env, { ...temporary, ...lasting }, anyCase),
    async connect(interpreter) {
      const changes = encodeChanges(Object.fromEntries(displaced));
      const [assembly, pid] = await insist(interpreter, ["open", interpreter.token, ...changes]);
      await system.enclose(interpreter, Number(pid));
      await keepHost(folder, assembly as string);
      if (state) {
        const variables = encodeChanges({ ...state.env, ...lasting });
        const definitions = encodeDefinitions(state.definitions);
        const count = String(variables.length);
        await insist(interpreter, ["restore", state.cwd, count, ...variables, ...definitions]);
      }
      return converse(interpreter, system);
    },
  };
}
