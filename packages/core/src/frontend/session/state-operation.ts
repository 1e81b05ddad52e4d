import type { Driver } from "../../contract/backend.js";
import type { SessionCall } from "../../contract/runtime.js";
import { isRefusal, SessionProtocolError, SessionStateError } from "../../errors/families.js";
import { type Phrase, phrase, verbatim } from "../../errors/phrase.js";
import { ShellError, toError } from "../../errors/shell-error.js";
import type { SessionCapabilities } from "../../models/capabilities.js";
import { BASE_SETTINGS } from "../../models/settings.js";
import { EXPIRED, within } from "../../time/deadline.js";
import { requireCapability } from "../command/admission.js";
import type { Claim } from "../lease.js";
import type { SessionCore } from "./session-core.js";

/** Milliseconds that a shell gets to answer. An answer takes no longer than preparing a command may. */
const ANSWER_MS: number = BASE_SETTINGS.timeouts.prepare;

/** The capability that each operation needs. Every driver can answer a ping. */
const NEEDS: Partial<Record<SessionCall["type"], keyof SessionCapabilities>> = {
  chdir: "portableWorkingDirectory",
  getCwd: "portableWorkingDirectory",
  setEnv: "portableEnvironment",
  unsetEnv: "portableEnvironment",
  getEnv: "portableEnvironment",
  checkpoint: "checkpoints",
  fork: "checkpoints",
};

/**
 * Asks the driver, and breaks the session unless the shell answers or declines.
 *
 * @param session - The session, whose lease is held.
 * @param name - The operation, for messages.
 * @param limitMs - How long the shell has.
 * @param ask - The driver's call.
 * @returns The answer.
 * @throws {ShellError} When there is none.
 */
async function perform<Value>(
  session: SessionCore,
  name: Phrase,
  limitMs: number,
  ask: (driver: Driver) => Promise<Value>,
): Promise<Value> {
  try {
    const answer = await within(session.clock, limitMs, ask(session.driver));
    if (answer !== EXPIRED) return answer;
    throw new SessionProtocolError(phrase`The shell did not answer ${name} within ${limitMs} ms`);
  } catch (thrown) {
    const cause = toError(thrown);
    if (!isRefusal(cause) && !(cause instanceof SessionStateError)) session.break(cause);
    const typed = ShellError[Symbol.hasInstance](cause);
    throw session.masked(
      typed ? cause : new SessionProtocolError(phrase`${name} failed: ${cause}`, { cause }),
    );
  }
}

/**
 * Runs a state operation in its turn, under the same concurrency policy as a command.
 *
 * @param session - The session.
 * @param call - The operation.
 * @param ask - The driver's call.
 * @returns The answer.
 * @throws {ShellError} When the session is not available, or the shell declines or fails.
 */
export function operate<Value>(
  session: SessionCore,
  call: SessionCall,
  ask: (driver: Driver) => Promise<Value>,
): Promise<Value> {
  return new Promise((resolve, reject) => {
    const needed = NEEDS[call.type];
    if (needed) requireCapability(session.backend, needed, call.type);
    const copiesState = needed === "checkpoints";
    session.checkAvailable(copiesState);
    session.runtime.record?.(call);
    // A large state takes long to list, so it gets the time that a new session has to load it.
    const limitMs = Math.max(ANSWER_MS, copiesState ? session.fixed.startupTimeout : 0);
    const claim: Claim = {
      id: null,
      copiesState,
      start: () => {
        const answering = perform(session, verbatim(call.type), limitMs, ask);
        const release = (): void => session.lease.release(claim);
        answering.then(release, release);
        answering.then(resolve, reject);
      },
      terminate: () => reject(session.whyUnusable()),
    };
    session.lease.acquire(claim);
  });
}
