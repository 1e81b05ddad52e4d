import { constants } from "node:os";
import type { ProcessRow } from "../../machine/processes.js";

/** Signal numbers in a process's masks. Only Linux tells masks, whatever system the host runs. */
const NUMBERS: Readonly<Record<string, number>> = {
  ...constants.signals,
  SIGVTALRM: 26,
  SIGPROF: 27,
  SIGSYS: 31,
};

/**
 * Reads one bit of a process's signal mask.
 *
 * @param mask - The mask, if the system tells it.
 * @param signal - The signal.
 * @returns Whether it is set.
 */
export function hasSignal(mask: number | undefined, signal: NodeJS.Signals): boolean {
  return (((mask ?? 0) >>> ((NUMBERS[signal] as number) - 1)) & 1) === 1;
}

/**
 * Picks what ends a subshell before its next command. After a signal that it traps or ignores, it
 * would go on with its script. PIPE is the first choice, because its parent reports no such death.
 *
 * To run an EXIT trap, Bash catches nearly every fatal signal, and the masks then no longer show
 * which the script traps too. Such a subshell gets two that scripts leave alone. Bash dies of the
 * later, USR2, unless that is trapped after all. SYS is among those that Bash catches for this, and
 * PROF is not, so a subshell that catches PROF has trapped everything.
 *
 * @param subshell - A fork of Bash.
 * @returns The signals to send together.
 */
export function signalsForSubshell(subshell: ProcessRow): NodeJS.Signals[] {
  const { caught, ignored } = subshell;
  if (caught === undefined) return ["SIGPIPE", "SIGVTALRM"];
  if (!hasSignal(caught, "SIGPIPE") && !hasSignal(ignored, "SIGPIPE")) return ["SIGPIPE"];
  const mayHaveExitTrap = hasSignal(caught, "SIGSYS") && hasSignal(caught, "SIGFPE");
  return mayHaveExitTrap && !hasSignal(caught, "SIGPROF") ? ["SIGFPE", "SIGUSR2"] : ["SIGKILL"];
}
