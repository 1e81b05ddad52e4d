import type { Command } from "@shell-next/core";
import type { Bindings } from "../placeholders/bindings.js";
import { hasPlaceholder } from "../placeholders/placeholder.js";
import { countDifferences } from "../recording/hints.js";
import type {
  CommandMatcher,
  MockContext,
  MockData,
  StoredExpectation,
} from "../scenario/expectation.js";
import type { CommandQuery } from "./query.js";

/**
 * Lists a command's texts.
 *
 * @param command - The command.
 * @returns The program and its arguments, or the script alone.
 */
export function wordsOf(command: Command): string[] {
  return command.kind === "script" ? [command.text] : [command.executable, ...command.args];
}

/**
 * Identifies a command. No command holds a NUL, so argument boundaries are kept.
 *
 * @param command - The command.
 * @returns Text that only equal commands share.
 */
export function keyOf(command: Command): string {
  return `${command.kind}\0${wordsOf(command).join("\0")}`;
}

/**
 * Tells a command from the other matchers.
 *
 * @param matcher - The matcher.
 * @returns Whether it is a command.
 */
export function isCommand(matcher: CommandMatcher): matcher is Command {
  return "kind" in matcher;
}

/**
 * Finds the one command that an expectation takes.
 *
 * @param expectation - The expectation.
 * @returns That command's key, or undefined if it may take several.
 */
export function exactKeyOf({ command, wildcards }: StoredExpectation): string | undefined {
  const key = isCommand(command) && !wildcards ? keyOf(command) : undefined;
  return key && !hasPlaceholder(key) ? key : undefined;
}

/**
 * Tries a matcher on a command.
 *
 * @param expectation - The matcher, and how to read it.
 * @param command - The command.
 * @param bindings - The values of placeholders, which are not changed.
 * @param context - What a predicate is told besides.
 * @returns Whether it matches.
 */
export function matchesCommand(
  expectation: StoredExpectation,
  command: Command,
  bindings: Bindings,
  context?: MockContext,
): boolean {
  const { command: matcher } = expectation;
  if (typeof matcher === "function") return matcher(command, context as MockContext);
  if (!isCommand(matcher)) return matcher.test(wordsOf(command).join(" "));
  if (matcher.kind !== command.kind) return false;
  return bindings.compare(wordsOf(matcher), wordsOf(command), expectation).differsAt < 0;
}

/**
 * Tries an expectation on a command, and on how it is run.
 *
 * @param expectation - The expectation.
 * @param query - The command.
 * @returns Whether it takes the command.
 */
export function accepts(
  expectation: StoredExpectation,
  { context, bindings }: CommandQuery,
): boolean {
  if (expectation.privilege && !context.elevated) return false;
  return matchesCommand(expectation, context.command, bindings, context);
}

/**
 * Finds the input that a recorded command starts by reading.
 *
 * @param expectation - The command.
 * @returns The data, if its first step is to receive it.
 */
export function firstInputOf({ steps: [first] = [] }: StoredExpectation): MockData | undefined {
  return first && "receive" in first ? (first.receive as MockData) : undefined;
}

/**
 * Measures how far a command is from one in a recorded pool.
 *
 * @param expectation - The recorded command.
 * @param query - The command.
 * @returns In how many ways they differ, or `Infinity` if it cannot take the command at all.
 */
export function distanceBetween(expectation: StoredExpectation, query: CommandQuery): number {
  if (!accepts(expectation, query)) return Infinity;
  const { context, bindings, hints, input } = query;
  const words = bindings.compare(
    wordsOf(expectation.command as Command),
    wordsOf(context.command),
    expectation,
  );
  const recordedInput = input && Buffer.from(firstInputOf(expectation) ?? "").toString();
  const inputDiffers =
    input && bindings.compare([recordedInput as string], [input.toString()], {}).differsAt >= 0;
  // Other input is sure to be a mismatch, so it outweighs any number of hints.
  const inputDistance = inputDiffers ? Number.MAX_SAFE_INTEGER : 0;
  return (
    inputDistance + Number(words.rebinds) + countDifferences(expectation.hints, hints, bindings)
  );
}
