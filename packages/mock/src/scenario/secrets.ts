import { createMask, type Mask } from "@shell-next/core/internal";
import type { MockData } from "./expectation.js";

/** The most bytes that quoting turns one into: a line feed in a heredoc, written through a terminal. */
const MAX_QUOTED_BYTES: number = 10;

/** The values to hide, which grow as the app configures, sends and provides them. */
export class Secrets {
  readonly #texts: string[] = [];
  readonly #bytes: string[] = [];
  /** Hides them in text. */
  readonly mask: Mask = createMask(this.#texts);
  /** Hides them in bytes that were decoded as Latin-1, which loses nothing. */
  readonly maskBytes: Mask = createMask(this.#bytes, this.#texts);

  /** The most bytes that one can take up, however it is quoted. */
  get reach(): number {
    return (
      MAX_QUOTED_BYTES * this.#bytes.reduce((most, secret) => Math.max(most, secret.length), 0)
    );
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
