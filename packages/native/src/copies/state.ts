import { ConfigurationError } from "@shell-next/core";
import { phrase } from "@shell-next/core/internal";
import type { ShellState } from "./dialect.js";

/**
 * Recognizes text that an operating system can take.
 *
 * @param value - Anything.
 * @returns Whether it is a string without NUL.
 */
function isText(value: unknown): value is string {
  return typeof value === "string" && !value.includes("\0");
}

/**
 * Checks the part of a checkpoint's state that every shell has. No message quotes a value.
 *
 * @param state - What a checkpoint holds, perhaps read from a file.
 * @throws {ConfigurationError} Naming the field that is malformed.
 */
export function checkShellState(state: unknown): asserts state is ShellState {
  const { cwd, env } = Object(state) as Record<string, unknown>;
  if (!isText(cwd) || cwd === "") {
    throw new ConfigurationError(phrase`The checkpoint is malformed: its cwd must be a path`);
  }
  const isVariable = ([name, value]: [string, unknown]): boolean =>
    isText(name) && /^[^=]+$/.test(name) && isText(value);
  if (
    !env ||
    typeof env !== "object" ||
    Array.isArray(env) ||
    !Object.entries(env).every(isVariable)
  ) {
    throw new ConfigurationError(
      phrase`The checkpoint is malformed: its env must map the names of variables to text`,
    );
  }
}
