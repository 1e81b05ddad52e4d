import { isUtf8 } from "node:buffer";
import type { Rewriter } from "./rewriter.js";

/** Bytes that passed one way or the other, as Latin-1 text, which loses nothing. */
export interface Chunk {
  readonly channel: "stdout" | "stderr" | "terminal" | "stdin";
  readonly label?: string | undefined;
  bytes: string;
  /** For input: it held a secret, or a part of one, so only the fact that it was sent is kept. */
  hidden?: boolean;
  /** For input: the command stopped reading before it had taken all of it. */
  refused?: boolean;
}

/** What happened to a command, in order: a chunk, or a step that is ready to be written. */
export type LogEvent = Chunk | { readonly step: object };

/**
 * Groups a channel's chunks so that no secret, nor a placeholder's value, lies across two groups.
 *
 * @param chunks - The channel's chunks, in order.
 * @param rewriter - Knows those values.
 * @returns The groups.
 */
function groupWholeValues(chunks: readonly Chunk[], rewriter: Rewriter): Chunk[][] {
  const { bytes: rewrite, reach } = rewriter;
  const whole = chunks.map((chunk) => chunk.bytes).join("");
  const groups: Chunk[][] = [];
  let border = 0;
  for (const chunk of chunks) {
    const [left, right] = [
      whole.slice(Math.max(0, border - reach), border),
      whole.slice(border, border + reach),
    ];
    if (rewrite(left + right) === rewrite(left) + rewrite(right)) groups.push([chunk]);
    else (groups.at(-1) as Chunk[]).push(chunk);
    border += chunk.bytes.length;
  }
  return groups;
}

/**
 * Picks one channel's chunks.
 *
 * @param events - Everything that happened to a command.
 * @param channel - The channel.
 * @returns Its chunks, in order.
 */
export function chunksOn(events: readonly LogEvent[], channel: string): Chunk[] {
  return events.filter((item): item is Chunk => "channel" in item && item.channel === channel);
}

/**
 * Masks secrets and puts placeholders in, wherever reads and writes happened to split their values.
 * Output moves to the earliest of its pieces, so that a replay never holds a prompt back.
 *
 * @param events - Everything that happened to the command. Its chunks are changed in place.
 * @param rewriter - Knows the values.
 */
export function rewriteChunks(events: readonly LogEvent[], rewriter: Rewriter): void {
  for (const channel of ["stdout", "stderr", "terminal", "stdin"]) {
    for (const group of groupWholeValues(chunksOn(events, channel), rewriter)) {
      const bytes = group.map((chunk) => chunk.bytes).join("");
      const hasSecret = channel === "stdin" && rewriter.secrets.maskBytes(bytes) !== bytes;
      for (const [index, chunk] of group.entries()) {
        chunk.hidden ||= hasSecret;
        chunk.bytes = index === 0 ? rewriter.bytes(bytes) : "";
      }
    }
  }
}

/**
 * Writes what happened as steps.
 *
 * @param events - What happened, without secrets.
 * @returns Steps for JSON, with bytes as text where they are UTF-8, and otherwise as base64.
 */
export function toSteps(events: readonly LogEvent[]): object[] {
  return events.flatMap((item) => {
    if ("step" in item) return item.step;
    if (item.refused) return { closeStdin: true };
    if (item.channel === "stdin" && item.hidden) return { receiveAny: "send" };
    const bytes = Buffer.from(item.bytes, "latin1");
    const data = isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString("base64") };
    if (bytes.length === 0) return [];
    if (item.channel === "stdin") return { receive: data };
    return {
      emit: data,
      stream: item.channel === "stderr" ? "stderr" : undefined,
      logicalStream: item.label,
    };
  });
}
