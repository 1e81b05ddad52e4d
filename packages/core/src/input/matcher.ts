import { ByteWindow } from "../capture/byte-window.js";
import type { Clock } from "../contract/runtime.js";
import { shorten } from "../diagnostics/inspect.js";
import { type Mask, NO_MASK } from "../diagnostics/mask.js";
import { type Phrase, phrase, verbatim } from "../errors/phrase.js";
import type { ExpectMatch } from "../models/handle.js";
import { type ExpectPattern, MATCH_WINDOW_BYTES, type Pattern } from "../models/input-plan.js";
import type { ExpectOptions } from "../models/options.js";
import { quoteLastLines } from "../models/reason.js";
import type { StreamName } from "../models/reports.js";
import { type Interruption, waitIn } from "../time/wait.js";
import { search } from "./search.js";

/** Why a wait for a pattern ended without a match. */
export type Miss = "ended" | Interruption;

/** One pending `expect`. */
interface Waiter {
  readonly patterns: readonly Pattern[];
  readonly streams: readonly StreamName[];
}

/**
 * Describes a pattern for a message.
 *
 * @param pattern - The pattern, or its alternatives.
 * @param mask - Hides secrets, before a cut could split them.
 * @returns Its start.
 */
export function quotePattern(pattern: ExpectPattern, mask: Mask): string {
  const quote = (each: Pattern): string =>
    each instanceof RegExp
      ? mask(String(each))
      : JSON.stringify(mask(Buffer.from(each).toString()));
  return shorten([pattern].flat().map(quote).join(" or "));
}

/** Finds patterns in a bounded window of each stream, including output from before they were asked for. */
export class Matcher {
  readonly #windows: Record<StreamName, ByteWindow> = {
    stdout: new ByteWindow(),
    stderr: new ByteWindow(),
    terminal: new ByteWindow(),
  };
  readonly #waiters = new Map<(outcome: ExpectMatch | "ended") => void, Waiter>();
  readonly #clock: Clock;
  readonly #redact: Mask;
  #closed: boolean = false;

  /**
   * Starts with empty windows.
   *
   * @param clock - Times the waits.
   * @param redact - Hides secrets in what a match gives back.
   */
  constructor(clock: Clock, redact: Mask = NO_MASK) {
    this.#clock = clock;
    this.#redact = redact;
  }

  /**
   * Takes output, and settles the waits that it satisfies, oldest first.
   *
   * @param stream - Its stream.
   * @param data - Borrowed bytes.
   */
  write(stream: StreamName, data: Uint8Array): void {
    // A pending wait must see all of a large piece, joined to what came before it.
    this.#windows[stream].push(
      data,
      MATCH_WINDOW_BYTES + (this.#waiters.size > 0 ? data.length : 0),
    );
    for (const [settle, waiter] of this.#waiters) {
      const match = waiter.streams.includes(stream) && this.#take(stream, waiter.patterns);
      if (match) settle(match);
    }
  }

  /**
   * Waits for a pattern.
   *
   * @param pattern - A validated pattern.
   * @param streams - Where to look.
   * @param options - The limits of this wait.
   * @returns The match, or why there was none.
   */
  async expect(
    pattern: ExpectPattern,
    streams: readonly StreamName[],
    options: ExpectOptions,
  ): Promise<ExpectMatch | Miss> {
    if (options.signal?.aborted) return "aborted";
    const patterns = [pattern].flat();
    for (const stream of streams) {
      const match = this.#take(stream, patterns);
      if (match) return match;
    }
    if (this.#closed) return "ended";
    return waitIn(this.#waiters, this.#clock, options.timeout, options.signal, {
      patterns,
      streams,
    });
  }

  /** Fails every wait. What the windows hold can still be matched. */
  close(): void {
    this.#closed = true;
    for (const settle of this.#waiters.keys()) settle("ended");
  }

  /**
   * Describes a miss.
   *
   * @param pattern - What was looked for.
   * @param streams - Where.
   * @param timeoutMs - The limit that passed, or nothing if the command ended first.
   * @param mask - Hides secrets.
   * @returns The pattern, and the output that came instead.
   */
  describe(
    pattern: ExpectPattern,
    streams: readonly StreamName[],
    timeoutMs: number | undefined,
    mask: Mask,
  ): Phrase {
    const recent = streams.map((stream) => {
      const { bytes } = this.#windows[stream];
      return quoteLastLines(mask(bytes.toString(), bytes.length >= MATCH_WINDOW_BYTES));
    });
    const when = timeoutMs === undefined ? "before the command ended" : `within ${timeoutMs} ms`;
    const miss = verbatim(`did not come on ${streams.join(" or ")} ${when}`);
    const output = recent.join("") || verbatim(" none");
    return phrase`${quotePattern(pattern, mask)} ${miss}. Recent output:${output}`;
  }

  /**
   * Consumes a match from a window.
   *
   * @param stream - The window's stream.
   * @param patterns - The alternatives.
   * @returns The match, if there is one.
   */
  #take(stream: StreamName, patterns: readonly Pattern[]): ExpectMatch | undefined {
    const window = this.#windows[stream];
    const { bytes } = window;
    const found = search(bytes, patterns);
    if (!found) return undefined;
    const { index, start, end, groups } = found;
    window.consume(end);
    return {
      index,
      match: this.#redact(bytes.toString("utf8", start, end)),
      before: this.#redact(bytes.toString("utf8", 0, start)),
      groups: groups.map((group) => group && this.#redact(group)),
      stream,
    };
  }
}
