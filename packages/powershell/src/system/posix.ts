import { createPosixPlatform, type PosixEnclosure } from "@shell-next/native";
import type { System } from "./system.js";

/** Linux and macOS, where the host finds programs itself and signals end them. */
export const POSIX: System = {
  caseInsensitiveEnvironment: false,
  // A program gets its controlling terminal from setsid(1), which macOS lacks.
  terminalMode: process.platform === "linux",
  platform: async () => createPosixPlatform(),
  checkProgram() {},
  async recognize() {},
  wordProgram: (_, { executable, args }) => [executable, ...args],
  watch(enclosure: PosixEnclosure) {
    const scope = enclosure.watchCommand();
    return {
      scope,
      mark: enclosure.markOf(scope) ?? "",
      setApart: (pid) => enclosure.watchJob(pid, scope),
    };
  },
  interrupt: (scope, signal) => scope.signal(signal),
};
