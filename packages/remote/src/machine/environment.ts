import { type Environment, SessionStartupError } from "@shell-next/core";
import { phrase } from "@shell-next/core/internal";

/** A name that the agent can export: one that Bash can hold, and that is not read-only there. */
const EXPORTABLE = /^(?!(?:BASHOPTS|BASH_VERSINFO|EUID|PPID|SHELLOPTS|UID)$)[A-Za-z_]\w*$/;

/** How the agent gives a program its environment, with no value in any process's arguments. */
export interface EnvironmentPlan {
  /** `NAME=value` words to export. */
  readonly exports: readonly string[];
  /** Names that the agent passes on whether it wants to or not, and that `env -u` must remove. */
  readonly removals: readonly string[];
}

/**
 * Reads the machine's variables.
 *
 * @param entries - `NAME=value` words.
 * @returns The variables.
 */
export function parseEnvironment(entries: readonly string[]): Environment {
  return Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s, 2)));
}

/**
 * Works out how to get from the machine's environment to a program's.
 *
 * @param inherited - The agent's own environment.
 * @param wanted - The whole of the program's.
 * @returns The steps.
 * @throws A `SessionStartupError` for a variable that only an argument could carry.
 */
export function planEnvironment(inherited: Environment, wanted: Environment): EnvironmentPlan {
  const exports: string[] = [];
  for (const [name, value] of Object.entries(wanted)) {
    if (EXPORTABLE.test(name)) exports.push(`${name}=${value}`);
    else if (value !== inherited[name]) {
      throw new SessionStartupError(
        phrase`the variable ${JSON.stringify(name)} cannot be set on another machine: Bash cannot export it`,
      );
    }
  }
  const removals = Object.keys(inherited).filter(
    (name) => !EXPORTABLE.test(name) && wanted[name] === undefined,
  );
  return { exports, removals };
}
