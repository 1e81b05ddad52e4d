import { existsSync } from "node:fs";
import { parse, resolve } from "node:path";
import type { Driver, DriverContext } from "@shell-next/core/driver";
import type { Enclosure } from "@shell-next/core/platform";
import type { Dialect } from "../dialect/dialect.js";
import { openNativeDriver } from "../driver/open.js";
import { withLimitations } from "../posix/limited-driver.js";
import { PlacedCommand } from "./command.js";
import type { CopyDialect, ShellState } from "./dialect.js";
import { choosePlace, inSession } from "./placements.js";
import { type Origin, type Shell, Shells } from "./shells.js";

/**
 * Opens the session's first shell, whose driver owns the enclosure.
 *
 * @param dialect - The language.
 * @param context - What the session starts from.
 * @returns The session's shells.
 */
async function openShells(dialect: CopyDialect, context: DriverContext): Promise<Shells> {
  const saved = context.restore as ShellState | undefined;
  const wanted = context.cwd ?? saved?.cwd;
  const state = saved && { ...saved, cwd: resolve(wanted as string) };
  // No process can start in a deleted folder, but a shell may enter one as it takes the state.
  const cwd = state && context.isFork && !existsSync(state.cwd) ? parse(state.cwd).root : wanted;
  let env!: Origin["env"];
  let first!: Omit<Shell, "driver">;
  const launch: Dialect["launch"] = async (enclosure, initial) => {
    env = initial;
    const own = await dialect.launch(enclosure, env, state);
    return {
      ...own,
      async connect(interpreter) {
        const conversation = await own.connect(interpreter);
        first = { interpreter, conversation };
        return conversation;
      },
    };
  };
  const lost = (cause: Error): void => shells.lose(first.interpreter, cause);
  const driver = await openNativeDriver({ ...dialect, launch }, { ...context, cwd, lost });
  const shells: Shells = new Shells({ dialect, context, env }, { ...first, driver });
  return shells;
}

/**
 * Opens a session for a shell that cannot fork. Isolated scripts, background jobs and the successor
 * of a shell that a guarded command has ended are further interpreters, which are given its state.
 *
 * @param dialect - The language.
 * @param context - What the session starts from.
 * @returns The driver.
 * @throws As `openNativeDriver` does.
 */
export async function openCopyingDriver<Host extends Enclosure, State extends ShellState>(
  dialect: CopyDialect<Host, State>,
  context: DriverContext,
): Promise<Driver> {
  const shells = await openShells(dialect as unknown as CopyDialect, context);
  const { driver: owner, interpreter } = shells.current as Shell;
  const current = async (): Promise<Driver> => (await shells.current).driver;
  const driver: Driver = {
    createCommand(request, observer) {
      const place = choosePlace(shells, request);
      const shell = shells.current;
      return place === inSession && !(shell instanceof Promise)
        ? shell.driver.createCommand(request, observer)
        : new PlacedCommand((signal) => place(shells, request, signal), request, observer);
    },
    chdir: async (path) => (await current()).chdir(path),
    setEnv: async (name, value) => (await current()).setEnv(name, value),
    getCwd: async () => (await current()).getCwd(),
    getEnv: async (name) => (await current()).getEnv(name),
    getEnvironment: async () => (await current()).getEnvironment(),
    ping: async () => (await current()).ping(),
    checkpoint: async () => (await shells.current).conversation.checkpoint(),
    async close(graceMs) {
      const deadline = performance.now() + graceMs;
      await shells.close(graceMs);
      return owner.close(Math.max(deadline - performance.now(), 0));
    },
  };
  return withLimitations(driver, interpreter.enclosure);
}
