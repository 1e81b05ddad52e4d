import { ConfigurationError } from "../errors/families.js";
import { phrase, verbatim } from "../errors/phrase.js";
import {
  type Check,
  checkBoolean,
  checkName,
  fieldsOf,
  integer,
  oneOf,
  where,
} from "./validation.js";

/** What a password provider is told. */
export interface PasswordRequest {
  /** Counts from 1 within the command. */
  readonly attempt: number;
  readonly targetIdentity: string | undefined;
  /** Aborts when the command is stopped or times out. */
  readonly signal: AbortSignal;
}

/** Supplies a password. It is called only when one is needed. */
export type PasswordProvider = (
  request: PasswordRequest,
) => string | Uint8Array | Promise<string | Uint8Array>;

/** Who a command runs as. */
export interface PrivilegeRequest {
  /** Required, unless the session's `defaults` give it. */
  readonly requirement?: "inherited" | "elevated" | undefined;
  /** A user name. Defaults to the administrator. */
  readonly targetIdentity?: string | undefined;
  /** Whether `passwordProvider` may be asked. Defaults to whether there is one. */
  readonly interactive?: boolean | undefined;
  /** Refuse to start unless every elevated process can be ended. */
  readonly strictCleanup?: boolean | undefined;
  /** How many passwords may be tried. Defaults to 1, as repeated failures can lock an account. */
  readonly attempts?: number | undefined;
  readonly passwordProvider?: PasswordProvider | undefined;
}

/** The most attempts a request may allow: more than any person would type. */
const MAX_ATTEMPTS: number = 100;

/** Checks the fields of a request, each on its own. */
const checkFields: Check<PrivilegeRequest> = fieldsOf<PrivilegeRequest>({
  requirement: oneOf("inherited", "elevated"),
  targetIdentity: checkName,
  interactive: checkBoolean,
  strictCleanup: checkBoolean,
  attempts: integer(1, MAX_ATTEMPTS),
  passwordProvider: where("a function", (value) => typeof value === "function"),
});

/**
 * Checks a privilege request.
 *
 * @param value - The request.
 * @param name - Its name, for the message.
 * @returns A frozen copy.
 * @throws {ConfigurationError} When it is not valid, or names a user that would be ignored.
 */
export function checkPrivilege(value: unknown, name: string): PrivilegeRequest {
  const request = checkFields(value, name);
  if (request.requirement === "inherited" && (request.targetIdentity || request.strictCleanup)) {
    throw new ConfigurationError(
      phrase`${verbatim(name)}: targetIdentity and strictCleanup need requirement "elevated"`,
    );
  }
  return request;
}

/**
 * Checks a password, without ever putting it in a message.
 *
 * @param value - Text or bytes.
 * @param name - Where it came from.
 * @returns A copy, as UTF-8 bytes.
 * @throws {ConfigurationError} When it is of another type, or could not be sent as one line.
 */
export function checkPassword(value: unknown, name: string): Uint8Array {
  const encodable = typeof value === "string" && value.isWellFormed();
  if (!encodable && !(value instanceof Uint8Array)) {
    throw new ConfigurationError(
      phrase`${verbatim(name)} must be bytes, or a string that UTF-8 can encode`,
    );
  }
  const bytes =
    typeof value === "string"
      ? new TextEncoder().encode(value)
      : new Uint8Array(value as Uint8Array);
  if (/[\r\n\0]/.test(new TextDecoder().decode(bytes))) {
    throw new ConfigurationError(phrase`${verbatim(name)} must not contain CR, LF or NUL`);
  }
  return bytes;
}
