import { DESCRIBE, Described, type Description } from "../diagnostics/inspect.js";
import { ConfigurationError } from "../errors/families.js";
import { phrase, verbatim } from "../errors/phrase.js";
import { checkName, entriesOf, integer, refuse } from "./validation.js";

/** Tells a checkpoint from other JSON, and counts changes to it that an earlier release could not read. */
const FORMAT = { name: "shell-next-checkpoint", version: 1 } as const;

/** A session's state, as data that survives `JSON.stringify`. It may hold secrets. */
export interface Checkpoint {
  readonly format: "shell-next-checkpoint";
  readonly version: number;
  /** The name of the backend that made it, which alone can restore it. */
  readonly backend: string;
  /** The backend's own description of the state. */
  readonly state: unknown;
}

/** A checkpoint that is deeply frozen, and whose inspect output leaves the state out. */
export class SealedCheckpoint extends Described implements Checkpoint {
  readonly format: Checkpoint["format"] = FORMAT.name;
  readonly version: number = FORMAT.version;
  readonly backend: string;
  readonly state: unknown;

  /**
   * Copies the state through JSON, so that it is the same before and after it is stored.
   *
   * @param backend - The backend's name.
   * @param state - What its driver gave.
   */
  constructor(backend: string, state: unknown) {
    super();
    this.backend = backend;
    this.state = JSON.parse(JSON.stringify(state), (_, value) => Object.freeze(value));
    Object.freeze(this);
  }

  /**
   * Shows where it came from.
   *
   * @returns The description.
   */
  [DESCRIBE](): Description {
    return { label: "Checkpoint", fields: { version: this.version, backend: this.backend } };
  }
}

/**
 * Checks all of a checkpoint but its state, which only its backend can read.
 *
 * @param value - A checkpoint, or its parsed JSON.
 * @param name - Where it stood, for the message.
 * @returns A sealed copy.
 * @throws {ConfigurationError} When it is malformed, or from a later release.
 */
export function checkCheckpoint(value: unknown, name: string): Checkpoint {
  if (value instanceof SealedCheckpoint) return value;
  if (typeof value === "string" || value instanceof Uint8Array)
    refuse(name, "a checkpoint (pass stored text through JSON.parse first)", value);
  const { format, version, backend, state } = Object.fromEntries(entriesOf(value, name));
  if (format !== FORMAT.name)
    throw new ConfigurationError(
      verbatim(`${name} is not a checkpoint: its format must be "${FORMAT.name}"`),
    );
  if (integer(1, Number.MAX_SAFE_INTEGER)(version, `${name}.version`) > FORMAT.version)
    throw new ConfigurationError(
      phrase`${verbatim(name)} is a checkpoint of version ${version}, and this release reads up to version ${FORMAT.version}: upgrade shell-next`,
    );
  const maker = checkName(backend, `${name}.backend`);
  try {
    return new SealedCheckpoint(maker, state);
  } catch {
    return refuse(`${name}.state`, "JSON data", state);
  }
}
