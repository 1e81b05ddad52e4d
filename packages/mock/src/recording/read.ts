import { ConfigurationError, ProcessCommand, SessionScript } from "@shell-next/core";
import {
  type Check,
  checkBoolean,
  checkEnvironment,
  checkName,
  checkText,
  entriesOf,
  fieldsOf,
  listOf,
  oneOf,
  refuse,
} from "@shell-next/core/internal";
import { behaviorChecks, checkCount, checkStream, checkString } from "../scenario/checks.js";
import type {
  MockData,
  RecordedCall,
  RecordedLateOutput,
  StoredExpectation,
} from "../scenario/expectation.js";
import {
  FORMAT_VERSION,
  type RecordedCommand,
  type RecordedSession,
  type Reply,
  STATE_CALLS,
} from "./format.js";

/** A recording that has been checked. */
export interface Recording {
  /** The value that each placeholder had. */
  readonly placeholders: Readonly<Record<string, string>>;
  readonly sessions: readonly RecordedSession<StoredExpectation>[];
}

/**
 * Reads an object whose values are all text.
 *
 * @param value - The object.
 * @param name - Its place, for the message.
 * @returns A copy.
 * @throws {ConfigurationError} When it is anything else.
 */
function checkTexts(value: unknown, name: string): Record<string, string> {
  return Object.fromEntries(
    entriesOf(value, name).map(([key, text]) => [key, checkString(text, `${name}.${key}`)]),
  );
}

/** The checks for the fields that commands and replies share. */
const CALL_CHECKS: { [Key in keyof RecordedCall]-?: Check<RecordedCall[Key]> } = {
  order: checkCount,
  hints: checkTexts,
};

/** Accepts the wrapper of bytes that are not UTF-8. */
const checkWrapper: Check<{ base64?: string }> = fieldsOf<{ base64?: string }>({
  base64: checkString,
});

/**
 * Reads recorded data.
 *
 * @param value - Text, or `{ base64 }`.
 * @param name - Its place, for the message.
 * @returns The text or bytes.
 * @throws {ConfigurationError} When it is neither. Node's decoder would skip bad characters silently.
 */
function checkBytes(value: unknown, name: string): MockData {
  if (typeof value === "string") return value;
  if (typeof value !== "object") refuse(name, "a string or { base64 }", value);
  const { base64 } = checkWrapper(value, name);
  const bytes = Buffer.from(checkString(base64, `${name}.base64`), "base64");
  return bytes.toString("base64") === base64
    ? bytes
    : refuse(`${name}.base64`, "valid base64", base64);
}

/** Checks the fields of late output that are present. */
const checkLateFields: Check<RecordedLateOutput> = fieldsOf<RecordedLateOutput>({
  read: checkCount,
  emit: checkBytes,
  stream: checkStream,
});

/** Checks the fields of a command, each on its own. */
const checkCommandFields: Check<RecordedCommand> = fieldsOf<RecordedCommand>({
  process: listOf(checkText),
  script: checkText,
  wildcards: checkBoolean,
  // A missing field becomes null, which its check refuses by name.
  late: listOf((value, name) =>
    checkLateFields({ read: null, emit: null, ...(value as object) }, name),
  ),
  ...CALL_CHECKS,
  ...behaviorChecks(checkBytes),
});

/**
 * Reads a recorded command.
 *
 * @param value - The command.
 * @param name - Its place, for the message.
 * @returns Its expectation.
 * @throws {ConfigurationError} When it is not valid.
 */
function checkRecordedCommand(value: unknown, name: string): StoredExpectation {
  const { process: words, script, ...behavior } = checkCommandFields(value, name);
  if (script !== undefined && !words) return { ...behavior, command: new SessionScript(script) };
  if (script !== undefined || !words)
    throw new ConfigurationError(`${name} must have either "process" or "script"`);
  return {
    ...behavior,
    command: new ProcessCommand(checkName(words[0], `${name}.process[0]`), words.slice(1)),
  };
}

/** Accepts the name of a recorded operation. */
const checkCall: Check<Reply["call"]> = oneOf(...STATE_CALLS);

/** Checks the fields of a reply, each on its own. */
const checkReplyFields: Check<Reply> = fieldsOf<Reply>({
  call: checkCall,
  ...CALL_CHECKS,
  argument: checkString,
  value: checkString,
  set: checkEnvironment,
  unset: listOf(checkName),
  lacks: listOf(checkName),
  error: fieldsOf<NonNullable<Reply["error"]>>({ code: checkString, message: checkString }),
});

/** Checks the fields of a session, each on its own. */
const checkSessionFields: Check<Partial<RecordedSession<StoredExpectation>>> = fieldsOf<
  Partial<RecordedSession<StoredExpectation>>
>({
  pool: checkCount,
  commands: listOf(checkRecordedCommand),
  state: listOf((value, name) => {
    const reply = checkReplyFields(value, name);
    checkCall(reply.call, `${name}.call`);
    return reply;
  }),
});

/** Checks the top level, but for its version. */
const checkTopLevel: Check<Recording & { version: unknown }> = fieldsOf<
  Recording & { version: unknown }
>({
  version: (value) => value,
  placeholders: checkTexts,
  sessions: listOf((value, name) => ({
    commands: [],
    state: [],
    ...checkSessionFields(value, name),
  })),
});

/**
 * Adds a line number to the parser's complaint, which has an offset, an excerpt or neither.
 *
 * @param message - The complaint.
 * @param text - What was parsed.
 * @returns The complaint, with its place.
 */
function locate(message: string, text: string): string {
  const lineAt = (offset: number): number => text.slice(0, offset).split("\n").length;
  return message
    .replace(/, (\.{3})?"(.*)"\.* is not valid JSON$/s, (_, cut, excerpt: string) => {
      // An excerpt that is cut at its start has the token in its middle.
      return ` near line ${lineAt(text.indexOf(excerpt) + (cut ? excerpt.length / 2 : 0))}`;
    })
    .replace(/position (\d+).*/, (_, offset) => `line ${lineAt(Number(offset))}`);
}

/**
 * Parses a file.
 *
 * @param file - Its bytes or text, with or without a byte order mark.
 * @returns The value.
 * @throws {ConfigurationError} When it is not JSON in UTF-8.
 */
function parse(file: string | Uint8Array): unknown {
  let text = "";
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(Buffer.from(file));
    return JSON.parse(text);
  } catch (cause) {
    const reason = locate((cause as Error).message, text);
    throw new ConfigurationError(`The recording must be JSON, saved as UTF-8: ${reason}`, {
      cause,
    });
  }
}

/**
 * Reads a recording.
 *
 * @param json - The file's bytes or text, or its parsed value.
 * @returns Its sessions and placeholders.
 * @throws {ConfigurationError} When it is malformed, or of another version.
 */
export function readRecording(json: unknown): Recording {
  const value = typeof json === "string" || json instanceof Uint8Array ? parse(json) : json;
  // The version comes first, since a later one explains any unknown field.
  const fields = Object.fromEntries(entriesOf(value, "recording"));
  if (fields.version !== 1 && fields.version !== FORMAT_VERSION) {
    refuse(
      "recording.version",
      `1 or ${FORMAT_VERSION}, the versions that this @shell-next/mock reads`,
      fields.version,
    );
  }
  return checkTopLevel(
    { ...fields, placeholders: fields.placeholders ?? {}, sessions: fields.sessions ?? null },
    "recording",
  );
}
