/**
 * The few things that are under way, each of which comes and goes with a command. A `Set` that keeps
 * emptying links each table that it discards to the next, so they all outlive a minor collection.
 */
export class Roster<Item> {
  readonly #items: Item[] = [];

  /** How many there are. */
  get size(): number {
    return this.#items.length;
  }

  /** A copy, oldest first, so it is safe to go through while items leave. */
  get items(): Item[] {
    return this.#items.slice();
  }

  /**
   * Adds an item.
   *
   * @param item - The item.
   */
  add(item: Item): void {
    this.#items.push(item);
  }

  /**
   * Finds an item.
   *
   * @param isWanted - Recognizes it.
   * @returns The newest that matches.
   */
  find(isWanted: (item: Item) => boolean): Item | undefined {
    return this.#items.findLast(isWanted);
  }

  /**
   * Removes an item. That takes no longer for all the older ones that stay, such as background jobs.
   *
   * @param item - The item.
   * @returns Whether it was there.
   */
  delete(item: Item): boolean {
    const at = this.#items.lastIndexOf(item);
    if (at < 0) return false;
    if (at < this.size - 1) this.#items.copyWithin(at, at + 1);
    this.#items.pop();
    return true;
  }

  /**
   * Removes every item.
   *
   * @returns Those that were there.
   */
  takeAll(): Item[] {
    return this.#items.splice(0);
  }
}
