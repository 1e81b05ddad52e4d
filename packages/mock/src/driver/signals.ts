import { constants } from "node:os";
import type { SignalName } from "@shell-next/core";
import type { MockBehavior } from "../scenario/expectation.js";

/** Shells report a program that a signal ended with this code plus the signal's number. */
const SIGNALLED: number = 128;

/** The exit code of a command that Ctrl-C ended. */
export const INTERRUPTED: number = SIGNALLED + constants.signals.SIGINT;

/** The signals that, by default, do not end a program. The mock does not model a paused one. */
const HARMLESS: RegExp = /^SIG(CHLD|CONT|INFO|STOP|TSTP|TTIN|TTOU|URG|WINCH)$/;

/**
 * Decides whether a signal ends a command, as it would a program that has no handler for it.
 *
 * @param behavior - The command. It handles the signals that its steps wait for.
 * @param name - The signal.
 * @returns The exit code, or undefined when the command carries on.
 */
export function exitCodeOnSignal(behavior: MockBehavior, name: SignalName): number | undefined {
  const { steps = [], onStop } = behavior;
  const handled = [...steps, ...(onStop?.steps ?? [])].some(
    (step) => "receiveSignal" in step && step.receiveSignal === name,
  );
  const ignored = HARMLESS.test(name) || (onStop?.ignore && /^SIG(INT|TERM)$/.test(name));
  return handled || ignored ? undefined : SIGNALLED + constants.signals[name];
}
