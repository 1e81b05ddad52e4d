import { SessionBrokenError, SessionStartupError, ShellError } from "@shell-next/core";
import type { Driver, DriverContext } from "@shell-next/core/driver";
import { phrase, toError } from "@shell-next/core/internal";
import type { Enclosure } from "@shell-next/core/platform";
import type { Dialect } from "../dialect/dialect.js";
import type { Launcher } from "../machine/machine.js";
import { withLimitations } from "../posix/limited-driver.js";
import { createDriver, tearDown } from "./driver.js";
import { mergeEnvironment } from "./environment.js";
import type { InterpreterProcess } from "./interpreter-process.js";
import { launcherOf, startInterpreter } from "./start.js";

/**
 * Checks what `spawn` would report as one and the same ENOENT.
 *
 * @param launcher - The machine.
 * @param executable - The interpreter's name or path.
 * @param cwd - The session's first folder.
 * @param env - The session's environment.
 * @returns The interpreter's absolute path.
 * @throws A `SessionStartupError` that names what is missing.
 */
async function locate(
  launcher: Launcher,
  executable: string,
  cwd: string | undefined,
  env: Readonly<Record<string, string>>,
): Promise<string> {
  if (cwd !== undefined && !(await launcher.isFolder(cwd))) {
    throw new SessionStartupError(phrase`cwd ${JSON.stringify(cwd)} is not a folder`);
  }
  const file = await launcher.findExecutable(executable, env);
  if (file) return file;
  throw new SessionStartupError(
    phrase`${JSON.stringify(executable)} was not found, or may not be run; install it or set \`executable\``,
  );
}

/**
 * Starts an interpreter inside a new enclosure. This is a native backend's `open`.
 *
 * @param dialect - The interpreter's language.
 * @param context - What the session starts from.
 * @returns The driver.
 * @throws A `SessionStartupError`, or the dialect's own `ShellError`, with nothing left behind.
 */
export async function openNativeDriver<Host extends Enclosure>(
  dialect: Dialect<Host>,
  context: DriverContext,
): Promise<Driver> {
  const { cwd, signal } = context;
  let enclosure: Host | undefined;
  let interpreter: InterpreterProcess<Host> | undefined;
  const abort = (): void => interpreter?.abandon(toError(signal.reason));
  signal.addEventListener("abort", abort);
  try {
    const platform = await dialect.platform();
    enclosure = await platform.open(signal);
    const launcher = launcherOf(enclosure);
    const inherited = context.inheritEnv ? launcher.environment : {};
    const env = mergeEnvironment(inherited, context.env, platform.caseInsensitiveEnvironment);
    const file = await locate(launcher, dialect.executable, cwd, env);
    const launch = await dialect.launch(enclosure, env);
    const { args, wire } = launch;
    interpreter = await startInterpreter(enclosure, { file, args, cwd, env: launch.env, wire });
    signal.throwIfAborted();
    const driver = createDriver(interpreter, await launch.connect(interpreter), context);
    return withLimitations(driver, enclosure);
  } catch (cause) {
    if (interpreter) await tearDown(interpreter, 0);
    else await enclosure?.terminate().then(() => enclosure?.dispose());
    if (cause instanceof ShellError && !(cause instanceof SessionBrokenError)) throw cause;
    const lastWords = `\n${interpreter?.lastWords ?? ""}`.trimEnd();
    throw new SessionStartupError(phrase`${cause}${lastWords}`, { cause });
  } finally {
    signal.removeEventListener("abort", abort);
  }
}
