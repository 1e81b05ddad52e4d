import { ConfigurationError } from "@shell-next/core";
import { phrase } from "@shell-next/core/internal";
import { checkShellState, type ShellState } from "@shell-next/native";

/** What a definition can be. `host/state/snapshot.cs` says what each one's name and text are. */
const KINDS: readonly unknown[] = [
  "module",
  "removed",
  "function",
  "filter",
  "alias",
  "variable",
  "block",
  "options",
  "strict",
  "drive",
  "pushed",
  "location",
];

/** One thing that the session has and a new one lacks. */
export type Definition = readonly [kind: string, name: string, text: string];

/** A PowerShell session's state. Users store it in checkpoints, so a later release must read it. */
export interface PowerShellState extends ShellState {
  /** In the order in which they are restored. */
  readonly definitions: readonly Definition[];
}

/**
 * Checks a checkpoint's state. No message quotes a value.
 *
 * @param state - What the checkpoint holds, perhaps read from a file.
 * @throws {ConfigurationError} Naming the field that is malformed.
 */
export function checkState(state: unknown): void {
  checkShellState(state);
  const { definitions } = state as PowerShellState;
  if (!Array.isArray(definitions)) {
    throw new ConfigurationError(
      phrase`The checkpoint is malformed: its definitions must be an array`,
    );
  }
  const at = definitions.findIndex(
    (each) =>
      !Array.isArray(each) ||
      each.length !== 3 ||
      !KINDS.includes(each[0]) ||
      each.some((field) => typeof field !== "string"),
  );
  if (at < 0) return;
  throw new ConfigurationError(
    phrase`The checkpoint is malformed: its definitions[${at}] must be a known kind, a name and a text`,
  );
}

/**
 * Encodes definitions for the host, as Base64 of their UTF-16: a text may hold NUL
 * or half a surrogate pair, which a field of a request cannot.
 *
 * @param definitions - The definitions.
 * @returns Three fields for each.
 */
export function encodeDefinitions(definitions: readonly Definition[]): string[] {
  return definitions.flat().map((field) => Buffer.from(field, "utf16le").toString("base64"));
}

/**
 * Decodes the host's definitions.
 *
 * @param fields - Three for each.
 * @returns The definitions.
 */
export function decodeDefinitions(fields: readonly string[]): Definition[] {
  const texts = fields.map((field) => Buffer.from(field, "base64").toString("utf16le"));
  return Array.from(
    { length: texts.length / 3 },
    (_, index) => texts.slice(index * 3, index * 3 + 3) as unknown as Definition,
  );
}
