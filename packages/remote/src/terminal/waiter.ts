import frames from "../agent/frames.bash?raw";
import program from "../agent/program.bash?raw";
import waiter from "../agent/waiter.bash?raw";
import { type Argument, toBytes } from "../link/link.js";

/** The waiter's script, which is the first word that it is sent. */
export const WAITER_SCRIPT: string = [frames, program, waiter].join("\n");

/**
 * Reads that script from a FIFO, and runs it. The FIFO is first opened for writing too, so that
 * opening it cannot block. It must be this user's, in case the connection has reached another machine.
 */
const LOADER = [
  'fifo=$(echo "$1" | PATH=$PATH:/usr/bin:/bin base64 -d)',
  '[[ -p $fifo && -O $fifo ]] || { echo "the second connection does not see the files of the first"; exit 1; }',
  'exec 6<>"$fifo" 5<"$fifo" 6>&-',
  'LC_ALL=C read -r -d "" -u 5 code && eval "$code"',
].join("; ");

/**
 * Writes the arguments that make a Bash a terminal's waiter.
 *
 * @param fifo - Where it is to read the host's words. It goes as base64, which any login shell can quote.
 * @returns The arguments.
 */
export function waiterArguments(fifo: string): string[] {
  return ["--norc", "-p", "-c", LOADER, "bash", Buffer.from(fifo).toString("base64")];
}

/**
 * Encodes words for a waiter.
 *
 * @param words - The words, which hold no NUL.
 * @returns Their bytes, each ended by a NUL.
 */
export function encodeWords(words: readonly Argument[]): Buffer {
  return Buffer.concat(words.flatMap((word) => [toBytes(word), Buffer.of(0)]));
}
