import type { SignalName } from "@shell-next/core";
import { Wakeup } from "./coroutine.js";

/** Something besides input that the app can do to a running command, and that a step can wait for. */
export type Control = SignalName | "detach";

/** The signals and the `detach()` that a command has had, and that no step has taken yet. */
export class ControlInbox {
  /** Wakes a reader at the next arrival. */
  readonly activity = new Wakeup();
  readonly #pending: Control[] = [];

  /**
   * Adds an arrival.
   *
   * @param control - What the app did.
   */
  add(control: Control): void {
    this.#pending.push(control);
    this.activity.notify();
  }

  /**
   * Takes one arrival out.
   *
   * @param control - The one to take.
   * @returns Whether it was there.
   */
  take(control: Control): boolean {
    const at = this.#pending.indexOf(control);
    if (at >= 0) this.#pending.splice(at, 1);
    return at >= 0;
  }
}
