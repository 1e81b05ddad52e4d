import { type Phrase, withPhrase } from "./phrase.js";

/** Holds the codes of an error's families. It is registered so that every copy of core shares it. */
const FAMILIES: unique symbol = Symbol.for("shell-next.error.families");

/** What an error may carry besides its message. `models/command-result.ts` adds `result`. */
export interface ShellErrorOptions {
  readonly cause?: unknown;
}

/** The base of every error that shell-next raises. `models/command-result.ts` declares its `result`. */
export class ShellError extends Error {
  /** Stable for the class; its name is the same words in PascalCase, then `Error`. */
  static readonly code: string = "SHELL";
  /** The code of a second family, for the errors that belong to two. */
  static readonly alsoCode: string | undefined = undefined;

  readonly code: string;

  /**
   * Names the error from its code, which survives a minifier.
   *
   * @param message - What went wrong, without secrets.
   * @param options - The cause and the result, if any.
   */
  constructor(message: string | Phrase, options: ShellErrorOptions = {}) {
    super(String(message), options.cause === undefined ? undefined : { cause: options.cause });
    withPhrase(this, message);
    this.code = new.target.code;
    const families: (string | undefined)[] = [new.target.alsoCode];
    for (let kind = new.target; kind.code; kind = Object.getPrototypeOf(kind)) {
      families.push(kind.code);
    }
    const words = this.code.replace(
      /_?([^_])([^_]*)/g,
      (_, head, rest) => head + rest.toLowerCase(),
    );
    Object.defineProperties(this, {
      name: { value: `${words}Error`, configurable: true, writable: true },
      result: { value: options.result, configurable: true },
      [FAMILIES]: { value: families },
    });
  }

  /**
   * Matches by code, so that `instanceof` holds across installed copies of core.
   *
   * @param value - The left side of `instanceof`.
   * @returns Whether it is in this family. A subclass with no code of its own matches as usual.
   */
  static override [Symbol.hasInstance](value: unknown): boolean {
    const { code, prototype } = this as typeof ShellError;
    return Object.hasOwn(this, "code")
      ? Object(value)[FAMILIES]?.includes(code) === true
      : Object.prototype.isPrototypeOf.call(prototype, Object(value));
  }
}

/**
 * Narrows whatever was thrown.
 *
 * @param thrown - A caught value.
 * @returns The value if it is an error, or an error that describes it.
 */
export function toError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown), { cause: thrown });
}
