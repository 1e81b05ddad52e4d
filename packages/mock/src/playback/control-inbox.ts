import type { SignalName } from "@shell-next/core";
import type { Timer } from "@shell-next/core/internal";

/** Something besides input that the app can do to a running command, and that a step can wait for. */
export type Control = SignalName | "detach";

/** The signals and the `detach()` that a command has had, and that no step has taken yet. */
export class ControlInbox {
  readonly #pending: Control[] = [];
  #notify: (() => void) | undefined;

  /**
   * Waits for the next arrival.
   *
   * @param resume - What to call then.
   * @returns The pending call.
   */
  readonly activity = (resume: () => void): Timer => {
    this.#notify = resume;
    return {
      cancel: () => {
        this.#notify = undefined;
      },
    };
  };

  /**
   * Adds an arrival.
   *
   * @param control - What the app did.
   */
  add(control: Control): void {
    this.#pending.push(control);
    this.#notify?.();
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
