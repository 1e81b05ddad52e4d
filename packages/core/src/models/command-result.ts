import { DESCRIBE, Described, type Description } from "../diagnostics/inspect.js";
import { type Mask, NO_MASK } from "../diagnostics/mask.js";
import {
  CaptureError,
  CommandError,
  CommandFailedError,
  ConfigurationError,
} from "../errors/families.js";
import { phrase, verbatim } from "../errors/phrase.js";
import type { ShellError } from "../errors/shell-error.js";
import type { Command } from "./commands.js";
import type { Tags, TextOptions } from "./options.js";
import type {
  CleanupReport,
  CommandStatus,
  CommandTiming,
  InputSummary,
  Outcome,
  PrivilegeReport,
} from "./reports.js";
import type { StreamResult } from "./stream-result.js";
import { type Check, oneOf } from "./validation.js";

/** What to do with bytes that are not valid in an encoding: write U+FFFD, or throw. */
export type DecodeErrors = "replace" | "strict";

// An error holds a result and a result holds its error. Declaring the errors' half here keeps the
// imports one-way: `models` builds on `errors`.
declare module "../errors/shell-error.js" {
  interface ShellError {
    /** The command's final result, whenever it got far enough to have one. */
    readonly result: CommandResult | undefined;
  }
  interface ShellErrorOptions {
    readonly result?: CommandResult;
  }
}
declare module "../errors/families.js" {
  interface CommandFailedError {
    /** The result of the command that failed. */
    readonly result: CommandResult;
  }
}

/** How one command ended. It is deeply frozen. Testing `success` or `outcome` narrows `error`. */
export type CommandResult = BaseCommandResult &
  (
    | { readonly success: true; readonly outcome: "exited"; readonly error: undefined }
    | { readonly success: false; readonly error: ShellError & { readonly result: CommandResult } }
  );

/** The fields of a `CommandResult`, which describes each. */
export type CommandResultInit = Omit<
  BaseCommandResult,
  | keyof Described
  | "command"
  | "terminal"
  | "stateKept"
  | "error"
  | "stdoutStr"
  | "stderrStr"
  | "text"
  | "lines"
  | "json"
> &
  Partial<Pick<BaseCommandResult, "command" | "terminal" | "stateKept">>;

/** What a result needs from its session to make its error and its inspect output. */
export interface ResultContext {
  readonly mask: Mask;
  /** Makes the error for a result that is not a success. */
  explain(result: CommandResult): ShellError;
}

/** Serves a result that was made by hand. */
const NO_SESSION: ResultContext = {
  mask: NO_MASK,
  explain: (result) =>
    result.outcome === "exited"
      ? new CommandFailedError(phrase`The command failed with code ${result.status.code}`, {
          result,
        })
      : new CommandError(phrase`The command ended with outcome ${verbatim(result.outcome)}`, {
          result,
        }),
};

/** Accepts the two handlers that `TextDecoder` has. */
const checkDecodeErrors: Check<DecodeErrors> = oneOf("replace", "strict");

/**
 * Decodes a tail.
 *
 * @param stream - The stream.
 * @param encoding - Any label that `TextDecoder` knows.
 * @param errors - What to do with invalid bytes.
 * @returns The text, untrimmed.
 * @throws {ConfigurationError} For an unknown encoding or handler.
 * @throws {CaptureError} For invalid bytes, when `strict`.
 */
function decodeTail(stream: StreamResult, encoding: string, errors: DecodeErrors): string {
  const fatal = checkDecodeErrors(errors, "errors") === "strict";
  try {
    return new TextDecoder(encoding, { fatal, ignoreBOM: true }).decode(stream.tail);
  } catch (cause) {
    throw cause instanceof RangeError
      ? new ConfigurationError(phrase`Unknown encoding "${encoding}"`, { cause })
      : new CaptureError(phrase`The output is not valid ${encoding}`, { cause });
  }
}

/** What the result of a success and of a failure share. */
export class BaseCommandResult extends Described {
  readonly sessionId: string;
  readonly commandId: string;
  /** The backend's name. */
  readonly backend: string;
  readonly kind: Command["kind"];
  /** The very command that was submitted. Null only in a result made by hand. */
  readonly command: Command | null;
  readonly outcome: Outcome;
  /** Whether the outcome is `exited` and the shell counts the status as a success. */
  readonly success: boolean;
  readonly status: CommandStatus;
  readonly timing: CommandTiming;
  readonly stdout: StreamResult;
  readonly stderr: StreamResult;
  /** The output of a command that ran with option `terminal`, else null. */
  readonly terminal: StreamResult | null;
  readonly input: InputSummary;
  readonly privilege: PrivilegeReport;
  readonly cleanup: CleanupReport;
  /** Failures that came after the reason the command ended, and did not replace it. */
  readonly secondaryErrors: readonly Error[];
  readonly tags: Tags;
  readonly sessionReusable: boolean;
  /**
   * Whether the command's changes to the session's state persist. When false, a session that is still
   * usable has exactly the state from before the command.
   */
  readonly stateKept: boolean;
  readonly #context: ResultContext;
  #error: ShellError | undefined;

  /**
   * Adopts and freezes the fields.
   *
   * @param init - The fields.
   * @param context - Given by the session.
   */
  constructor(init: CommandResultInit, context: ResultContext = NO_SESSION) {
    super();
    this.sessionId = init.sessionId;
    this.commandId = init.commandId;
    this.backend = init.backend;
    this.kind = init.kind;
    this.command = init.command ?? null;
    this.outcome = init.outcome;
    this.success = init.success;
    this.status = Object.freeze(init.status);
    this.timing = Object.freeze(init.timing);
    this.stdout = init.stdout;
    this.stderr = init.stderr;
    this.terminal = init.terminal ?? null;
    this.input = Object.freeze(init.input);
    this.privilege = Object.freeze(init.privilege);
    this.cleanup = Object.freeze(init.cleanup);
    this.secondaryErrors = Object.freeze(init.secondaryErrors);
    this.tags = Object.freeze(init.tags);
    this.sessionReusable = init.sessionReusable;
    this.stateKept = init.stateKept ?? init.sessionReusable;
    this.#context = context;
    Object.freeze(init.cleanup.errors);
    Object.freeze(this);
  }

  /** The error that `check: true` throws for this result, or undefined for a success. */
  get error(): ShellError | undefined {
    if (!this.success) this.#error ??= this.#context.explain(this as CommandResult);
    return this.#error;
  }

  /**
   * Decodes the retained tail of stdout, which may be less than all of it.
   *
   * @param encoding - Any label that `TextDecoder` knows.
   * @param errors - What to do with invalid bytes, such as half a character at the cut.
   * @returns The text, untrimmed.
   * @throws {ConfigurationError} For an unknown encoding or handler.
   * @throws {CaptureError} For invalid bytes, when `strict`.
   */
  stdoutStr(encoding: string = "utf-8", errors: DecodeErrors = "replace"): string {
    return decodeTail(this.stdout, encoding, errors);
  }

  /**
   * Decodes the retained tail of stderr, as `stdoutStr` does for stdout.
   *
   * @param encoding - Any label that `TextDecoder` knows.
   * @param errors - What to do with invalid bytes.
   * @returns The text, untrimmed.
   * @throws {ConfigurationError} For an unknown encoding or handler.
   * @throws {CaptureError} For invalid bytes, when `strict`.
   */
  stderrStr(encoding: string = "utf-8", errors: DecodeErrors = "replace"): string {
    return decodeTail(this.stderr, encoding, errors);
  }

  /**
   * Reads the whole of stdout, or of the terminal.
   *
   * @param options - Whether to make it plain.
   * @returns The text, less one final newline.
   * @throws {CaptureError} When bytes were dropped.
   */
  text(options?: TextOptions): string {
    const text = (this.terminal ?? this.stdout).text(options);
    // An expression anchored at the end would still be tried at every line of a large output.
    return text.endsWith("\n") ? text.slice(0, text.endsWith("\r\n") ? -2 : -1) : text;
  }

  /**
   * Splits `text()` at LF or CRLF.
   *
   * @param options - Whether to make them plain.
   * @returns The lines; none when there was no output.
   * @throws {CaptureError} When bytes were dropped.
   */
  lines(options?: TextOptions): string[] {
    const lines = (this.terminal ?? this.stdout).text(options).split(/\r?\n/);
    if (lines.at(-1) === "") lines.pop();
    return lines;
  }

  /**
   * Parses `text()`.
   *
   * @returns The value, whose type is not checked.
   * @throws {CaptureError} When bytes were dropped, or the output is not JSON.
   */
  json<Value = unknown>(): Value {
    const text = this.text().trimStart();
    try {
      return JSON.parse(text);
    } catch (thrown) {
      // The parser quotes a piece of the text, which could be a piece of a secret.
      const cause = this.#context.mask(text) === text ? thrown : undefined;
      throw new CaptureError(phrase`The output is not JSON`, {
        cause,
        result: this as CommandResult,
      });
    }
  }

  /**
   * Shows everything but the command.
   *
   * @returns The description.
   */
  [DESCRIBE](): Description {
    return {
      label: "CommandResult",
      fields: { ...this, command: undefined },
      mask: this.#context.mask,
    };
  }
}

/** Makes a result, and is the right side of `instanceof`. A class could not have a union as its type. */
export const CommandResult = BaseCommandResult as new (
  init: CommandResultInit,
  context?: ResultContext,
) => CommandResult;
