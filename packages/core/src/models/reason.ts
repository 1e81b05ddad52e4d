import type { Mask } from "../diagnostics/mask.js";
import {
  CommandStoppedError,
  CommandTimeoutError,
  isRefusal,
  SessionBrokenError,
} from "../errors/families.js";
import { maskCause } from "../errors/masking.js";
import { type Phrase, phrase, verbatim } from "../errors/phrase.js";
import { ShellError } from "../errors/shell-error.js";
import { toPlainText } from "../text/plain-text.js";
import type { CommandResult } from "./command-result.js";
import { type Command, summarize } from "./commands.js";
import type { Outcome } from "./reports.js";

/** Why a command did not succeed. It becomes an error only if somebody asks for one. */
export interface Reason {
  readonly outcome: Outcome;
  readonly kind: typeof ShellError;
  /** Follows the command in the message: "timed out after 5 ms". */
  readonly detail: Phrase;
  readonly cause?: unknown;
  /** Whether the call rejects even without `check`. */
  readonly refusal?: boolean;
  /** The result of another command, when that command's error is the reason. */
  readonly result?: CommandResult;
}

/** Lines and characters of output quoted in a message: the usual size of a program's complaint. */
const QUOTED = { lines: 10, characters: 2000 } as const;

/**
 * Makes a reason from an error that a driver or a sink reported.
 *
 * @param outcome - The outcome it leads to.
 * @param verb - What happened to the command, in our own words.
 * @param error - The error. A `ShellError` keeps its class.
 * @param kind - The class for any other error.
 * @returns The reason.
 */
export function reasonFrom(
  outcome: Outcome,
  verb: string,
  error: Error,
  kind: typeof ShellError,
): Reason {
  const detail = phrase`${verbatim(verb)}: ${error}`;
  if (!(error instanceof ShellError)) return { outcome, kind, detail, cause: error };
  const { cause, result } = error;
  const own = error.constructor as typeof ShellError;
  return { outcome, kind: own, detail, cause, result, refusal: isRefusal(error) };
}

/**
 * Makes the reason for a deadline that passed.
 *
 * @param detail - Which deadline, in our own words.
 * @returns The reason.
 */
export function timedOut(detail: string): Reason {
  return { outcome: "timeout", kind: CommandTimeoutError, detail: verbatim(detail) };
}

/**
 * Makes the reason for a stop that the caller asked for.
 *
 * @param detail - How the caller asked, in our own words.
 * @returns The reason.
 */
export function stopped(detail: string): Reason {
  return { outcome: "stopped", kind: CommandStoppedError, detail: verbatim(detail) };
}

/**
 * Makes the reason for a session that can no longer be used.
 *
 * @param cause - What broke it.
 * @returns The reason.
 */
export function sessionLost(cause: Error): Reason {
  const detail = phrase`lost its session: ${cause}`;
  return { outcome: "session_lost", kind: SessionBrokenError, detail, cause };
}

/**
 * Picks the last lines of some output, for a message.
 *
 * @param text - Masked output.
 * @returns Those lines, each on a new indented line; nothing when there are none.
 */
export function quoteLastLines(text: string): string {
  const lines = text.trimEnd().slice(-QUOTED.characters).split(/\r?\n/).slice(-QUOTED.lines);
  return lines.join("") && `\n  ${lines.join("\n  ")}`;
}

/**
 * Makes a failed command's error: what ran, why it failed, and the last lines of its error output.
 *
 * @param reason - Why it failed.
 * @param result - Its result.
 * @param errorOutput - Its stderr, or the stream that took stderr's place.
 * @param mask - Hides secrets.
 * @returns The error, which carries the result.
 */
export function explain(
  reason: Reason,
  result: CommandResult,
  errorOutput: CommandResult["stderr"],
  mask: Mask,
): ShellError {
  const { tail, received } = errorOutput;
  const masked = mask(tail.toString(), tail.length < received);
  // A carriage return becomes a line break, as applying a stray one could hide the complaint.
  const lines = quoteLastLines(toPlainText(masked.replace(/\r+\n?/g, "\n")));
  const command = summarize(result.command as Command, mask);
  const message = phrase`Command \`${command}\` ${reason.detail.masked(mask)}${lines}`;
  return new reason.kind(message, { cause: maskCause(reason.cause, mask), result });
}
