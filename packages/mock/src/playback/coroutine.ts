import type { Timer } from "@shell-next/core/internal";

/** Something to wait for. It calls `resume` later, never at once, unless it is cancelled. */
export type Wait = (resume: () => void) => Timer;

/** Work that pauses at each wait. Unlike an async function, it can be dropped at any of them. */
export type Coroutine<Result = void> = Generator<Wait, Result, void>;

/**
 * Waits without end.
 *
 * @returns A wait with nothing to cancel.
 */
export function forever(): Timer {
  return { cancel: () => {} };
}

/** Lets one coroutine sleep until something changes. */
export class Wakeup {
  #resume: (() => void) | undefined;

  /**
   * Waits for the next `notify`.
   *
   * @param resume - What to call then.
   * @returns The pending call.
   */
  readonly wait: Wait = (resume: () => void): Timer => {
    this.#resume = resume;
    return {
      cancel: () => {
        this.#resume = undefined;
      },
    };
  };

  /** Resumes the coroutine, if one is waiting. */
  notify(): void {
    const resume = this.#resume;
    this.#resume = undefined;
    resume?.();
  }
}

/**
 * Combines waits.
 *
 * @param waits - The waits.
 * @returns A wait for the first of them, which cancels the others.
 */
export function firstOf(...waits: Wait[]): Wait {
  return (resume) => {
    const cancel = (): void => {
      for (const timer of timers) timer.cancel();
    };
    const timers = waits.map((wait) =>
      wait(() => {
        cancel();
        resume();
      }),
    );
    return { cancel };
  };
}

/**
 * Runs a coroutine, starting at its first wait's end.
 *
 * @param first - What to wait for before it starts.
 * @param coroutine - The coroutine.
 * @param fail - Gets what it throws.
 * @returns What drops it, even from within one of its own steps.
 */
export function startCoroutine(
  first: Wait,
  coroutine: Coroutine<unknown>,
  fail: (thrown: unknown) => void,
): Timer {
  let cancelled = false;
  const resume = (): void => {
    try {
      const next = coroutine.next();
      if (!cancelled && !next.done) pending = next.value(resume);
    } catch (thrown) {
      fail(thrown);
    }
  };
  let pending = first(resume);
  return {
    cancel: () => {
      cancelled = true;
      pending.cancel();
    },
  };
}
