import type { Timer } from "@shell-next/core/internal";

/** A callback and its place in virtual time. */
export interface QueuedTimer {
  readonly dueAt: number;
  /** Breaks ties in the order of scheduling. */
  readonly sequence: number;
  readonly callback: () => void;
  /** Whether it is a deadline, and not a pause in a command. */
  readonly isDeadline: boolean;
}

/**
 * Orders two timers.
 *
 * @param left - One timer.
 * @param right - Another, or nothing, which comes last.
 * @returns Whether `left` fires first.
 */
function precedes(left: QueuedTimer, right: QueuedTimer | undefined): boolean {
  return !right || (left.dueAt - right.dueAt || left.sequence - right.sequence) < 0;
}

/** Pending timers, as a binary heap from which cancelled ones drop when they surface. */
export class TimerQueue {
  readonly #heap: QueuedTimer[] = [];
  readonly #live = new Set<QueuedTimer>();
  #sequence = 0;

  /** Whether no timer is pending. */
  get isEmpty(): boolean {
    return this.#live.size === 0;
  }

  /**
   * Adds a timer.
   *
   * @param dueAt - When it fires.
   * @param callback - What it calls.
   * @param isDeadline - Whether it is a deadline.
   * @returns The pending timer.
   */
  add(dueAt: number, callback: () => void, isDeadline: boolean): Timer {
    if (this.isEmpty) this.#heap.length = 0;
    const timer = { dueAt, sequence: this.#sequence++, callback, isDeadline };
    let at = this.#heap.length;
    for (; at > 0 && precedes(timer, this.#heap[(at - 1) >> 1]); at = (at - 1) >> 1) {
      this.#heap[at] = this.#heap[(at - 1) >> 1] as QueuedTimer;
    }
    this.#heap[at] = timer;
    this.#live.add(timer);
    return { cancel: () => void this.#live.delete(timer) };
  }

  /**
   * Finds the earliest timer in a queue that is not empty.
   *
   * @returns That timer.
   */
  peek(): QueuedTimer {
    while (!this.#live.has(this.#heap[0] as QueuedTimer)) this.#dropRoot();
    return this.#heap[0] as QueuedTimer;
  }

  /**
   * Removes the earliest timer from a queue that is not empty.
   *
   * @returns That timer.
   */
  take(): QueuedTimer {
    const first = this.peek();
    this.#live.delete(first);
    return first;
  }

  /** Removes the heap's root, and sinks its last timer from there. */
  #dropRoot(): void {
    const heap = this.#heap;
    const last = heap.at(-1) as QueuedTimer;
    let at = 0;
    for (let child = 1; child < heap.length; child = at * 2 + 1) {
      if (!precedes(heap[child] as QueuedTimer, heap[child + 1])) child++;
      if (precedes(last, heap[child])) break;
      heap[at] = heap[child] as QueuedTimer;
      at = child;
    }
    heap[at] = last;
    heap.pop();
  }
}
