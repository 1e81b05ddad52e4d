import type { Mask } from "../diagnostics/mask.js";
import { phrase, plainError } from "./phrase.js";
import { ShellError } from "./shell-error.js";

/**
 * Hides secrets in an error that was made without knowing them.
 *
 * @param error - Any error.
 * @param mask - Hides secrets.
 * @returns The same error if it shows none; otherwise one of its class without them.
 */
export function maskError(error: Error, mask: Mask): Error {
  const cause = maskCause(error.cause, mask);
  const message = phrase`${error}`.masked(mask);
  if (String(message) === error.message && cause === error.cause) return error;
  if (!(error instanceof ShellError)) return plainError(message, { cause });
  return new (error.constructor as typeof ShellError)(message, { cause, result: error.result });
}

/**
 * Hides secrets in a cause, whose other fields, such as a path, may hold them too.
 *
 * @param cause - The cause, if any.
 * @param mask - Hides secrets.
 * @returns The same value, or a bare error with its message masked.
 */
export function maskCause(cause: unknown, mask: Mask): unknown {
  if (!(cause instanceof Error)) return cause;
  const message = phrase`${cause}`.masked(mask);
  return String(message) === cause.message ? cause : plainError(message);
}
