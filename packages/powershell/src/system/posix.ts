import { existsSync } from "node:fs";
import { SessionBrokenError } from "@shell-next/core";
import { phrase } from "@shell-next/core/internal";
import {
  createPosixPlatform,
  type Interpreter,
  type InterpreterProcess,
  type PosixEnclosure,
} from "@shell-next/native";
import type { System } from "./system.js";

/** The real PowerShell's id, for each interpreter that is a launcher, as `dotnet tool` installs. */
const behindLauncher: WeakMap<Interpreter, number> = new WeakMap();

/**
 * Takes a launcher's child for the interpreter. Otherwise it would pass for one of a command's
 * processes, and be frozen with them by the stop that it is to carry out.
 *
 * @param interpreter - The process that was started.
 * @param pid - PowerShell's id, by its own account.
 * @throws {SessionStartupError} When that is no descendant, as in another PID namespace.
 */
async function enclose(
  interpreter: InterpreterProcess<PosixEnclosure>,
  pid: number,
): Promise<void> {
  if (pid === interpreter.pid) return;
  const { enclosure } = interpreter;
  const { rows } = await enclosure.machine.processes.list();
  const parents = new Map(rows.map((row) => [row.pid, row.parent]));
  let ancestor: number | undefined = pid;
  while (ancestor && ancestor !== interpreter.pid) ancestor = parents.get(ancestor);
  if (!ancestor) enclosure.checkInterpreter(interpreter.pid, pid);
  enclosure.adopt(pid);
  behindLauncher.set(interpreter, pid);
  void interpreter.ended.then(() => enclosure.retire(pid));
}

/** Linux and macOS, where the host finds programs itself and signals end them. */
export const POSIX: System = {
  caseInsensitiveEnvironment: false,
  // A program gets its controlling terminal from setsid(1), which macOS lacks.
  terminalMode: process.platform === "linux",
  signals: true,
  platform: () => createPosixPlatform(),
  sessionVariables: () => ({}),
  repairFolder({ folder }) {
    // The session's FIFOs went with it, so it cannot be mended.
    if (!existsSync(folder))
      throw new SessionBrokenError(phrase`its private folder ${folder} was removed`);
  },
  checkProgram() {},
  enclose,
  planProgram: (_, { executable, args }) => [executable, ...args],
  watch(started: Interpreter<PosixEnclosure>) {
    const { enclosure } = started;
    const interpreter = behindLauncher.get(started) ?? started.pid;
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
