/** Where a call came in the recording of a pool, counting the calls of all sessions. */
export interface RecordedPlace {
  readonly order?: number | undefined;
  /** The `order` of the call before it in the same session. */
  readonly previous?: number | undefined;
}

/** How many more calls are compared once one fits, so that a long replay stays linear. */
const MAX_COMPARED: number = 256;

/** Recorded calls that any of several sessions may replay, each once. */
export class CallPool<Call> {
  /** In recorded order. */
  readonly #unused = new Set<Call>();
  readonly #successors = new Map<number | undefined, Call>();

  /**
   * Adds a call after all others.
   *
   * @param call - The call.
   * @param place - Its place in the recording.
   */
  add(call: Call, { previous }: RecordedPlace): void {
    this.#unused.add(call);
    if (previous !== undefined) this.#successors.set(previous, call);
  }

  /**
   * Finds the nearest unused call. Among equals it prefers the one that followed the session's last
   * call, since that belongs to the same job, and then the earliest, since pools start jobs in order.
   *
   * @param last - The `order` of the call that the session replayed last.
   * @param distance - Says how far a call is from the one being made, or `Infinity` if it does not fit.
   * @returns The call, if any fits.
   */
  find(last: number | undefined, distance: (call: Call) => number): Call | undefined {
    const successor = this.#successors.get(last);
    let nearest = successor && this.#unused.has(successor) ? distance(successor) : Infinity;
    let best = nearest < Infinity ? successor : undefined;
    let compared = 0;
    for (const call of this.#unused) {
      if (nearest === 0 || compared === MAX_COMPARED) break;
      const found = distance(call);
      if (best) compared++;
      if (found < nearest) [best, nearest] = [call, found];
    }
    return best;
  }

  /**
   * Marks a call as used.
   *
   * @param call - The call.
   */
  remove(call: Call): void {
    this.#unused.delete(call);
  }
}
