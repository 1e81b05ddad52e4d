import {
  ConfigurationError,
  SessionBrokenError,
  SessionStartupError,
  SessionStateError,
} from "@shell-next/core";
import { CallPool, type RecordedPlace } from "../matching/call-pool.js";
import type { SessionProgress } from "../matching/query.js";
import type { Reply } from "./format.js";
import { bindHints, countDifferences, type Hints } from "./hints.js";

/** The errors that are replayed as themselves. Any other broke the session, and does so again. */
const ERRORS = [ConfigurationError, SessionStartupError, SessionStateError] as const;

/** The recorded replies to one operation, of one session or one pool. */
type ReplyPool = CallPool<Reply>;

/**
 * Names the replies that a session draws on for an operation.
 *
 * @param session - The session.
 * @param call - The operation.
 * @returns The key.
 */
function keyOf({ number, pool }: Pick<SessionProgress, "number" | "pool">, call: string): string {
  return pool === undefined ? `session ${number} ${call}` : `pool ${pool} ${call}`;
}

/** Recorded replies to state operations. They are answers to give, and not expectations to meet. */
export class Replies {
  readonly #pools = new Map<string, ReplyPool>();

  /**
   * Adds a reply after all others.
   *
   * @param session - The session that got it.
   * @param reply - The reply.
   */
  add(session: Pick<SessionProgress, "number" | "pool">, reply: Reply & RecordedPlace): void {
    const key = keyOf(session, reply.call);
    const replies = this.#pools.get(key) ?? new CallPool();
    replies.add(reply, reply);
    this.#pools.set(key, replies);
  }

  /**
   * Takes the next reply to an operation.
   *
   * @param session - The session.
   * @param call - The operation.
   * @param argument - Its path or name.
   * @param hints - What else the app gave.
   * @returns The reply, if one is left.
   * @throws {ShellError} When the recorded operation failed.
   */
  take(
    session: SessionProgress,
    call: Reply["call"],
    argument: string,
    hints: Hints,
  ): Reply | undefined {
    const { bindings } = session;
    const replies = this.#pools.get(keyOf(session, call));
    const reply = replies?.find(session.last, (recorded) => {
      const { differsAt, rebinds } = bindings.compare([recorded.argument ?? ""], [argument], {});
      if (differsAt >= 0) return Infinity;
      return session.pool ? Number(rebinds) + countDifferences(recorded.hints, hints, bindings) : 0;
    });
    if (!replies || !reply) return undefined;
    replies.remove(reply);
    session.last = reply.order;
    bindHints(reply.hints, hints, bindings);
    bindings.bind([reply.argument ?? ""], [argument], {});
    if (!reply.error) return reply;
    const { code, message = "the recorded operation failed" } = reply.error;
    throw new (ERRORS.find((kind) => kind.code === code) ?? SessionBrokenError)(
      bindings.fill(message),
    );
  }
}
