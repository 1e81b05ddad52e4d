import { ConfigurationError } from "../errors/families.js";
import { verbatim } from "../errors/phrase.js";
import { checkName, checkText, entriesOf } from "./validation.js";

/** Environment variables. An `undefined` value removes the variable. */
export type Environment = Readonly<Record<string, string | undefined>>;

/**
 * Checks the name of an environment variable.
 *
 * @param value - The name.
 * @param name - Where it stood, for the message.
 * @returns The name.
 * @throws {ConfigurationError} When no environment can hold it.
 */
export function checkVariableName(value: unknown, name: string): string {
  const variable = checkName(value, name);
  if (variable.includes("="))
    throw new ConfigurationError(verbatim(`${name} must not contain "="`));
  return variable;
}

/**
 * Recognizes an entry that came with `...process.env`. The host may hold names that no shell can set,
 * and the caller who copied them along did not ask for them.
 *
 * @param variable - Its name.
 * @param value - Its value.
 * @returns Whether the host has the same.
 */
export function isHostVariable(variable: string, value: unknown): boolean {
  return value !== undefined && process.env[variable] === value;
}

/**
 * Checks a set of variables.
 *
 * @param value - An object, or `process.env`.
 * @param name - Where it stood, for the message.
 * @returns A frozen copy.
 * @throws {ConfigurationError} When a name or value is not valid.
 */
export function checkEnvironment(value: unknown, name: string): Environment {
  // Windows keeps each drive's folder in a variable such as `=C:`.
  const wanted = entriesOf(value, name).filter(
    ([variable, text]) => !(variable.includes("=") && isHostVariable(variable, text)),
  );
  const entries = wanted.map(([variable, text]) => [
    checkVariableName(variable, `A variable name in ${name}`),
    text === undefined ? undefined : checkText(text, `${name}.${variable}`),
  ]);
  return Object.freeze(Object.fromEntries(entries));
}
