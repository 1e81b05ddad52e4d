import type { Driver, DriverContext, DriverShutdown } from "@shell-next/core/driver";
import type { Conversation } from "../dialect/dialect.js";
import { type CommandHost, NativeCommand } from "./command.js";
import type { InterpreterProcess } from "./interpreter-process.js";
import { MainInterpreter } from "./main-interpreter.js";
import { PipeTransport } from "./pipe-transport.js";
import { RunningCommands } from "./running-commands.js";

/** The most milliseconds that processes left at close get to end on request, as after a stop. */
const MAX_LEFTOVER_GRACE_MS = 2000;

/**
 * Ends all of an interpreter's processes and frees its enclosure.
 *
 * @param interpreter - The interpreter, whether or not it still runs.
 * @param graceMs - How long the processes that it started get to end on request.
 * @returns What that took.
 */
export async function tearDown(
  interpreter: InterpreterProcess,
  graceMs: number,
): Promise<DriverShutdown> {
  let report = await interpreter.enclosure.terminate(graceMs);
  await interpreter.child.kill();
  const errors = await interpreter.enclosure.dispose();
  // A check that lacked a descriptor can use those that have just been freed.
  if (report.errors?.some((error) => "syscall" in error)) {
    report = await interpreter.enclosure.terminate();
  }
  await interpreter.ended;
  return { ...report, errors: [...(report.errors ?? []), ...errors] };
}

/**
 * Lets an interpreter exit by itself, then tears it down.
 *
 * @param interpreter - The interpreter.
 * @param farewell - What makes it exit.
 * @param graceMs - How long it has.
 * @returns What that took.
 */
async function close(
  interpreter: InterpreterProcess,
  farewell: string,
  graceMs: number,
): Promise<DriverShutdown> {
  const deadline = performance.now() + graceMs;
  if (graceMs > 0) {
    interpreter.dismiss(farewell);
    await new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.min(graceMs, 2 ** 31 - 1));
      interpreter.child.exited.then(() => resolve(clearTimeout(timer)));
    });
  }
  return tearDown(interpreter, Math.min(deadline - performance.now(), MAX_LEFTOVER_GRACE_MS));
}

/**
 * Makes the driver for a connected interpreter.
 *
 * @param interpreter - The interpreter.
 * @param conversation - Its language.
 * @param context - Where to report a loss between commands.
 * @returns The driver.
 */
export function createDriver(
  interpreter: InterpreterProcess,
  conversation: Conversation,
  context: DriverContext,
): Driver {
  const main = conversation.main ?? new MainInterpreter(interpreter);
  const host: CommandHost = { main, running: new RunningCommands() };
  let closing = false;
  main.onLoss = (loss) => {
    const commands = host.running.items;
    if (!closing && commands.every((command) => command.isDetached)) context.lost(loss.cause);
    for (const command of commands) command.lose(loss);
    host.running.close();
  };
  return {
    createCommand(request, observer) {
      const command = conversation.createCommand(request, observer);
      const transport =
        command.transport ?? new PipeTransport(interpreter.enclosure, request, observer);
      return new NativeCommand(host, command, transport);
    },
    chdir: (path) => conversation.chdir(path),
    setEnv: (name, value) => conversation.setEnv(name, value),
    getCwd: () => conversation.getCwd(),
    getEnv: (name) => conversation.getEnv(name),
    getEnvironment: () => conversation.getEnvironment(),
    ping: () => conversation.ping(),
    checkpoint: conversation.checkpoint?.bind(conversation),
    close(graceMs) {
      closing = true;
      return close(main.current, conversation.farewell, graceMs).finally(() => {
        host.running.close();
        return conversation.release?.();
      });
    },
  };
}
