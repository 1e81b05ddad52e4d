import { phrase, plainError } from "../../errors/phrase.js";
import { type Reason, stopped } from "../../models/reason.js";
import type { ShutdownReport } from "../../models/reports.js";
import { EXPIRED, within } from "../../time/deadline.js";
import type { Claim } from "../lease.js";
import type { SessionCore } from "./session-core.js";

/** Why closing ends a command, running or queued. */
const CLOSED: Reason = stopped("was stopped because its session closed");

/** The share of `shutdownTimeout` that commands get as grace, so that force still fits in the rest. */
const GRACE_SHARE: number = 0.8;

/** Milliseconds that an idle shell gets to run its exit trap and go, with what commands left behind. */
const SHELL_GRACE_MS: number = 2000;

/**
 * Waits for whatever has the shell, by queueing behind it.
 *
 * @param session - The session.
 * @returns When the shell is free, or the session has broken.
 */
function whenFree(session: SessionCore): Promise<unknown> {
  return new Promise((resolve) => {
    const claim: Claim = {
      id: null,
      start: () => resolve(session.lease.release(claim)),
      terminate: resolve,
    };
    session.lease.acquire(claim);
  });
}

/**
 * Closes a session: cancels the queue, applies the close policy, ends the jobs, and ends the shell.
 *
 * @param session - The session.
 * @param forks - The reports of its forks, which are closing meanwhile.
 * @returns What that took. It never rejects.
 */
export async function shutDown(
  session: SessionCore,
  forks: Promise<ShutdownReport[]>,
): Promise<ShutdownReport> {
  const { clock, lease } = session;
  const { closePolicy, shutdownTimeout } = session.fixed;
  const broken = session.brokenBy !== undefined;
  session.runtime.record?.({ type: "close" });
  session.phase = "closing";
  const cancelled = lease.cancelQueued(CLOSED);
  const free = whenFree(session);
  if (closePolicy === "wait") await within(clock, shutdownTimeout, free);

  const commands = session.active.all;
  const asked = commands.filter((command) =>
    command.terminate(CLOSED, shutdownTimeout * GRACE_SHARE),
  );
  const finished = Promise.all([free, ...commands.map((command) => command.finished.opened)]);
  if ((await within(clock, shutdownTimeout, finished)) === EXPIRED) {
    session.break(plainError(phrase`closing took over ${shutdownTimeout} ms (shutdownTimeout)`));
    await finished;
  }

  const graceMs = Math.min(shutdownTimeout, SHELL_GRACE_MS);
  const shell = session.driver ? await session.tearDown(graceMs) : { contained: true };
  const cleanups = [
    shell,
    ...(await forks),
    ...commands.map((command) => command.result?.cleanup),
  ] as Partial<ShutdownReport>[];
  session.phase = "closed";
  session.publish("close");
  return Object.freeze({
    sessionId: session.id,
    broken,
    stopped: asked.length,
    cancelled,
    forced: cleanups.some((cleanup) => cleanup.forced),
    contained: cleanups.every((cleanup) => cleanup.contained !== false),
    errors: Object.freeze(
      [...new Set(cleanups.flatMap((cleanup) => cleanup.errors ?? []))].map((error) =>
        session.masked(error),
      ),
    ),
  });
}
