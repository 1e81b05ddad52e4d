import type { Clock, Timer } from "@shell-next/core/internal";
import { afterPromises, afterRealTime, realNow } from "./event-loop.js";
import { isHostBusy, watchFileJobs } from "./host-work.js";
import { type QueuedTimer, TimerQueue } from "./timer-queue.js";

/**
 * Real milliseconds that the clock gives the app, all under the five seconds that test runners allow a test.
 * - `busy` bounds the wait for its file I/O, so that an app that polls without end still meets its deadlines.
 * - `stall` is the silence after which awaited input is given up on.
 * - `deadline` is the silence after which a stream that the session waits for counts as stuck.
 * - `pause` is the same for an `advance` step. It is short, since that stream may be waiting for the step.
 */
const REAL_WAIT_MS = { busy: 3000, stall: 1000, deadline: 3000, pause: 20 } as const;

/** Real milliseconds between two looks at a stream that holds the clock. Its progress wakes the clock sooner. */
const HOLD_POLL_MS: number = 10;

/** Time that stands still while the app can make progress, and otherwise jumps to the next timer. */
export class VirtualClock implements Clock {
  #now = 0;
  readonly #timers = new TimerQueue();
  readonly #ready = new Set<() => void>();
  readonly #stalled = new Set<() => void>();
  #ticking = false;
  #realWait: Timer | undefined;
  /** Real milliseconds for which the host has been busy without a break. */
  #busyFor = 0;
  /** How many waits for a stream are under way. */
  #holds = 0;
  /** Real milliseconds for which the clock has been held since a stream last made progress. */
  #silentFor = 0;
  /** The real time at which streams began to hold each timer back. */
  readonly #heldSince = new WeakMap<QueuedTimer, number>();

  /** Starts at 0, and from now on hears of the app's file I/O. */
  constructor() {
    watchFileJobs();
  }

  /**
   * Reads the clock.
   *
   * @returns Virtual milliseconds since it was made.
   */
  now(): number {
    return this.#now;
  }

  /**
   * Calls back at a virtual time. Timers fire one at a time, and promises settle in between.
   *
   * @param delayMs - How long from now.
   * @param callback - What to call.
   * @returns The pending timer.
   */
  schedule(delayMs: number, callback: () => void): Timer {
    this.#wake();
    return this.#timers.add(this.#now + delayMs, callback, true);
  }

  /**
   * Calls back at the end of a pause in a command.
   *
   * @param delayMs - How long from now.
   * @param callback - What to call.
   * @returns The pending timer.
   */
  delay(delayMs: number, callback: () => void): Timer {
    this.#wake();
    return this.#timers.add(this.#now + delayMs, callback, false);
  }

  /**
   * Stands still while the session waits for a real stream.
   *
   * @returns What ends the wait.
   */
  hold(): Timer {
    let held = true;
    const count = (change: number): void => {
      this.#holds += change;
      this.#silentFor = 0;
      this.#wake();
    };
    count(1);
    return {
      cancel: () => {
        if (held) count(-1);
        held = false;
      },
    };
  }

  /**
   * Calls back once promises have settled, and before any timer, as a real pipe's data would come.
   *
   * @param callback - What to call.
   * @returns The pending call.
   */
  soon(callback: () => void): Timer {
    return this.#addCallback(this.#ready, callback);
  }

  /**
   * Calls back if there is no timer left to jump to, and the app stays silent.
   *
   * @param callback - What to call.
   * @returns The pending call.
   */
  whenStalled(callback: () => void): Timer {
    return this.#addCallback(this.#stalled, callback);
  }

  /**
   * Adds a callback to a set.
   *
   * @param callbacks - The set.
   * @param callback - The callback.
   * @returns What takes it out again.
   */
  #addCallback(callbacks: Set<() => void>, callback: () => void): Timer {
    callbacks.add(callback);
    this.#wake();
    return {
      cancel: () => {
        if (callbacks.delete(callback)) this.#wake();
      },
    };
  }

  /** Notes that something happened, and arranges one tick. */
  #wake(): void {
    this.#realWait?.cancel();
    this.#realWait = undefined;
    if (this.#ticking) return;
    this.#ticking = true;
    afterPromises(() => this.#tick());
  }

  /** Does the one thing that is next, now that the app has run out of promises. */
  #tick(): void {
    this.#ticking = false;
    if (this.#ready.size > 0) {
      this.#flush(this.#ready);
    } else if (!this.#timers.isEmpty) {
      this.#advance();
    } else if (this.#stalled.size > 0) {
      const silenceMs = this.#holds > 0 ? REAL_WAIT_MS.deadline : REAL_WAIT_MS.stall;
      this.#realWait = afterRealTime(silenceMs, () => this.#flush(this.#stalled));
    }
  }

  /**
   * Decides whether the next timer waits for a stream. It does while the stream makes progress, but an
   * endless one delays it no longer than it would on a real clock, or than a stuck one would.
   *
   * @returns True to wait.
   */
  #isHeld(): boolean {
    if (this.#holds === 0) return false;
    const timer = this.#timers.peek();
    const since = this.#heldSince.get(timer) ?? realNow();
    this.#heldSince.set(timer, since);
    return (
      this.#silentFor < (timer.isDeadline ? REAL_WAIT_MS.deadline : REAL_WAIT_MS.pause) &&
      realNow() - since < Math.max(timer.dueAt - this.#now, REAL_WAIT_MS.deadline)
    );
  }

  /**
   * Empties a set of callbacks, calling those it holds now.
   *
   * @param callbacks - The set.
   */
  #flush(callbacks: Set<() => void>): void {
    this.#wake();
    for (const callback of [...callbacks]) if (callbacks.delete(callback)) callback();
  }

  /** Jumps to the next timer, unless the app is about to hear from real I/O. */
  #advance(): void {
    if (this.#isHeld()) {
      this.#realWait = afterRealTime(HOLD_POLL_MS, () => {
        this.#silentFor += HOLD_POLL_MS;
        this.#wake();
      });
      return;
    }
    this.#busyFor = isHostBusy() ? this.#busyFor + 1 : 0;
    if (this.#busyFor > 0 && this.#busyFor < REAL_WAIT_MS.busy) {
      this.#realWait = afterRealTime(1, () => this.#wake());
      return;
    }
    const { dueAt, callback } = this.#timers.take();
    this.#now = dueAt;
    this.#wake();
    callback();
  }
}
