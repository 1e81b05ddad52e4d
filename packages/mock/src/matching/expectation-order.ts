import { type Entry, ExpectationIndex } from "./expectation-index.js";
import type { CommandQuery } from "./query.js";

/** The expectations of one session, or those that any session may use, and the order among them. */
export class ExpectationOrder {
  readonly #ordered = new ExpectationIndex();
  readonly #unordered = new ExpectationIndex();
  readonly #sequence: Entry[] = [];
  /** The first ordered entry that has not been passed. */
  #cursor = 0;
  /** The first ordered entry that still needs a use, as far as it has been looked for. */
  #nextRequired = 0;

  /** The ordered entry that must be used before any later one. */
  get due(): Entry | undefined {
    let entry = this.#sequence[this.#nextRequired];
    while (entry && entry.used >= entry.required) entry = this.#sequence[++this.#nextRequired];
    return entry;
  }

  /**
   * Adds an entry after all others.
   *
   * @param entry - The entry.
   */
  add(entry: Entry): void {
    if (entry.expectation.unordered) {
      this.#unordered.add(entry);
    } else {
      this.#ordered.add(entry);
      this.#sequence.push(entry);
    }
  }

  /**
   * Finds the entry for a command, without counting a use. An ordered one comes first, and the
   * optional ones before it are then passed for good.
   *
   * @param query - The command.
   * @returns The entry, if any.
   */
  find(query: CommandQuery): Entry | undefined {
    const entry = this.#ordered.find(query, this.due?.index);
    if (!entry) return this.#unordered.find(query);
    while (this.#sequence[this.#cursor] !== entry)
      (this.#sequence[this.#cursor++] as Entry).open = false;
    return entry;
  }
}
