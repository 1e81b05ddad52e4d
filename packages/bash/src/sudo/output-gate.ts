import type { StreamName } from "@shell-next/core";
import type { CommandObserver } from "@shell-next/core/driver";

/** Bytes of output that are remembered: sudo's longest refusal, after a hundred warnings. */
const REMEMBERED_BYTES: number = 16_384;

/**
 * Watches the start of a command's output. `sudo -n` and its command share a status and a stderr, so
 * only the exact words of a refusal, and nothing else, show that the command never ran.
 */
export class OutputGate {
  readonly #observer: CommandObserver;
  /** The stream on which sudo's stderr arrives. */
  readonly #stream: StreamName;
  /** All output so far, one character a byte; undefined once it cannot be a refusal. */
  #said: string | undefined = "";
  /** The refusal that output is being held back for. */
  #expected: string | undefined;

  /**
   * Starts open.
   *
   * @param observer - Gets the output.
   * @param stream - The stream on which sudo's stderr arrives.
   */
  constructor(observer: CommandObserver, stream: StreamName) {
    this.#observer = observer;
    this.#stream = stream;
  }

  /** The output so far, less a terminal's carriage returns, if it could be sudo's own. */
  get said(): string | undefined {
    return this.#said?.includes("sudo") ? this.#said.replaceAll("\r", "") : undefined;
  }

  /**
   * Holds output back for as long as it is the start of a refusal.
   *
   * @param refusal - Its words.
   */
  expect(refusal: string): void {
    this.#expected = refusal;
  }

  /**
   * Takes output.
   *
   * @param stream - Its stream.
   * @param data - The bytes, only borrowed.
   */
  output(stream: StreamName, data: Uint8Array): void {
    const said = this.#said;
    const fits = said !== undefined && said.length + data.length <= REMEMBERED_BYTES;
    const next =
      fits && stream === this.#stream ? said + Buffer.from(data).toString("latin1") : undefined;
    if (next === undefined || !this.#expected?.startsWith(next.replaceAll("\r", ""))) {
      this.open();
      this.#observer.output(stream, data);
    }
    this.#said = next;
  }

  /** Delivers what was held back, since it was the command's own. */
  open(): void {
    if (this.#expected === undefined) return;
    this.#expected = undefined;
    if (this.#said) this.#observer.output(this.#stream, Buffer.from(this.#said, "latin1"));
  }

  /** Forgets a refusal, so that none of it is captured. */
  discard(): void {
    this.#expected = undefined;
    this.#said = "";
  }
}
