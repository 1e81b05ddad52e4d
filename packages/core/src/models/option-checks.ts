import { resolve } from "node:path";
import type { Writable } from "node:stream";
import { ConfigurationError } from "../errors/families.js";
import { phrase, verbatim } from "../errors/phrase.js";
import { checkEnvironment } from "./environment.js";
import { checkStreamChoice, InputPlan } from "./input-plan.js";
import type {
  Capture,
  CommandOptions,
  ExpectOptions,
  Optional,
  SendOptions,
  Tags,
  TeeTargets,
  Timeouts,
  WaitOptions,
} from "./options.js";
import { checkPrivilege } from "./privilege.js";
import type { TerminalSize } from "./reports.js";
import {
  type Check,
  checkBoolean,
  checkDuration,
  checkName,
  checkPath,
  checkSignal,
  entriesOf,
  fieldsOf,
  integer,
  oneOf,
  refuse,
  where,
} from "./validation.js";

/** Bytes in the largest memory bound: with its slack, it still fits one `Buffer` on every Node. */
const MAX_MEMORY_BYTES: number = 1024 ** 3;

/** Cells in the longest side of a terminal: the kernel keeps each side in 16 bits. */
const MAX_TERMINAL_CELLS: number = 65_535;

/** Accepts a Node writable by its shape, so that core need not load `node:stream`. */
const checkWritable: Check<Writable> = where(
  "a writable stream",
  (value: Writable | null) => typeof value?.write === "function",
);

/** Accepts a writable for either stream. */
const checkTeeTargets: Check<TeeTargets> = fieldsOf<TeeTargets>({
  stdout: checkWritable,
  stderr: checkWritable,
});

/** Accepts flat values alone, so that a frozen copy is deeply frozen. */
const checkTag: Check<Tags[string]> = where(
  "a string, number, boolean or null",
  (value) => value === null || ["string", "number", "boolean"].includes(typeof value),
);

/** Checks the fields of a capture setting, each on its own. */
const checkCaptureFields: Check<Optional<Capture>> = fieldsOf<Optional<Capture>>({
  tailBytes: integer(0, MAX_MEMORY_BYTES),
  headBytes: integer(0, MAX_MEMORY_BYTES),
  directory: (value, name) => resolve(checkName(value, name)),
  maxFileBytes: integer(0, Number.MAX_SAFE_INTEGER),
  redact: checkBoolean,
  discard: checkBoolean,
  overload: oneOf("stop", "truncate"),
  overloadTimeout: checkDuration,
  subscriberBytes: integer(1, MAX_MEMORY_BYTES),
});

/**
 * Checks a capture setting.
 *
 * @param value - The setting.
 * @param name - Its name, for the message.
 * @returns A frozen copy, with an absolute `directory`.
 * @throws {ConfigurationError} When it is not valid, or asks both to store and to discard.
 */
export function checkCapture(value: unknown, name: string): Optional<Capture> {
  const capture = checkCaptureFields(value, name);
  if (capture.discard && capture.directory) {
    throw new ConfigurationError(phrase`${verbatim(name)} cannot have both discard and directory`);
  }
  return capture;
}

/** Checks a terminal's size; either side may be left out. */
export const checkTerminalSize: Check<Optional<TerminalSize>> = fieldsOf<Optional<TerminalSize>>({
  columns: integer(1, MAX_TERMINAL_CELLS),
  rows: integer(1, MAX_TERMINAL_CELLS),
});

/** Checks the fields of a command's options, each on its own. */
const checkCommandFields: Check<CommandOptions> = fieldsOf<CommandOptions>({
  timeout: checkDuration,
  idleTimeout: checkDuration,
  timeouts: fieldsOf<Optional<Timeouts>>({
    acquire: checkDuration,
    prepare: checkDuration,
    softStop: checkDuration,
    forceStop: checkDuration,
    drain: checkDuration,
    finalize: checkDuration,
  }),
  check: checkBoolean,
  signal: checkSignal,
  stdin: where(
    '"closed", "manual" or an InputPlan',
    (value: unknown) => value === "closed" || value === "manual" || value instanceof InputPlan,
  ),
  input: where(
    "a string, bytes, a stream or an async iterable",
    (value: unknown) =>
      typeof value === "string" ||
      value instanceof Uint8Array ||
      Symbol.asyncIterator in Object(value),
  ),
  capture: checkCapture,
  privilege: checkPrivilege,
  tags: (value, name) =>
    Object.freeze(
      Object.fromEntries(
        entriesOf(value, name).map(([key, tag]) => [key, checkTag(tag, `${name}.${key}`)]),
      ),
    ),
  cwd: checkPath,
  env: checkEnvironment,
  isolated: checkBoolean,
  guarded: checkBoolean,
  mergeStderr: checkBoolean,
  tee: (value, name) => {
    if (typeof value === "boolean") return value;
    if ("getWriter" in Object(value))
      refuse(name, "a Node writable, such as Writable.fromWeb makes of a web stream", value);
    return checkTeeTargets(
      "write" in Object(value) ? { stdout: value, stderr: value } : value,
      name,
    );
  },
  terminal: (value, name) => {
    if (typeof value === "string") return oneOf("inherit")(value, name);
    return typeof value === "boolean" ? value : checkTerminalSize(value, name);
  },
});

/**
 * Checks a command's options.
 *
 * @param value - The options.
 * @param name - Their name, for the message.
 * @returns A frozen copy.
 * @throws {ConfigurationError} When one is unknown or not valid, or there are two sources of input.
 */
export function checkCommandOptions(value: unknown, name: string): CommandOptions {
  const options = checkCommandFields(value, name);
  if (options.stdin && options.input !== undefined) {
    throw new ConfigurationError(phrase`${verbatim(name)} cannot have both stdin and input`);
  }
  if (options.terminal === "inherit" && (options.stdin || options.input !== undefined)) {
    throw new ConfigurationError(
      phrase`${verbatim(name)} cannot have stdin or input with terminal: "inherit", whose input is the keyboard`,
    );
  }
  return options;
}

/** Checks the options of `handle.wait`. */
export const checkWaitOptions: Check<WaitOptions> = fieldsOf<WaitOptions>({
  waitTimeout: checkDuration,
  signal: checkSignal,
});

/** Checks the options of `handle.expect`. */
export const checkExpectOptions: Check<ExpectOptions> = fieldsOf<ExpectOptions>({
  stream: checkStreamChoice,
  timeout: checkDuration,
  signal: checkSignal,
});

/** Checks the options of `handle.send` and `handle.sendline`. */
export const checkSendOptions: Check<SendOptions> = fieldsOf<SendOptions>({ secret: checkBoolean });
