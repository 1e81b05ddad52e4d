import { DESCRIBE, Described, type Description } from "../diagnostics/inspect.js";
import { ConfigurationError } from "../errors/families.js";
import { phrase, verbatim } from "../errors/phrase.js";
import type { StreamName } from "./reports.js";
import {
  type Check,
  checkBoolean,
  checkDuration,
  fieldsOf,
  listOf,
  oneOf,
  refuse,
  where,
} from "./validation.js";

/** Text, sent as UTF-8, or exact bytes. */
export type InputData = string | Uint8Array;

/** Literal text or bytes, or an expression that is tried on the decoded output. */
export type Pattern = InputData | RegExp;

/** One pattern, or alternatives of which the earliest in the output wins. */
export type ExpectPattern = Pattern | readonly Pattern[];

/** Which output to read. */
export type StreamChoice = StreamName | "either";

/** One step of an `InputPlan`. */
export type InputStep =
  | { readonly expect: ExpectPattern; readonly stream?: StreamChoice; readonly timeout?: number }
  | { readonly send: InputData; readonly secret?: boolean }
  | { readonly sendline: InputData; readonly secret?: boolean }
  | { readonly closeStdin: true };

/** Bytes of unmatched output kept for each stream: a pipe's usual capacity, and far over any prompt. */
export const MATCH_WINDOW_BYTES: number = 65_536;

/** Accepts a stream's name, or `either`. */
export const checkStreamChoice: Check<StreamChoice> = oneOf(
  "stdout",
  "stderr",
  "terminal",
  "either",
);

/**
 * Checks data to send or to look for.
 *
 * @param value - Text or bytes.
 * @param name - Its name, for the message.
 * @returns The text, or a copy of the bytes, which the caller is then free to reuse.
 * @throws {ConfigurationError} When it is neither.
 */
export function checkData(value: unknown, name: string): InputData {
  if (value instanceof Uint8Array) return Buffer.from(value);
  return typeof value === "string" ? value : refuse(name, "a string or bytes", value);
}

/**
 * Checks one pattern.
 *
 * @param value - The pattern.
 * @param name - Its name, for the message.
 * @returns The pattern. An expression is copied without the flags that make it keep state.
 * @throws {ConfigurationError} When it is empty, or could never fit the window.
 */
function checkPattern(value: unknown, name: string): Pattern {
  if (value instanceof RegExp) return new RegExp(value, value.flags.replace(/[gy]/g, ""));
  const literal = checkData(value, name);
  if (literal.length > 0 && Buffer.byteLength(literal) <= MATCH_WINDOW_BYTES) return literal;
  throw new ConfigurationError(
    phrase`${verbatim(name)} must be from 1 to ${MATCH_WINDOW_BYTES} bytes long`,
  );
}

/**
 * Checks a pattern or a list of them.
 *
 * @param value - What to look for.
 * @param name - Its name, for the message.
 * @returns The same, validated.
 * @throws {ConfigurationError} When a pattern is not valid, or the list is empty.
 */
export function checkExpectPattern(value: unknown, name: string): ExpectPattern {
  if (!Array.isArray(value)) return checkPattern(value, name);
  if (value.length === 0)
    throw new ConfigurationError(phrase`${verbatim(name)} must list at least one pattern`);
  return listOf(checkPattern)(value, name);
}

/** The check for each kind of step, by the field that names the kind. */
const STEP_CHECKS: Record<string, Check<unknown>> = {
  expect: fieldsOf({
    expect: checkExpectPattern,
    stream: checkStreamChoice,
    timeout: checkDuration,
  }),
  send: fieldsOf({ send: checkData, secret: checkBoolean }),
  sendline: fieldsOf({ sendline: checkData, secret: checkBoolean }),
  closeStdin: fieldsOf({ closeStdin: where("true", (value) => value === true) }),
};

/**
 * Checks one step.
 *
 * @param value - The step.
 * @param name - Its name, for the message.
 * @returns A frozen copy.
 * @throws {ConfigurationError} When it is not exactly one kind of step.
 */
function checkStep(value: unknown, name: string): InputStep {
  const [, check] =
    Object.entries(STEP_CHECKS).find(([kind]) => Object(value)[kind] !== undefined) ?? [];
  return check
    ? (check(value, name) as InputStep)
    : refuse(name, "an expect, send, sendline or closeStdin step", value);
}

/** Input that is sent in order, waiting for prompts. Stdin closes after the last step. */
export class InputPlan extends Described {
  readonly steps: readonly InputStep[];

  /**
   * Copies the steps, so that one plan can serve many commands.
   *
   * @param steps - The steps.
   * @throws {ConfigurationError} When one is not valid, or sends after `closeStdin`.
   */
  constructor(steps: readonly InputStep[]) {
    super();
    this.steps = listOf(checkStep)(steps, "steps");
    const closing = this.steps.findIndex((step) => "closeStdin" in step);
    const sending = this.steps.findLastIndex((step) => "send" in step || "sendline" in step);
    if (closing >= 0 && sending > closing) {
      throw new ConfigurationError(
        phrase`steps[${sending}] sends after steps[${closing}] closed stdin`,
      );
    }
    Object.freeze(this);
  }

  /**
   * Leaves out all data, secret or not.
   *
   * @returns The kind of each step.
   */
  toJSON(): { steps: (string | undefined)[] } {
    return {
      steps: this.steps.map((step) => Object.keys(STEP_CHECKS).find((kind) => kind in step)),
    };
  }

  /**
   * Shows the kind of each step.
   *
   * @returns The description.
   */
  [DESCRIBE](): Description {
    return { label: "InputPlan", fields: this.toJSON() };
  }
}
