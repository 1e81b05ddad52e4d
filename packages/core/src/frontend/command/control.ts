import type { DriverCommand } from "../../contract/command.js";
import { ConfigurationError, SessionError, SessionProtocolError } from "../../errors/families.js";
import { maskError } from "../../errors/masking.js";
import { phrase } from "../../errors/phrase.js";
import { ShellError, toError } from "../../errors/shell-error.js";
import type { SignalName } from "../../models/reports.js";
import { checkSignalName } from "../../models/signals.js";
import { EXPIRED, within } from "../../time/deadline.js";
import { contain } from "../containment.js";
import { requireCapability } from "./admission.js";
import type { Execution } from "./execution.js";

/** The driver's side of an executing command, on a backend whose capabilities have been checked. */
type Controllable = Required<DriverCommand>;

/**
 * Turns a command into a background job, once it is running.
 *
 * @param execution - The command.
 * @returns When it no longer has the shell, whether it became a job or ended first.
 * @throws {ShellError} When it cannot be detached. It runs on, unless that is a `SessionError`.
 */
export async function detach(execution: Execution): Promise<void> {
  const { host, io } = execution;
  if (io.request.background) return;
  requireCapability(host.backend, "detach", "detach");
  if (!io.request.guarded && !io.request.isolated)
    throw new ConfigurationError(
      phrase`detach needs a command that was given option guarded, or a script that was given isolated`,
    );
  io.record({ type: "detach", commandId: execution.id });
  if (!execution.started.isOpen) await execution.started.opened;
  if (execution.state === "running" && execution.isExecuting) {
    await askToDetach(execution);
    if (execution.isExecuting) return execution.detached();
  }
  await execution.finished.opened;
}

/**
 * Has the driver free its shell. Unless it does or declines, nobody knows what state the shell has.
 *
 * @param execution - A running command.
 * @returns When the shell is free.
 * @throws {ShellError} When the driver declines or fails.
 */
async function askToDetach({ host, io }: Execution): Promise<void> {
  const limitMs = io.settings.timeouts.prepare;
  try {
    if ((await within(io.clock, limitMs, (io.driverCommand as Controllable).detach())) === EXPIRED)
      throw new SessionProtocolError(phrase`The shell was not free within ${limitMs} ms of detach`);
  } catch (thrown) {
    const cause = toError(thrown);
    const error =
      cause instanceof ShellError
        ? cause
        : new SessionProtocolError(phrase`detach failed: ${cause}`, { cause });
    if (error instanceof SessionError) host.break(error);
    throw maskError(error, io.mask);
  }
}

/**
 * Signals a command's programs. A driver's failure to do so becomes a secondary error.
 *
 * @param execution - The command.
 * @param signal - What the caller gave as the signal's name.
 * @returns Whether the command was running.
 * @throws {ShellError} When the name is not valid, or the backend has no signals.
 */
export function sendSignal(execution: Execution, signal: SignalName): boolean {
  const { host, io } = execution;
  const name = checkSignalName(signal, "The signal");
  requireCapability(host.backend, "signals", "signal");
  io.record({ type: "signal", commandId: execution.id, name });
  if (!execution.isExecuting) return false;
  const send = async (): Promise<void> => (io.driverCommand as Controllable).signal(name);
  send().catch((thrown) => execution.note(toError(thrown)));
  return true;
}

/**
 * Ends what a finished job has left running. Its result stays as it is.
 *
 * @param execution - A finished command.
 * @returns When those processes have ended, or could not be.
 */
export async function stopLeftovers({ exit, host, io }: Execution): Promise<void> {
  const { softStop, forceStop } = io.settings.timeouts;
  const stop = exit?.stopLeftovers;
  if (stop && host.isUsable) await contain(io.clock, softStop + forceStop, () => stop(softStop));
}
