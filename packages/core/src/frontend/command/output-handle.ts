import type { Readable } from "node:stream";
import type { LiveOutput } from "../../capture/live-output.js";
import { Described } from "../../diagnostics/inspect.js";
import { ConfigurationError } from "../../errors/families.js";
import { phrase } from "../../errors/phrase.js";
import { chooseStreams } from "../../input/streams.js";
import type { CommandResult } from "../../models/command-result.js";
import type {
  EventsOptions,
  LinesOptions,
  ReadableOptions,
  ReadOptions,
} from "../../models/options.js";
import {
  checkEventsOptions,
  checkLinesOptions,
  checkReadableOptions,
  checkReadOptions,
} from "../../models/output-checks.js";
import { stopped } from "../../models/reason.js";
import type { OutputEvent, ReadResult, StreamName } from "../../models/reports.js";
import type { Execution } from "./execution.js";

/** The half of a handle that reads the command's output. `CommandHandle` documents its behaviour. */
export abstract class OutputHandle extends Described {
  readonly #execution: Execution;
  readonly #live: LiveOutput;
  readonly #streams: readonly StreamName[];

  /**
   * Is made as the caller is about to receive it.
   *
   * @param execution - A command that was not submitted through `run`.
   */
  constructor(execution: Execution) {
    super();
    const { request, capture } = execution.io;
    this.#execution = execution;
    this.#live = capture.live as LiveOutput;
    this.#streams = request.streams;
    if (request.background) this.#live.keepLess(false);
    void execution.finished.opened.then(() => {
      if (!request.background) this.#live.keepLess(true);
      this.#live.conclude(execution.result as CommandResult, execution.rejection);
    });
  }

  /**
   * Subscribes to output.
   *
   * @param options - Where to start.
   * @returns The events.
   */
  events(options: EventsOptions = {}): AsyncIterableIterator<OutputEvent> {
    return this.#live.events(checkEventsOptions(options, "options"));
  }

  /**
   * Subscribes to decoded lines.
   *
   * @param options - Which stream, from where, and in what form.
   * @returns The lines.
   * @throws {ConfigurationError} When the command has no such stream.
   */
  lines(options: LinesOptions = {}): AsyncIterableIterator<string> {
    const checked = checkLinesOptions(options, "options");
    return this.#live.lines(
      chooseStreams(checked.stream ?? this.#streams[0], this.#streams),
      checked,
    );
  }

  /**
   * Gives one stream as a Node stream.
   *
   * @param options - Which stream.
   * @returns The `Readable`.
   * @throws {ConfigurationError} When the command has no such stream.
   */
  readable(options: ReadableOptions = {}): Readable {
    const [stream] = chooseStreams(checkReadableOptions(options, "options").stream, this.#streams);
    const execution = this.#execution;
    const { lease } = execution.host;
    const readable = this.#live.readable(stream as StreamName, () => {
      execution.terminate(stopped("was stopped because its readable() was destroyed"));
      lease.abandon(execution);
    });
    lease.addOutput(readable, execution);
    return readable;
  }

  /**
   * Takes the output that is new since the last call.
   *
   * @param options - Which stream, and in what form.
   * @returns The text, and how many bytes are not in it.
   * @throws {ConfigurationError} When the command has no such stream.
   */
  read(options: ReadOptions = {}): ReadResult {
    const { stream, plain = false } = checkReadOptions(options, "options");
    return this.#live.unread.read(chooseStreams(stream, this.#streams), plain);
  }

  /**
   * Reads the terminal's screen.
   *
   * @returns Its rows.
   * @throws {ShellError} When the command has no terminal, or the emulator is not installed.
   */
  async screen(): Promise<string> {
    const { clock, capture } = this.#execution.io;
    const { screen } = this.#live;
    if (!screen)
      throw new ConfigurationError(phrase`screen needs a command that was given option terminal`);
    return screen.show(clock, capture.backpressure);
  }
}
