import { Secrets } from "../scenario/secrets.js";

/** Bytes of input and output in one recording: far over any fixture, and small enough for one JSON text. */
export const MAX_BYTES: number = 64 * 1024 * 1024;

/** What the logs of all sessions in one recording share. */
export class RunLog {
  readonly secrets = new Secrets();
  /** How much input and output there has been. */
  bytes = 0;
  #calls = 0;

  /**
   * Numbers a call.
   *
   * @returns A number higher than any before it, from 1.
   */
  nextOrder(): number {
    return ++this.#calls;
  }

  /**
   * Counts data against the limit, and lets go of it once that is passed.
   *
   * @param data - Input or output.
   * @returns A copy, as Latin-1.
   */
  keep(data: Uint8Array): string {
    this.bytes += data.length;
    return this.bytes > MAX_BYTES ? "" : Buffer.from(data).toString("latin1");
  }
}
