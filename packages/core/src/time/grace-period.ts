import type { Clock, Timer } from "../contract/runtime.js";
import { after } from "./deadline.js";

/** Steps in a grace period. A blocked event loop uses up one of them, however long it lasts. */
const STEPS: number = 10;

/** Milliseconds by which a timer must be late to show a blocked event loop, and not the usual jitter. */
const BLOCKED_MS: number = 100;

/**
 * A deadline that does not run while the host's event loop is blocked. A driver needs several turns
 * of the loop to see that a command has ended, so one plain timer would force a command that ended in time.
 */
export class GracePeriod implements Timer {
  readonly #clock: Clock;
  readonly #lengthMs: number;
  readonly #expired: () => void;
  #timer: Timer | undefined;

  /**
   * Starts the period.
   *
   * @param clock - The session's clock.
   * @param lengthMs - Its length. An infinite one never expires.
   * @param expired - What to call at its end.
   */
  constructor(clock: Clock, lengthMs: number, expired: () => void) {
    this.#clock = clock;
    this.#lengthMs = lengthMs;
    this.#expired = expired;
    this.#step(lengthMs);
  }

  /** Keeps the period from expiring. */
  cancel(): void {
    this.#timer?.cancel();
  }

  /**
   * Waits out one step. If the last one was blocked, the driver gets one more.
   *
   * @param leftMs - What remains of the period.
   */
  #step(leftMs: number): void {
    const stepMs = Math.min(leftMs, Math.ceil(this.#lengthMs / STEPS));
    const dueAt = this.#clock.now() + stepMs;
    this.#timer = after(this.#clock, stepMs, () => {
      if (leftMs > stepMs) this.#step(leftMs - stepMs);
      else if (this.#clock.now() - dueAt < BLOCKED_MS) this.#expired();
      else this.#timer = after(this.#clock, Math.max(stepMs, BLOCKED_MS), this.#expired);
    });
  }
}
