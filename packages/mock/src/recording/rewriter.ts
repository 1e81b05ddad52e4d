import { changeText } from "../placeholders/bindings.js";
import type { PlaceholderDetector } from "../placeholders/detection.js";
import type { Secrets } from "../scenario/secrets.js";

/** Turns what really passed into what a recording keeps: secrets are masked, and then placeholders put in. */
export class Rewriter {
  readonly secrets: Secrets;
  readonly #detector: PlaceholderDetector;

  /**
   * Uses both as they stand at each call.
   *
   * @param secrets - The values to hide.
   * @param detector - The values that differ from run to run.
   */
  constructor(secrets: Secrets, detector: PlaceholderDetector) {
    this.secrets = secrets;
    this.#detector = detector;
  }

  /** The most bytes that one secret or value, and the character on each side of it, can take up. */
  get reach(): number {
    const utf8BytesPerCharacter = 3;
    return Math.max(this.secrets.reach, (this.#detector.longest + 1) * utf8BytesPerCharacter);
  }

  /**
   * Rewrites text.
   *
   * @param text - The text.
   * @returns What may be written.
   */
  readonly text = (text: string): string => this.#detector.apply(this.secrets.mask(text));

  /**
   * Rewrites bytes.
   *
   * @param bytes - The bytes, as Latin-1.
   * @returns What may be written, as Latin-1.
   */
  readonly bytes = (bytes: string): string =>
    changeText(Buffer.from(this.secrets.maskBytes(bytes), "latin1"), (text) =>
      this.#detector.apply(text),
    ).toString("latin1");
}
