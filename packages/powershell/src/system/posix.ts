import { createPosixPlatform, type Interpreter, type PosixEnclosure } from "@shell-next/native";
import type { System } from "./system.js";

/** Linux and macOS, where the host finds programs itself and signals end them. */
export const POSIX: System = {
  caseInsensitiveEnvironment: false,
  // A program gets its controlling terminal from setsid(1), which macOS lacks.
  terminalMode: process.platform === "linux",
  signals: true,
  platform: () => createPosixPlatform(),
  sessionVariables: () => ({}),
  repairFolder() {},
  checkProgram() {},
  enclose: async () => {},
  planProgram: (_, { executable, args }) => [executable, ...args],
  watch({ enclosure, pid: interpreter }: Interpreter<PosixEnclosure>) {
    const lastPid = enclosure.machine.processes.lastPid();
    const scope = enclosure.watchCommand({ interpreter, serial: enclosure.nextSerial(), lastPid });
    return {
      scope,
      mark: enclosure.markOf(scope) ?? "",
      setApart: (pid) => enclosure.watchJob(pid, scope),
    };
  },
  interrupt: async (scope, signal) => void (await scope.signal(signal)),
};
