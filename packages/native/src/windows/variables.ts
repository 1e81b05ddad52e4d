import type { Environment } from "@shell-next/core";

/**
 * Finds a variable as Windows does, whatever the case of its name.
 *
 * @param variables - Names and values.
 * @param name - The variable's name.
 * @returns Its own spelling and its value, if it is there.
 */
export function findVariable<Entry extends readonly [string, unknown]>(
  variables: readonly Entry[],
  name: string,
): Entry | undefined {
  const wanted = name.toUpperCase();
  return variables.findLast(([key]) => key.toUpperCase() === wanted);
}

/**
 * Reads a variable as Windows does.
 *
 * @param env - An environment.
 * @param name - The variable's name, in any case.
 * @returns Its value, if it has one.
 */
export function readVariable(env: Environment, name: string): string | undefined {
  return findVariable(Object.entries(env), name)?.[1];
}

/**
 * Names one of Windows' own programs, without trusting `PATH` or `ComSpec`.
 *
 * @param name - Its file name.
 * @returns Its path.
 */
export function systemProgram(name: string): string {
  return `${process.env.SystemRoot}\\System32\\${name}`;
}
