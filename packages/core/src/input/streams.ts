import { ConfigurationError } from "../errors/families.js";
import { phrase, verbatim } from "../errors/phrase.js";
import type { StreamChoice } from "../models/input-plan.js";
import type { StreamName } from "../models/reports.js";

/**
 * Picks the streams to read.
 *
 * @param choice - What the caller asked for.
 * @param streams - What the command has.
 * @returns The streams that are meant.
 * @throws {ConfigurationError} When the command has no such stream, so that a wait could never end.
 */
export function chooseStreams(
  choice: StreamChoice | undefined,
  streams: readonly StreamName[],
): readonly StreamName[] {
  if (choice === undefined || choice === "either") return streams;
  if (streams.includes(choice)) return [choice];
  throw new ConfigurationError(
    phrase`This command has no ${verbatim(choice)} stream: its output is on ${verbatim(streams.join(" and "))}`,
  );
}
