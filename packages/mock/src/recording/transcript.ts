import { isUtf8 } from "node:buffer";
import type { Secrets } from "../scenario/secrets.js";

/** Bytes that passed one way or the other, as Latin-1 text, which loses nothing. */
export interface Transfer {
  readonly channel: "stdout" | "stderr" | "terminal" | "stdin";
  readonly label?: string | undefined;
  bytes: string;
  /** For input: it held a secret, or a part of one, so only the fact that it was sent is kept. */
  hidden?: boolean;
  /** For input: the command stopped reading before it had taken all of it. */
  refused?: boolean;
}

/** What happened to a command, in order: a transfer, or a step that is ready to be written. */
export type LogEvent = Transfer | { readonly step: object };

/**
 * Groups a channel's transfers so that no secret lies across two groups.
 *
 * @param transfers - The channel's transfers, in order.
 * @param secrets - The values to hide.
 * @returns The groups.
 */
function groupBySecret(transfers: readonly Transfer[], secrets: Secrets): Transfer[][] {
  const { maskBytes, reach } = secrets;
  const whole = transfers.map((transfer) => transfer.bytes).join("");
  const groups: Transfer[][] = [];
  let border = 0;
  for (const transfer of transfers) {
    const [left, right] = [
      whole.slice(Math.max(0, border - reach), border),
      whole.slice(border, border + reach),
    ];
    if (maskBytes(left + right) === maskBytes(left) + maskBytes(right)) groups.push([transfer]);
    else (groups.at(-1) as Transfer[]).push(transfer);
    border += transfer.bytes.length;
  }
  return groups;
}

/**
 * Takes the secrets out of a command's transfers, wherever reads and writes happened to split them.
 * Output moves to the earliest of its pieces, so that a replay never holds a prompt back.
 *
 * @param events - Everything that happened to the command. Its transfers are changed in place.
 * @param secrets - The values to hide.
 */
export function hideSecrets(events: readonly LogEvent[], secrets: Secrets): void {
  for (const channel of ["stdout", "stderr", "terminal", "stdin"]) {
    const transfers = events.filter(
      (item): item is Transfer => "channel" in item && item.channel === channel,
    );
    for (const group of groupBySecret(transfers, secrets)) {
      const bytes = group.map((transfer) => transfer.bytes).join("");
      const masked = secrets.maskBytes(bytes);
      for (const [index, transfer] of group.entries()) {
        transfer.hidden ||= masked !== bytes;
        transfer.bytes = index === 0 ? masked : "";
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
