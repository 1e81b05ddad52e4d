import { type Environment, SessionStartupError } from "@shell-next/core";
import { phrase } from "@shell-next/core/internal";

/** A name that Bash can hold as a variable. */
const IDENTIFIER = /^[A-Za-z_]\w*$/;

/** Bash's own variables that the agent cannot change. They hold no secret, so `env` may set them. */
const FIXED = /^(?:BASH_(?:ARG[CV]|LINENO|SOURCE|VERSINFO)|BASHOPTS|SHELLOPTS|E?UID|PPID)$/;

/** How the agent gives a program its environment, with no secret in any process's arguments. */
export interface EnvironmentPlan {
  /** `NAME=value` words to export. */
  readonly exports: readonly string[];
  /** The arguments with which `env` then sets or removes what the agent cannot. */
  readonly envArguments: readonly string[];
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
  const fixed: string[] = [];
  for (const [name, value] of Object.entries(wanted)) {
    if (FIXED.test(name)) fixed.push(`${name}=${value}`);
    else if (IDENTIFIER.test(name)) exports.push(`${name}=${value}`);
    else if (value !== inherited[name]) {
      throw new SessionStartupError(
        phrase`the variable ${JSON.stringify(name)} cannot be set on another machine: Bash cannot export it`,
      );
    }
  }
  const removals = Object.keys(inherited).filter(
    (name) => !IDENTIFIER.test(name) && wanted[name] === undefined,
  );
  return { exports, envArguments: [...removals.flatMap((name) => ["-u", name]), ...fixed] };
}
