import { createMask, type Mask } from "@shell-next/core/internal";
import type { MockData } from "./expectation.js";

/** The values to hide, which grow as the app configures, sends and provides them. */
export class Secrets {
  readonly #texts: string[] = [];
  readonly #bytes: string[] = [];
  /** Hides them in text. */
  readonly mask: Mask = createMask(this.#texts);
  /** Hides them in bytes that were decoded as Latin-1, which loses nothing. */
  readonly maskBytes: Mask = createMask(this.#bytes);

  /** The most bytes that one can take up, even with each line feed written as CRLF. */
  get reach(): number {
    return 2 * this.#bytes.reduce((most, secret) => Math.max(most, secret.length), 0);
  }

  /**
   * Adds a secret.
   *
   * @param secret - The value. A line ending after it is no part of it.
   */
  add(secret: MockData): void {
    const bytes = Buffer.from(secret)
      .toString("latin1")
      .replace(/\r?\n$/, "");
    if (this.#bytes.includes(bytes)) return;
    this.#bytes.push(bytes);
    this.#texts.push(Buffer.from(bytes, "latin1").toString());
  }
}
