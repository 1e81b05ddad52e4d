import type { TerminalSize } from "@shell-next/core";
import type { Awaitable } from "@shell-next/core/driver";
import type { StreamPaths, Transport } from "@shell-next/native";

/** A transport whose input waits until the command is about to run, so that a refusal uses none. */
export class HeldInput implements Transport {
  /** Resolves to true once the command is about to run, or to false once it never will. */
  readonly started: Promise<boolean>;
  readonly #inner: Transport;
  /** The same, after the payload has been sent. */
  readonly #flowing: Promise<boolean>;
  #decide!: (flows: boolean) => void;
  #payload: Uint8Array | undefined;

  /**
   * Starts with input held.
   *
   * @param inner - The real transport.
   * @param stdin - Whether the caller has input.
   */
  constructor(inner: Transport, stdin: boolean) {
    this.#inner = inner;
    this.started = new Promise<boolean>((resolve) => {
      this.#decide = resolve;
    });
    this.#flowing = this.started.then(async (flows) => {
      if (flows && this.#payload) {
        await inner.write(this.#payload, false);
        if (!stdin) inner.closeStdin();
      }
      return flows;
    });
  }

  /**
   * Lets input flow.
   *
   * @param payload - Bytes to send first, if any.
   */
  start(payload: Uint8Array | undefined): void {
    this.#payload = payload;
    this.#decide(true);
  }

  /**
   * Opens the real transport.
   *
   * @returns Its paths.
   */
  open(): Awaitable<StreamPaths> {
    return this.#inner.open();
  }

  /** Stops waiting for the real transport to open. */
  abandon(): void {
    this.#inner.abandon?.();
  }

  /**
   * Sends input, once it may flow.
   *
   * @param data - The bytes.
   * @param secret - Whether they are a secret.
   * @returns How many were taken.
   */
  async write(data: Uint8Array, secret: boolean): Promise<number> {
    return (await this.#flowing) ? this.#inner.write(data, secret) : 0;
  }

  /** Ends the input, once it may flow. */
  closeStdin(): void {
    void this.#flowing.then((flows) => flows && this.#inner.closeStdin());
  }

  /**
   * Holds output back, or lets it flow.
   *
   * @param paused - Whether to hold it.
   */
  setPaused(paused: boolean): void {
    this.#inner.setPaused(paused);
  }

  /**
   * Resizes the terminal.
   *
   * @param size - The new size.
   */
  resize(size: TerminalSize): void {
    this.#inner.resize?.(size);
  }

  /**
   * Says that the command has ended.
   *
   * @returns A promise, if output is still on its way.
   */
  finish(): Awaitable<void> {
    this.#decide(false);
    return this.#inner.finish();
  }

  /**
   * Frees the real transport.
   *
   * @returns A promise, if that takes time.
   */
  release(): Awaitable<void> {
    this.#decide(false);
    return this.#inner.release();
  }
}
