import type { Place } from "./form-search.js";
import { searchesFor } from "./secret-search.js";

/** Stands in for a secret. Its length is fixed so that it says nothing of the secret's. */
export const MASKED: string = "***";

/** Lists of secrets. Each is read at every use, so it may grow, but must not otherwise change. */
export type SecretLists = readonly (readonly string[])[];

/**
 * Masks the secrets in one stream of bytes, wherever its pieces happen to split them. Secrets that
 * overlap are hidden as one, so that neither exposes a part of the other.
 */
export class Redactor {
  readonly #lists: SecretLists;
  /** The last bytes, which could be the start of a secret. */
  #held: Uint8Array = new Uint8Array();
  /** How many of those are also the end of a secret that has been masked. */
  #hidden: number = 0;

  /**
   * Starts before the first byte.
   *
   * @param lists - The secrets.
   */
  constructor(lists: SecretLists) {
    this.#lists = lists;
  }

  /** Whether bytes are being held back. */
  get isHolding(): boolean {
    return this.#held.length > 0;
  }

  /**
   * Takes the next piece.
   *
   * @param data - Borrowed bytes.
   * @returns What can be shown now, which may share memory with `data`.
   */
  write(data: Uint8Array): Uint8Array {
    const bytes = this.isHolding ? Buffer.concat([this.#held, data]) : data;
    const places: Place[] = [];
    return this.#release(bytes, places, this.#scan(bytes, places));
  }

  /**
   * Gives up waiting for the rest of a secret.
   *
   * @returns The bytes that were held back.
   */
  flush(): Uint8Array {
    const places: Place[] = [];
    this.#scan(this.#held, places);
    return this.#release(this.#held, places, this.#held.length);
  }

  /**
   * Masks a whole text.
   *
   * @param bytes - The text.
   * @param cut - Whether it is a piece of something longer, so that a part of a secret at either edge counts.
   * @returns The same array if it holds no secret; otherwise the masked text.
   */
  whole(bytes: Uint8Array, cut: boolean): Uint8Array {
    const places: Place[] = [];
    const open = this.#scan(bytes, places);
    for (const search of cut ? this.#lists.flatMap(searchesFor) : [])
      places.push([0, search.scanCutStart(bytes)], [open, bytes.length]);
    const found = places.filter(([start, end]) => start < end);
    return found.length > 0 ? this.#release(bytes, found, bytes.length) : bytes;
  }

  /**
   * Runs every search.
   *
   * @param bytes - The text.
   * @param places - Gets the place of each secret.
   * @returns The offset from which later bytes could still complete one.
   */
  #scan(bytes: Uint8Array, places: Place[]): number {
    return this.#lists
      .flatMap(searchesFor)
      .reduce((open, search) => Math.min(open, search.scan(bytes, places)), bytes.length);
  }

  /**
   * Masks the bytes that are settled, and holds back the rest, which are searched again next time.
   *
   * @param bytes - The text.
   * @param places - Its secrets.
   * @param settled - How many bytes no secret that is still to come can include.
   * @returns Those bytes, masked.
   */
  #release(bytes: Uint8Array, places: Place[], settled: number): Uint8Array {
    const pieces: Uint8Array[] = [];
    let shownFrom = this.#hidden;
    for (const [start, end] of places.sort(([left], [right]) => left - right)) {
      if (start >= settled) break;
      if (start >= shownFrom) pieces.push(bytes.subarray(shownFrom, start), Buffer.from(MASKED));
      shownFrom = Math.max(shownFrom, end);
    }
    const rest = bytes.subarray(shownFrom, settled);
    this.#held = new Uint8Array(bytes.subarray(settled));
    this.#hidden = Math.max(0, shownFrom - settled);
    return pieces.length > 0 ? Buffer.concat([...pieces, rest]) : rest;
  }
}
