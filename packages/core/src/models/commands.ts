import { DESCRIBE, Described, type Description, shorten } from "../diagnostics/inspect.js";
import type { Mask } from "../diagnostics/mask.js";
import { ConfigurationError } from "../errors/families.js";
import { phrase } from "../errors/phrase.js";
import { type Check, checkName, checkText, listOf, where } from "./validation.js";

/** What a session can run. */
export type Command = ProcessCommand | SessionScript;

/** Bytes in the largest script: far above real use, and below what would strain a shell's memory. */
const MAX_SCRIPT_BYTES: number = 64 * 1024 * 1024;

/** Marks a validated command. It is registered so that every copy of core accepts the others'. */
const COMMAND: unique symbol = Symbol.for("shell-next.command");

/** Keys a script's link to the template that made it. Registered for the same reason. */
export const ORIGIN: unique symbol = Symbol.for("shell-next.script-origin");

/** The template of each script that one made. Kept apart, so that equal texts are equal scripts. */
export const ORIGINS: WeakMap<SessionScript, object> = new WeakMap();

/** Checks an argument list; made once, as it is on every command's path. */
const checkArguments: Check<readonly string[]> = listOf(checkText);

/** What both kinds of command share. */
abstract class ValidatedCommand extends Described {
  /** Tells a command from a plain object with the same fields. */
  get [COMMAND](): true {
    return true;
  }
}

/** A program and its exact arguments. It sees the session's folder and exported variables. */
export class ProcessCommand extends ValidatedCommand {
  readonly kind = "process";
  readonly executable: string;
  readonly args: readonly string[];

  /**
   * Copies and freezes the arguments.
   *
   * @param executable - A path, or a name to find on the session's `PATH`.
   * @param args - The arguments, which no shell interprets.
   * @throws {ConfigurationError} When one is not text, or holds a NUL.
   */
  constructor(executable: string, args: readonly string[] = []) {
    super();
    this.executable = checkName(executable, "executable");
    this.args = checkArguments(args, "args");
    Object.freeze(this);
  }

  /**
   * Writes the command as one would type it in a POSIX shell.
   *
   * @returns The words, in single quotes where they need any. No secret is masked.
   */
  override toString(): string {
    return [this.executable, ...this.args]
      .map((word, index) => {
        // A first word with = would be an assignment.
        const isPlain =
          /^[\p{L}\p{N}_./:@%+=,-]+$/u.test(word) && (index > 0 || !word.includes("="));
        return isPlain ? word : `'${word.replaceAll("'", "'\\''")}'`;
      })
      .join(" ");
  }

  /**
   * Shows the program and its arguments.
   *
   * @returns The description.
   */
  [DESCRIBE](): Description {
    return { label: "ProcessCommand", fields: { executable: this.executable, args: this.args } };
  }
}

/** Text in the backend's own language, run in the session's state, which it may change. */
export class SessionScript extends ValidatedCommand {
  readonly kind = "script";
  readonly text: string;

  /**
   * Keeps the text exactly.
   *
   * @param text - The script.
   * @throws {ConfigurationError} When it is not text, holds a NUL or is over 64 MiB.
   */
  constructor(text: string) {
    super();
    this.text = checkText(text, "The script");
    if (Buffer.byteLength(text) > MAX_SCRIPT_BYTES) {
      throw new ConfigurationError(
        phrase`The script is over the limit of ${MAX_SCRIPT_BYTES} bytes`,
      );
    }
    Object.freeze(this);
  }

  /** The template that made the script, if one did. */
  get [ORIGIN](): object | undefined {
    return ORIGINS.get(this);
  }

  /**
   * Gives the script's text.
   *
   * @returns All of it. No secret is masked.
   */
  override toString(): string {
    return this.text;
  }

  /**
   * Shows the start of the text.
   *
   * @returns The description.
   */
  [DESCRIBE](): Description {
    return { label: "SessionScript", fields: { text: this.text } };
  }
}

/**
 * Tells a command from any other value.
 *
 * @param value - The value.
 * @returns Whether some copy of core made it as a command.
 */
export function isCommand(value: unknown): value is Command {
  return (value as Command | undefined)?.[COMMAND] === true;
}

/** Refuses a bare string, which could mean either kind of command. */
export const checkCommand: Check<Command> = where("a ProcessCommand or a SessionScript", isCommand);

/**
 * Describes a command in a message.
 *
 * @param command - The command.
 * @param mask - Hides secrets, before quoting could disguise them.
 * @returns A short text for people, not for a shell.
 */
export function summarize(command: Command, mask: Mask): string {
  if (command.kind === "script") return shorten(mask(command.text).trim());
  const words = [command.executable, ...command.args].map((word) => mask(word));
  return shorten(
    words.map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word))).join(" "),
  );
}
