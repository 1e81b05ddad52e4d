import type { Driver, DriverContext } from "../../contract/backend.js";
import {
  ConfigurationError,
  isRefusal,
  SessionClosedError,
  SessionStartupError,
} from "../../errors/families.js";
import { phrase, plainError, verbatim } from "../../errors/phrase.js";
import { type ShellError, toError } from "../../errors/shell-error.js";
import type { Checkpoint } from "../../models/checkpoint.js";
import { BASE_SETTINGS } from "../../models/settings.js";
import { after, EXPIRED, within } from "../../time/deadline.js";
import { carriedVariables, requireCapability } from "../command/admission.js";
import { narrowed } from "./narrowed-backend.js";
import type { SessionCore } from "./session-core.js";
import { operate } from "./state-operation.js";

/** Where a shell starts from, besides its environment. */
type Origin = Pick<DriverContext, "cwd" | "restore" | "isFork">;

/**
 * Checks that a session can restore a checkpoint.
 *
 * @param session - The session.
 * @param checkpoint - Its `config.restore`.
 * @returns The state, for the driver.
 * @throws {ShellError} When the backend has no checkpoints, did not make this one, or finds it malformed.
 */
function stateOf({ backend, runtime }: SessionCore, checkpoint: Checkpoint): unknown {
  requireCapability(backend, "checkpoints", "config.restore");
  if (checkpoint.backend !== backend.name)
    throw new ConfigurationError(
      phrase`config.restore is a checkpoint of the ${checkpoint.backend} backend, which the ${verbatim(backend.name)} backend cannot restore`,
    );
  try {
    (runtime.checkState ? runtime : backend).checkState?.(checkpoint.state);
  } catch (cause) {
    throw new ConfigurationError(phrase`config.restore is not a valid checkpoint: ${cause}`, {
      cause,
    });
  }
  return checkpoint.state;
}

/**
 * Opens the driver. One that arrives after its caller gave up is still closed.
 *
 * @param session - The session.
 * @param origin - Its first folder and state.
 * @param signal - Aborts at the startup deadline.
 * @returns When the session is open.
 * @throws When the driver fails, the deadline passes, or the session is closed meanwhile.
 */
async function openDriver(
  session: SessionCore,
  origin: Origin,
  signal: AbortSignal,
): Promise<void> {
  const { env, inheritEnv, startupTimeout } = session.fixed;
  const context: DriverContext = {
    sessionId: session.id,
    ...origin,
    env,
    inheritEnv,
    signal,
    lost: (cause) => session.break(cause),
  };
  const adopt = (driver: Driver): void => {
    session.driver = driver;
    session.backend = narrowed(session.backend, driver.capabilities);
    if (session.phase !== "starting") void session.tearDown(0);
  };
  const opening = (session.runtime.open?.(context) ?? session.backend.open(context)).then(adopt);
  // A driver that heeds the signal gets time to clean up before the caller hears of the failure.
  const late = await within(
    session.clock,
    startupTimeout + BASE_SETTINGS.timeouts.forceStop,
    opening,
  );
  if (late === EXPIRED || signal.aborted) throw signal.reason;
  if (session.brokenBy) throw session.brokenBy;
  if (session.phase !== "starting") throw new SessionClosedError(phrase`it was closed meanwhile`);
  session.phase = "open";
}

/**
 * Opens a session as its configuration says: from a checkpoint if it has one, and then `startup`.
 *
 * @param session - The session.
 * @param signal - Aborts at the startup deadline.
 * @returns When it is idle.
 * @throws When any step fails.
 */
async function openConfigured(session: SessionCore, signal: AbortSignal): Promise<void> {
  const { cwd, env, restore, startup, capture, backend } = session.fixed;
  await openDriver(session, { cwd, restore: restore && stateOf(session, restore) }, signal);
  // A checkpoint has replaced the variables that the shell was launched with.
  for (const [name, value] of Object.entries(restore ? carriedVariables(backend, env) : {})) {
    const call =
      value === undefined
        ? ({ type: "unsetEnv", name } as const)
        : ({ type: "setEnv", name, value } as const);
    await operate(session, call, (driver) => driver.setEnv(name, value));
  }
  for (const command of startup) {
    const execution = session.submit(
      "run",
      command,
      { signal },
      { ...BASE_SETTINGS, capture, check: true },
    );
    await execution.finished.opened;
    execution.deliver();
  }
}

/**
 * Starts a session, all within `startupTimeout`.
 *
 * @param session - A session that has not been opened.
 * @param forkedFrom - For a fork, its parent's state, to which the configuration was already applied.
 * @returns When it is idle.
 * @throws {SessionStartupError} When that fails. Nothing is left behind.
 */
export async function startUp(session: SessionCore, forkedFrom?: Checkpoint): Promise<void> {
  const { startupTimeout, backend } = session.fixed;
  const deadline = new AbortController();
  const { signal } = deadline;
  const timer = after(session.clock, startupTimeout, () =>
    deadline.abort(plainError(phrase`it took over ${startupTimeout} ms (startupTimeout)`)),
  );
  try {
    session.runtime.record?.({ type: "open" });
    if (forkedFrom)
      await openDriver(
        session,
        { cwd: undefined, restore: forkedFrom.state, isFork: true },
        signal,
      );
    else await openConfigured(session, signal);
    session.publish("open");
  } catch (thrown) {
    const error = toError(thrown);
    const why = signal.aborted ? signal.reason : error;
    session.phase = "closed";
    if (session.driver) await session.tearDown(0);
    if (isRefusal(error)) throw session.masked(error);
    const cause = error instanceof SessionStartupError ? error.cause : error;
    const { result } = error as ShellError;
    const message = phrase`The ${verbatim(backend.name)} session could not start: ${why}`;
    throw session.masked(new SessionStartupError(message, { cause, result }));
  } finally {
    timer?.cancel();
  }
}
