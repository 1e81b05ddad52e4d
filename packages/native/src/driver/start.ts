import type { Enclosure } from "@shell-next/core/platform";
import type { Wire } from "../dialect/wire.js";
import { localLauncher } from "../local/launcher.js";
import type { Launcher } from "../machine/machine.js";
import type { SpawnRequest } from "../machine/processes.js";
import { PosixEnclosure } from "../posix/enclosure.js";
import { InterpreterProcess } from "./interpreter-process.js";

/** The last id given out on Windows, where the interpreters of an enclosure share its folder. */
let lastId = 0;

/** How to start one interpreter. */
export interface InterpreterRequest extends Omit<SpawnRequest, "piped"> {
  /** Carries requests and replies in place of its standard input and output. */
  readonly wire?: Wire | undefined;
}

/**
 * Finds where an enclosure's interpreters run.
 *
 * @param enclosure - The enclosure.
 * @returns Its machine or, on Windows, the host.
 */
export function launcherOf(enclosure: Enclosure): Launcher {
  return enclosure instanceof PosixEnclosure
    ? enclosure.machine
    : localLauncher(enclosure.launchOptions);
}

/**
 * Starts an interpreter in an enclosure. It takes any number of them.
 *
 * @param enclosure - Takes charge of it.
 * @param request - What to start.
 * @returns The interpreter, which has been sent nothing.
 * @throws The system's error if it cannot be started or enclosed.
 */
export async function startInterpreter<Host extends Enclosure>(
  enclosure: Host,
  request: InterpreterRequest,
): Promise<InterpreterProcess<Host>> {
  const { wire, ...spawn } = request;
  const launcher = launcherOf(enclosure);
  const child = await launcher.spawn({ ...spawn, piped: !wire });
  try {
    await enclosure.adopt(child.pid);
  } catch (error) {
    await child.kill();
    throw error;
  }
  let nextId = (): number => ++lastId;
  if (enclosure instanceof PosixEnclosure) {
    nextId = () => enclosure.nextSerial();
    void child.exited.then(() => enclosure.retire(child.pid));
  }
  const { file } = request;
  return new InterpreterProcess({ file, child, enclosure, launcher, nextId, wire });
}
