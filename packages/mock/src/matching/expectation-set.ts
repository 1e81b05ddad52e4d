import type { MockContext, StoredExpectation } from "../scenario/expectation.js";
import type { Entry } from "./expectation-index.js";
import { ExpectationOrder } from "./expectation-order.js";

/** All of a scenario's expectations, and how often each was used. */
export class ExpectationSet {
  readonly entries: Entry[] = [];
  /** The highest session that an expectation names. */
  lastSession = 1;
  readonly #shared = new ExpectationOrder();
  readonly #bySession = new Map<number, ExpectationOrder>();

  /** The entries that still need a use. */
  get unmet(): Entry[] {
    return this.entries.filter((entry) => entry.used < entry.required);
  }

  /**
   * Adds an expectation after all others.
   *
   * @param expectation - A validated expectation.
   */
  add(expectation: StoredExpectation): void {
    const { times = 1, optional, session } = expectation;
    const required = times === Infinity ? 1 : times;
    const entry = {
      expectation,
      index: this.entries.length,
      required: optional ? 0 : required,
      used: 0,
      open: true,
    };
    this.entries.push(entry);
    if (session === undefined) {
      this.#shared.add(entry);
      return;
    }
    const order = this.#bySession.get(session) ?? new ExpectationOrder();
    order.add(entry);
    this.#bySession.set(session, order);
    this.lastSession = Math.max(this.lastSession, session);
  }

  /**
   * Uses up the expectation for a command. The session's own come before the shared ones.
   *
   * @param context - The command.
   * @returns The entry, if any.
   */
  use(context: MockContext): Entry | undefined {
    const entry = this.#bySession.get(context.session)?.find(context) ?? this.#shared.find(context);
    if (entry) entry.open = ++entry.used < (entry.expectation.times ?? 1);
    return entry;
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
