import type { Environment } from "@shell-next/core";
import type { Backend, Driver, DriverContext } from "@shell-next/core/driver";
import { isRemote } from "../driver/machine.js";
import { CommandLog } from "./command-log.js";
import type { Reply } from "./format.js";
import { hintsOf } from "./hints.js";
import { recordCommand } from "./record-command.js";
import type { SessionLog } from "./session-log.js";

/**
 * Compares a session's environment with the one it started from, which is not for a recording to keep.
 *
 * @param initial - The first environment.
 * @param current - The session's now.
 * @returns What was set and removed since.
 */
function findChanges(initial: Environment, current: Record<string, string>): Partial<Reply> {
  return {
    set: Object.fromEntries(
      Object.entries(current).filter(([name, value]) => initial[name] !== value),
    ),
    unset: Object.keys(initial).filter(
      (name) => initial[name] !== undefined && !Object.hasOwn(current, name),
    ),
  };
}

/**
 * Opens a real session that also reports to a log.
 *
 * @param backend - The real backend.
 * @param context - What to start from.
 * @param log - The session's log.
 * @returns A driver that behaves as the real one does.
 */
export async function recordDriver(
  backend: Backend,
  context: DriverContext,
  log: SessionLog,
): Promise<Driver> {
  const initial = { ...(context.inheritEnv && !isRemote(backend) && process.env), ...context.env };
  const real = await log.note(
    { call: "open", hints: hintsOf(context) },
    backend.open(context),
    ({ capabilities }) => ({
      lacks:
        capabilities &&
        Object.entries(capabilities).flatMap(([name, has]) => (has === false ? [name] : [])),
    }),
  );
  // The frontend calls an optional member only where the backend has the capability for it.
  const driver = real as Required<Driver>;
  return {
    capabilities: driver.capabilities,
    createCommand: (request, observer) => {
      const command = new CommandLog(request, log.run.nextOrder());
      log.commands.push(command);
      return recordCommand(driver, request, observer, command, log);
    },
    chdir: (path) => log.note({ call: "chdir", argument: path }, driver.chdir(path)),
    setEnv: (name, value) =>
      log.note(
        { call: "setEnv", argument: name, hints: hintsOf({ env: { [name]: value } }) },
        driver.setEnv(name, value),
      ),
    getCwd: () => log.note({ call: "getCwd" }, driver.getCwd(), (value) => ({ value })),
    getEnv: (name) =>
      log.note({ call: "getEnv", argument: name }, driver.getEnv(name), (value) => ({ value })),
    getEnvironment: () =>
      log.note({ call: "getEnvironment" }, driver.getEnvironment(), (all) =>
        findChanges(initial, all),
      ),
    ping: () => log.note({ call: "ping" }, driver.ping()),
    // The state itself holds secrets, so only the call is kept.
    checkpoint: () => log.note({ call: "checkpoint" }, driver.checkpoint()),
    close: (graceMs) => {
      log.closedAt = log.run.nextOrder();
      return driver.close(graceMs);
    },
  };
}
