import { bindHints } from "../recording/hints.js";
import type { StoredExpectation } from "../scenario/expectation.js";
import { CallPool, type RecordedPlace } from "./call-pool.js";
import type { Entry } from "./expectation-index.js";
import { ExpectationOrder } from "./expectation-order.js";
import { distanceBetween, isCommand, wordsOf } from "./match.js";
import type { CommandQuery } from "./query.js";

/** All of a scenario's expectations, and how often each was used. */
export class ExpectationSet {
  readonly entries: Entry[] = [];
  /** The highest session that an expectation names. */
  lastSession = 1;
  readonly #shared = new ExpectationOrder();
  readonly #bySession = new Map<number, ExpectationOrder>();
  readonly #byPool = new Map<number | undefined, CallPool<Entry>>();

  /** The entries that still need a use. */
  get unmet(): Entry[] {
    return this.entries.filter((entry) => entry.used < entry.required);
  }

  /**
   * Adds an expectation after all others.
   *
   * @param expectation - A validated expectation.
   */
  add(expectation: StoredExpectation & RecordedPlace): void {
    const { times = 1, optional, session, pool } = expectation;
    const required = times === Infinity ? 1 : times;
    const entry = {
      expectation,
      index: this.entries.length,
      required: optional ? 0 : required,
      used: 0,
      open: true,
    };
    this.entries.push(entry);
    this.lastSession = Math.max(this.lastSession, session ?? 1);
    if (pool !== undefined) {
      const calls = this.#byPool.get(pool) ?? new CallPool();
      calls.add(entry, expectation);
      this.#byPool.set(pool, calls);
    } else if (session !== undefined) {
      const order = this.#bySession.get(session) ?? new ExpectationOrder();
      order.add(entry);
      this.#bySession.set(session, order);
    } else this.#shared.add(entry);
  }

  /**
   * Finds the expectation for a command. The session's own, and its pool's, come before the shared ones.
   *
   * @param query - The command.
   * @returns The entry, if any.
   */
  find(query: CommandQuery): Entry | undefined {
    const { number, pool, last } = query.session;
    return (
      this.#bySession.get(number)?.find(query) ??
      this.#byPool
        .get(pool)
        ?.find(last, ({ expectation }) => distanceBetween(expectation, query)) ??
      this.#shared.find(query)
    );
  }

  /**
   * Counts a use of an expectation, and binds its placeholders.
   *
   * @param entry - What `find` gave.
   * @param query - The command.
   */
  use(entry: Entry, { session, context, hints, bindings }: CommandQuery): void {
    const { expectation } = entry;
    entry.open = ++entry.used < (expectation.times ?? 1);
    this.#byPool.get(expectation.pool)?.remove(entry);
    session.last = expectation.order;
    if (isCommand(expectation.command))
      bindings.bind(wordsOf(expectation.command), wordsOf(context.command), expectation);
    bindHints(expectation.hints, hints, bindings);
  }

  /**
   * Says what a session should have run.
   *
   * @param session - The session's number.
   * @returns The next entry in its order, if there is one.
   */
  due(session: number): Entry | undefined {
    return this.#bySession.get(session)?.due ?? this.#shared.due;
  }
}
