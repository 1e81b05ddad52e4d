import type { StoredExpectation } from "../scenario/expectation.js";
import { accepts, exactKeyOf, keyOf } from "./match.js";
import type { CommandQuery } from "./query.js";

/** An expectation and its use so far. */
export interface Entry {
  readonly expectation: StoredExpectation;
  /** Its index in the scenario. */
  readonly index: number;
  /** How many uses it must have. */
  readonly required: number;
  used: number;
  /** False once it is used up, or the order has moved past it. */
  open: boolean;
}

/** Entries in scenario order, of which none before `head` is open. */
interface Bucket {
  readonly entries: Entry[];
  head: number;
}

/**
 * Finds the first open entry in a bucket that takes a command.
 *
 * @param bucket - The bucket.
 * @param query - The command.
 * @param limit - The highest index to consider.
 * @returns The entry, if any.
 */
function search(bucket: Bucket, query: CommandQuery, limit: number): Entry | undefined {
  while (bucket.entries[bucket.head]?.open === false) bucket.head++;
  for (let at = bucket.head; at < bucket.entries.length; at++) {
    const entry = bucket.entries[at] as Entry;
    if (entry.index > limit) break;
    if (entry.open && accepts(entry.expectation, query)) return entry;
  }
  return undefined;
}

/** Expectations, with exact commands indexed so that finding one takes constant time. */
export class ExpectationIndex {
  readonly #exact = new Map<string, Bucket>();
  readonly #patterns: Bucket = { entries: [], head: 0 };

  /**
   * Adds an entry after all others.
   *
   * @param entry - The entry.
   */
  add(entry: Entry): void {
    const key = exactKeyOf(entry.expectation);
    if (key === undefined) {
      this.#patterns.entries.push(entry);
      return;
    }
    const bucket = this.#exact.get(key) ?? { entries: [], head: 0 };
    bucket.entries.push(entry);
    this.#exact.set(key, bucket);
  }

  /**
   * Finds the first open entry that takes a command.
   *
   * @param query - The command.
   * @param limit - The highest index to consider.
   * @returns The entry, if any.
   */
  find(query: CommandQuery, limit: number = Infinity): Entry | undefined {
    const bucket = this.#exact.get(keyOf(query.context.command));
    const exact = bucket && search(bucket, query, limit);
    return search(this.#patterns, query, exact?.index ?? limit) ?? exact;
  }
}
