import type { StreamName } from "@shell-next/core";
import type { CommandObserver } from "@shell-next/core/driver";

/** Bytes of output that are remembered: sudo's longest refusal, after a hundred warnings. */
const REMEMBERED_BYTES: number = 16_384;

/**
 * Watches the start of a command's output, to keep sudo's own words out of it. `sudo -n` and its
 * command share a status and a stderr, so only the exact words of a refusal show that the command never ran.
 */
export class OutputGate {
  readonly #observer: Pick<CommandObserver, "output">;
  /** The stream on which sudo's stderr arrives. */
  readonly #stream: StreamName;
  /** All output so far, one character a byte; undefined once it cannot be sudo's own. */
  #said: string | undefined = "";
  /** Tells whether the output so far is to be held back. It is undefined while the gate is open. */
  #holds: ((said: string) => boolean) | undefined;

  /**
   * Starts open.
   *
   * @param observer - Gets the output.
   * @param stream - The stream on which sudo's stderr arrives.
   */
  constructor(observer: Pick<CommandObserver, "output">, stream: StreamName) {
    this.#observer = observer;
    this.#stream = stream;
  }

  /** The output so far, less a terminal's carriage returns, if its last line could be sudo's own. */
  get said(): string | undefined {
    const said = this.#said?.replaceAll("\r", "");
    return /^sudo.*\n(?!.)/m.test(said ?? "") ? said : undefined;
  }

  /**
   * Holds output back for as long as it is the start of a refusal.
   *
   * @param refusal - Its words.
   */
  expectRefusal(refusal: string): void {
    this.#holds = (said) => refusal.startsWith(said.replaceAll("\r", ""));
  }

  /**
   * Holds output back until `discard`, since sudo is about to ask for a password.
   *
   * @param prompt - What it will ask with.
   * @returns Resolves once it has.
   */
  expectPrompt(prompt: string): Promise<void> {
    return new Promise((resolve) => {
      this.#holds = (said) => {
        if (said.includes(prompt)) resolve();
        return true;
      };
    });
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
    if (next === undefined || !this.#holds?.(next)) {
      this.open();
      this.#observer.output(stream, data);
    }
    this.#said = next;
  }

  /** Delivers what was held back, since it was the command's own. */
  open(): void {
    if (this.#holds === undefined) return;
    this.#holds = undefined;
    if (this.#said) this.#observer.output(this.#stream, Buffer.from(this.#said, "latin1"));
  }

  /** Forgets sudo's words, so that none of them is captured. */
  discard(): void {
    this.#holds = undefined;
    this.#said = "";
  }
}
