import type { StreamName } from "@shell-next/core";
import type { CommandObserver } from "@shell-next/core/driver";
import { phrase, plainError } from "@shell-next/core/internal";
import type { MockData } from "../scenario/expectation.js";
import { type Coroutine, type Wait, Wakeup } from "./coroutine.js";
import { PIPE_BYTES } from "./input-pipe.js";

/** The part of an observer that hears of output. */
export type OutputObserver = Pick<CommandObserver, "output" | "ended">;

/**
 * Finds where a stream's data goes.
 *
 * @param streams - The request's streams.
 * @param stream - The stream that the command writes to.
 * @returns The same, or the one stream of a terminal or of `mergeStderr`.
 */
export function routeStream(
  streams: readonly StreamName[],
  stream: StreamName | undefined,
): StreamName {
  return streams.find((name) => name === stream) ?? (streams[0] as StreamName);
}

/** A command's output, routed to the streams that were asked for. */
export class OutputWriter {
  readonly #observer: OutputObserver;
  readonly #streams: readonly StreamName[];
  readonly #turn: Wait;
  readonly #faults = new Map<StreamName, "truncated" | "failed" | "held">();
  #paused = false;
  readonly #pauseChanged = new Wakeup();

  /**
   * Starts with the output flowing.
   *
   * @param observer - Where output goes.
   * @param streams - The request's streams.
   * @param turn - A wait that lets the app react.
   */
  constructor(observer: OutputObserver, streams: readonly StreamName[], turn: Wait) {
    this.#observer = observer;
    this.#streams = streams;
    this.#turn = turn;
  }

  /**
   * Writes data a pipeful at a time, so that subscribers and backpressure work as they really do.
   *
   * @param stream - The stream that the command writes to.
   * @param data - The data.
   * @param logicalStream - The label for its events.
   * @returns The coroutine.
   */
  *write(stream: StreamName | undefined, data: MockData, logicalStream?: string): Coroutine {
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    for (let at = 0; at < bytes.length; at += PIPE_BYTES) {
      if (at > 0) yield this.#turn;
      while (this.#paused) {
        yield this.#pauseChanged.wait;
        yield this.#turn;
      }
      this.#observer.output(
        routeStream(this.#streams, stream),
        bytes.subarray(at, at + PIPE_BYTES),
        logicalStream,
      );
    }
  }

  /**
   * Holds output back, or lets it flow.
   *
   * @param paused - Which.
   */
  setPaused(paused: boolean): void {
    this.#paused = paused;
    this.#pauseChanged.notify();
  }

  /**
   * Decides how a stream will end.
   *
   * @param stream - The stream that the command writes to.
   * @param fault - What goes wrong with it.
   */
  injectFault(stream: StreamName | undefined, fault: "truncated" | "failed" | "held"): void {
    this.#faults.set(routeStream(this.#streams, stream), fault);
    if (fault === "failed")
      this.#observer.ended(
        routeStream(this.#streams, stream),
        fault,
        plainError(phrase`the scenario made the read fail`),
      );
  }

  /** Ends every stream that is still open, and that nothing else holds. */
  end(): void {
    for (const stream of this.#streams) {
      const fault = this.#faults.get(stream) ?? "eof";
      if (fault === "eof" || fault === "truncated") this.#observer.ended(stream, fault);
    }
  }
}
