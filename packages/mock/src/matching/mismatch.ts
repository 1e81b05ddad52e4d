import type { Command } from "@shell-next/core";
import { type Mask, shorten, summarize } from "@shell-next/core/internal";
import type { CommandMatcher } from "../scenario/expectation.js";
import type { Entry } from "./expectation-index.js";
import type { ExpectationSet } from "./expectation-set.js";
import { isCommand, keyOf, matchesCommand, wordsOf } from "./match.js";
import type { CommandQuery } from "./query.js";

/** How many items a message lists, and characters it shows before a difference: a screenful. */
const SHOWN = { items: 10, lead: 20 } as const;

/** The name of each kind of command. */
const KINDS = { process: "ProcessCommand", script: "SessionScript" } as const;

/**
 * Describes a matcher.
 *
 * @param matcher - The matcher.
 * @param mask - Hides secrets.
 * @returns A short text for people.
 */
export function describeMatcher(matcher: CommandMatcher, mask: Mask): string {
  const text = isCommand(matcher) ? summarize(matcher, mask) : shorten(mask(String(matcher)));
  return text.replace(/\s*\n\s*/g, " ⏎ ");
}

/**
 * Lists items, one to a line.
 *
 * @param items - The items.
 * @param describe - Describes one.
 * @returns The first few, each after a line break, and how many more there are.
 */
export function listLines<Item>(items: readonly Item[], describe: (item: Item) => string): string {
  const lines = items.slice(0, SHOWN.items).map(describe);
  if (items.length > lines.length) lines.push(`… and ${items.length - lines.length} more`);
  return lines.map((line) => `\n  ${line}`).join("");
}

/**
 * Describes an entry and its use.
 *
 * @param entry - The entry.
 * @param mask - Hides secrets.
 * @returns One line.
 */
export function describeEntry(entry: Entry, mask: Mask): string {
  const { command, times = 1, session, pool } = entry.expectation;
  const owner = session && !pool ? ` in session ${session}` : "";
  return `[${entry.index}] ${describeMatcher(command, mask)} (used ${entry.used} of ${times}${owner})`;
}

/**
 * Shows where two texts part.
 *
 * @param expected - One text, already masked.
 * @param actual - The other, already masked.
 * @returns Both, from a little before that place, and the place if the texts are long.
 */
export function describeTextDifference(
  expected: string | undefined,
  actual: string | undefined,
): string {
  const [left, right] = [expected ?? "", actual ?? ""];
  let at = 0;
  while (at < left.length && left[at] === right[at]) at++;
  const from = Math.max(0, at - SHOWN.lead);
  const show = (text: string | undefined): string =>
    text === undefined ? "nothing" : JSON.stringify((from ? "…" : "") + shorten(text.slice(from)));
  const lines = left.slice(0, at).split("\n");
  const place = `line ${lines.length}, column ${(lines.at(-1) as string).length + 1}`;
  return `expected ${show(expected)}, got ${show(actual)} (${place})`;
}

/**
 * Says how two commands differ.
 *
 * @param entry - The expectation.
 * @param expected - Its command.
 * @param query - A command that is not the same.
 * @param mask - Hides secrets.
 * @returns The first difference.
 */
function describeDifference(
  entry: Entry,
  expected: Command,
  query: CommandQuery,
  mask: Mask,
): string {
  const {
    bindings,
    context: { command: actual },
  } = query;
  if (expected.kind !== actual.kind)
    return `expected a ${KINDS[expected.kind]}, got a ${KINDS[actual.kind]}`;
  const index = bindings.compare(wordsOf(expected), wordsOf(actual), entry.expectation).differsAt;
  const [wanted, found] = [expected, actual].map(
    (command) => wordsOf(command).map((word) => mask(bindings.show(word)))[index],
  );
  const first = actual.kind === "script" ? "text" : "executable";
  return `${index === 0 ? first : `args[${index - 1}]`}: ${describeTextDifference(wanted, found)}`;
}

/**
 * Says why an entry did not take a command.
 *
 * @param entry - The entry.
 * @param query - The command.
 * @param mask - Hides secrets.
 * @returns The reason.
 */
function describeRefusal(entry: Entry, query: CommandQuery, mask: Mask): string {
  const { command, privilege } = entry.expectation;
  if (privilege && !query.context.elevated) return "expected an elevated command";
  if (isCommand(command)) return describeDifference(entry, command, query, mask);
  return typeof command === "function"
    ? "the predicate returned false"
    : "the expression does not match";
}

/**
 * Measures how alike a command and an expectation are.
 *
 * @param entry - The expectation.
 * @param key - The command's key.
 * @returns How many characters they start with in common.
 */
function commonPrefixLength(entry: Entry, key: string): number {
  const { command } = entry.expectation;
  const other = isCommand(command) ? keyOf(command) : "";
  let shared = 0;
  while (shared < other.length && other[shared] === key[shared]) shared++;
  return shared;
}

/**
 * Explains a command that no expectation takes.
 *
 * @param expectations - The scenario's expectations.
 * @param query - The command.
 * @param mask - Hides secrets.
 * @returns The message: the next or nearest expectation, and where the command differs from it.
 */
export function explainMismatch(
  expectations: ExpectationSet,
  query: CommandQuery,
  mask: Mask,
): string {
  const { context, bindings, session } = query;
  const actual = describeMatcher(context.command, mask);
  const key = keyOf(context.command);
  const own = expectations.entries.filter(({ expectation }) =>
    expectation.pool
      ? expectation.pool === session.pool
      : (expectation.session ?? session.number) === session.number,
  );
  const nearest = () =>
    own
      .filter((entry) => entry.open)
      .sort((left, right) => commonPrefixLength(right, key) - commonPrefixLength(left, key))[0];
  const expected = expectations.due(context.session) ?? nearest();
  const lines = expected
    ? [
        `expected: ${describeEntry(expected, mask)}`,
        `actual:   ${actual}`,
        `differs:  ${describeRefusal(expected, query, mask)}`,
      ]
    : ["expected: nothing more", `actual:   ${actual}`];
  // Predicates are not tried again, since one may count its calls.
  const other = expectations.entries.find(
    (entry) =>
      entry !== expected &&
      typeof entry.expectation.command !== "function" &&
      matchesCommand(entry.expectation, context.command, bindings),
  );
  if (other) {
    const state = other.open ? "is not available here yet" : "is used up or was passed";
    lines.push(`It matches ${describeEntry(other, mask)}, which ${state}.`);
  }
  return `unexpected command in session ${context.session}${listLines(lines, String)}`;
}
