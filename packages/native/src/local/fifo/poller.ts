import { clearTimeout, setImmediate, setTimeout } from "node:timers";

/** Milliseconds after a sign of life for which every turn of the event loop polls: a quick command. */
const BUSY_MS = 2;

/** The longest pause between polls, in milliseconds, and so the most that they delay a result. */
const MAX_PAUSE_MS = 20;

/** A pause is this share of the time since the last sign of life, so the delay stays in proportion. */
const PAUSE_SHARE = 0.1;

/** An idle pause is at least this many times a round's own length, however many FIFOs there are. */
const REST_RATIO = 20;

/** Tries FIFOs again and again, where the system does not say when they are ready. */
export class Poller {
  /** Each tries one FIFO, and calls `wake` if that moved any bytes. */
  readonly #attempts = new Set<() => void>();
  #activeAt = 0;
  #timer: NodeJS.Timeout | undefined;
  #isDue = false;

  /**
   * Starts trying.
   *
   * @param attempt - Tries one FIFO.
   */
  add(attempt: () => void): void {
    this.#attempts.add(attempt);
    this.wake();
  }

  /**
   * Stops trying.
   *
   * @param attempt - What was added.
   */
  delete(attempt: () => void): void {
    this.#attempts.delete(attempt);
  }

  /** Polls often for a moment, because bytes are expected. */
  wake(): void {
    this.#activeAt = performance.now();
    if (this.#isDue) return;
    this.#isDue = true;
    clearTimeout(this.#timer);
    setImmediate(() => this.#poll());
  }

  /** Tries each FIFO once, and plans the next round. Pauses do not keep the host alive. */
  #poll(): void {
    const start = performance.now();
    this.#isDue = true;
    for (const attempt of [...this.#attempts]) attempt();
    const now = performance.now();
    const quiet = now - this.#activeAt;
    this.#isDue = quiet < BUSY_MS;
    if (this.#isDue) setImmediate(() => this.#poll());
    else if (this.#attempts.size > 0) {
      const delay = Math.max(
        Math.min(quiet * PAUSE_SHARE, MAX_PAUSE_MS),
        (now - start) * REST_RATIO,
      );
      this.#timer = setTimeout(() => this.#poll(), Math.min(delay, quiet)).unref();
    }
  }
}
