import type { Environment } from "@shell-next/core";
import {
  type Check,
  checkEnvironment,
  checkName,
  fieldsOf,
  where,
} from "@shell-next/core/internal";
import type { ShellState } from "./shell-state.js";

/** The version of the state in a mock session's checkpoint. An app may have saved one to a file. */
const VERSION: number = 1;

/** All that a mock session knows of a shell's state. It cannot write a real backend's format. */
interface MockCheckpoint {
  /** The version, under a name that tells this state from a real backend's. */
  readonly mock: number;
  readonly cwd: string;
  readonly env: Environment;
}

/** Checks the fields that are present. */
const checkFields: Check<MockCheckpoint> = fieldsOf<MockCheckpoint>({
  mock: where(`version ${VERSION}`, (value) => value === VERSION),
  cwd: checkName,
  env: checkEnvironment,
});

/**
 * Makes the state for a checkpoint.
 *
 * @param state - The session's state.
 * @returns Data for JSON.
 */
export function writeCheckpoint({ cwd, env }: ShellState): MockCheckpoint {
  return { mock: VERSION, cwd, env };
}

/**
 * Reads the state in a checkpoint.
 *
 * @param state - The state, if there is one.
 * @returns Its folder and variables, or undefined unless a mock session wrote it.
 * @throws {ConfigurationError} When a mock session wrote it, and it has been damaged since.
 */
export function readCheckpoint(state: unknown): MockCheckpoint | undefined {
  if (!("mock" in Object(state))) return undefined;
  // A missing field becomes null, which its check refuses by name.
  return checkFields({ cwd: null, env: null, ...(state as object) }, "checkpoint.state");
}
