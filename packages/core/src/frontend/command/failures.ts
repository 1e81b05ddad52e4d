import type { CommandExit } from "../../contract/command.js";
import { CommandStartupError, InputError } from "../../errors/families.js";
import { phrase } from "../../errors/phrase.js";
import { type Reason, reasonFrom, sessionLost } from "../../models/reason.js";

/** What went wrong with one command. The first reason for its end stands, and later ones are secondary. */
export class Failures {
  readonly #secondary: Error[] = [];
  #reason: Reason | undefined;

  /** Why the command did not simply exit, if it did not. */
  get reason(): Reason | undefined {
    return this.#reason;
  }

  /** The failures that did not decide the outcome. */
  get secondary(): readonly Error[] {
    return this.#secondary;
  }

  /**
   * Gives a reason for the command's end.
   *
   * @param reason - The reason.
   */
  add(reason: Reason): void {
    const { kind, detail, cause, result } = reason;
    if (this.#reason)
      this.addSecondary(new kind(phrase`The command also ${detail}`, { cause, result }));
    else this.#reason = reason;
  }

  /**
   * Notes a failure that must not decide the outcome.
   *
   * @param error - The failure.
   */
  addSecondary(error: Error): void {
    this.#secondary.push(error);
  }

  /**
   * Takes the reason that a driver's exit holds, if there is none yet. A driver that was told to stop,
   * or has lost its shell, may fail to start for that alone, so its errors are then no news.
   *
   * @param exit - The exit.
   */
  addExit(exit: CommandExit): void {
    this.#reason ??= reasonOf(exit);
  }
}

/**
 * Reads the reason in a driver's exit.
 *
 * @param exit - The exit.
 * @returns The reason, unless the command simply exited.
 */
function reasonOf(exit: CommandExit): Reason | undefined {
  if (exit.startupError)
    return reasonFrom("startup_failure", "could not start", exit.startupError, CommandStartupError);
  if (exit.inputError)
    return reasonFrom("input_failure", "refused its input", exit.inputError, InputError);
  return exit.sessionLost && sessionLost(exit.sessionLost);
}
