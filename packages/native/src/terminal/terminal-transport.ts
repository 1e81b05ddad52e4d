import type { TerminalSize } from "@shell-next/core";
import type { StreamPaths, Transport } from "../dialect/transport.js";
import { openPseudoterminal } from "../local/terminal/pseudoterminal.js";
import type { Terminal } from "../machine/channels.js";
import type { MachineConnection } from "../machine/machine.js";
import { Keyboard } from "./keyboard.js";
import { Screen, type ScreenObserver } from "./screen.js";

/**
 * Carries one command's input and output over a pseudoterminal. The interpreter opens the path, makes
 * it the command's controlling terminal, and must survive the hangup that `release` causes.
 */
export class TerminalTransport implements Transport {
  #size: TerminalSize;
  readonly #observer: ScreenObserver;
  readonly #machine: Pick<MachineConnection, "openTerminal">;
  #terminal: Terminal | undefined;
  readonly #keyboard = new Keyboard();
  #screen: Screen | undefined;
  readonly #opening = new AbortController();

  /**
   * Keeps the settings until `open`.
   *
   * @param size - The terminal's first size.
   * @param stdin - False when every read is to see the end of input.
   * @param observer - Gets the `terminal` stream.
   * @param machine - Makes the terminal. The default is the host itself.
   */
  constructor(
    size: TerminalSize,
    stdin: boolean,
    observer: ScreenObserver,
    machine: Pick<MachineConnection, "openTerminal"> = { openTerminal: openPseudoterminal },
  ) {
    this.#machine = machine;
    this.#size = size;
    this.#observer = observer;
    if (!stdin) void this.#keyboard.close();
  }

  /**
   * Makes the terminal.
   *
   * @returns Its device, for all three streams.
   * @throws {CapabilityError} When the optional package is not installed.
   */
  async open(): Promise<StreamPaths> {
    const size = this.#size;
    const terminal = await this.#machine.openTerminal(size, this.#opening.signal);
    this.#terminal = terminal;
    if (this.#size !== size) terminal.resize(this.#size);
    this.#screen = new Screen(terminal, this.#observer);
    this.#keyboard.attach(terminal.input);
    return { stdin: terminal.path, stdout: terminal.path, stderr: undefined };
  }

  /** Stops waiting for the terminal. */
  abandon(): void {
    this.#opening.abort();
  }

  /** Says that the command is in the terminal's foreground. No key is typed before that. */
  start(): void {
    this.#keyboard.start();
  }

  /**
   * Types bytes.
   *
   * @param data - The bytes.
   * @returns How many were taken.
   */
  write(data: Uint8Array): Promise<number> {
    return this.#keyboard.write(data);
  }

  /** Makes every later read see the end of input. */
  closeStdin(): void {
    void this.#keyboard.close();
  }

  /**
   * Holds output back, or lets it flow.
   *
   * @param paused - Which.
   */
  setPaused(paused: boolean): void {
    this.#screen?.setPaused(paused);
  }

  /**
   * Changes the terminal's size.
   *
   * @param size - The new size.
   */
  resize(size: TerminalSize): void {
    this.#size = size;
    this.#terminal?.resize(size);
  }

  /** Says that the command has ended. */
  finish(): void {
    this.#keyboard.end();
    this.#terminal?.letGo();
  }

  /** Waits until all that has been written so far is delivered, even when paused. */
  async flush(): Promise<void> {
    await this.#screen?.flush();
  }

  /** Delivers what has been written, then hangs the terminal up. */
  async release(): Promise<void> {
    this.finish();
    await this.flush();
    this.#screen?.ignore();
    await this.#terminal?.close();
  }
}
