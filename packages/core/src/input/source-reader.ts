import type { ReadStream } from "node:fs";
import type { Readable } from "node:stream";
import { COMMAND_OUTPUT } from "../capture/readable-sink.js";
import type { InputSource } from "../models/options.js";

/** Reads the pieces of option `input`, one at a time. */
export interface SourceReader {
  /** Waits for a piece or the end, and rejects if the source fails. */
  next(): Promise<{ readonly done?: boolean; readonly value?: unknown }>;
  /** Returns a piece that came too late for the command, where the source can take one back. */
  putBack?(piece: unknown): void;
  /** Lets go of the source at once, even while `next` is waiting. */
  release(): void;
}

/** Listens for an error that nobody needs to hear of. */
function ignore(): void {}

/**
 * Tells a Node stream by its shape, so that core need not load `node:stream`.
 *
 * @param source - The source.
 * @returns Whether it is one.
 */
function isNodeStream(source: InputSource): source is Readable {
  return typeof (source as Partial<Readable>).pipe === "function";
}

/**
 * Reads a Node stream and leaves it usable. Its own iterator would destroy it, and could not be
 * stopped while waiting without taking the next chunk from whoever reads after.
 *
 * @param stream - The stream.
 * @returns The reader.
 */
function readNodeStream(stream: Readable): SourceReader {
  const wasFlowing = stream.readableFlowing === true;
  const pieces: unknown[] = [];
  let ending: { readonly error: unknown } | undefined;
  let wake = ignore;
  const onData = (piece: unknown): void => {
    pieces.push(piece);
    stream.pause();
    wake();
  };
  const { finished } = process.getBuiltinModule("node:stream");
  const stopWatching = finished(stream, { writable: false }, (error) => {
    ending = { error };
    wake();
  });
  // Whoever kept the stream flowing has seen the piece already.
  const putBack = (piece: unknown): void => {
    if (!wasFlowing && !stream.readableEnded) stream.unshift(piece);
  };
  stream.on("data", onData);
  return {
    putBack,
    next: async () => {
      if (pieces.length === 0 && !ending) {
        await new Promise<void>((resolve) => {
          wake = resolve;
          stream.resume();
        });
      }
      if (pieces.length > 0) return { value: pieces.shift() };
      if (ending?.error) throw ending.error;
      return { done: true };
    },
    release: () => {
      stopWatching();
      // process.stdin lets the host exit only after a pause event, which a paused stream does not emit.
      stream.off("data", onData).resume();
      if (!wasFlowing) stream.pause();
      while (pieces.length > 0) putBack(pieces.pop());
      wake();
    },
  };
}

/**
 * Keeps a stream's error from ending the host while nobody reads it. Reading reports it later.
 *
 * @param source - The source of a command that may have to queue.
 */
export function guardSource(source: InputSource): void {
  if (isNodeStream(source)) source.off("error", ignore).on("error", ignore);
}

/**
 * Starts to read a source.
 *
 * @param source - The source.
 * @returns The reader.
 * @throws {TypeError} For a web stream that something else is reading.
 */
export function readSource(source: InputSource): SourceReader {
  if (isNodeStream(source)) return readNodeStream(source);
  if (typeof (source as Partial<ReadableStream>).getReader === "function") {
    const reader = (source as ReadableStream).getReader();
    return { next: () => reader.read(), release: () => reader.releaseLock() };
  }
  const iterator =
    typeof source === "string" || source instanceof Uint8Array
      ? [source].values()
      : source[Symbol.asyncIterator]();
  return {
    next: async () => iterator.next(),
    release: () => void (async () => iterator.return?.())().catch(ignore),
  };
}

/**
 * Tells a source that waits for the host's own work from one that waits for a command or a person.
 *
 * @param source - The source.
 * @returns Whether a virtual clock should stand still while it is being waited for.
 */
export function isHostWork(source: InputSource): boolean {
  return !(COMMAND_OUTPUT in Object(source) || "setRawMode" in Object(source));
}

/**
 * Destroys a stream that exists only to be this command's input, and would otherwise hold a file or
 * another command for ever. Any other stream is its owner's to reuse or destroy.
 *
 * @param source - Option `input`, valid or not, of a command that has ended or was refused.
 */
export function closeSource(source: unknown): void {
  const stream: ReadStream & { autoClose?: boolean } = Object(source);
  if (!(COMMAND_OUTPUT in stream || (stream.path && stream.autoClose))) return;
  guardSource(stream);
  stream.destroy();
}
