import type { Clock } from "../contract/runtime.js";
import type { OutputEvent, TerminalSize } from "../models/reports.js";
import type { Backpressure } from "./backpressure.js";
import { type EmulatorClass, loadEmulator, Screen } from "./screen.js";
import type { StreamCapture } from "./stream-capture.js";
import type { StreamLog } from "./stream-log.js";

/** Stands in for a terminal command's screen until somebody looks, and then catches up on its output. */
export class ScreenView {
  readonly #log: StreamLog;
  readonly #capture: StreamCapture;
  readonly #size: TerminalSize;
  /** Each size that the terminal has had, by the offset from which it held. */
  readonly #sizes = new Map<number, TerminalSize>();
  #screen: Screen | undefined;

  /**
   * Loads no emulator yet.
   *
   * @param log - The terminal stream's events.
   * @param capture - Its tail.
   * @param size - The terminal's size, which changes when it is resized.
   */
  constructor(log: StreamLog, capture: StreamCapture, size: TerminalSize) {
    this.#log = log;
    this.#capture = capture;
    this.#size = size;
    this.resized();
  }

  /**
   * Takes output.
   *
   * @param data - Borrowed bytes.
   */
  write(data: Uint8Array): void {
    this.#screen?.write(data);
  }

  /** Takes note of the terminal's new size. */
  resized(): void {
    if (this.#screen) this.#screen.resize({ ...this.#size });
    else this.#sizes.set(this.#capture.received, { ...this.#size });
  }

  /**
   * Reads the screen.
   *
   * @param clock - The session's clock, which must not run on meanwhile if it is virtual.
   * @param backpressure - Told how far behind the emulator is.
   * @returns Its rows.
   * @throws {CapabilityError} When the emulator is not installed.
   */
  async show(clock: Clock, backpressure: Backpressure): Promise<string> {
    const hold = clock.hold?.();
    try {
      const Terminal = await loadEmulator();
      this.#screen ??= this.#catchUp(Terminal, backpressure);
      return await this.#screen.show();
    } finally {
      hold?.cancel();
    }
  }

  /**
   * Plays the output so far: all of it if it has been kept, and otherwise its tail.
   *
   * @param Terminal - The emulator's class.
   * @param backpressure - Told how far behind the emulator is.
   * @returns The screen.
   */
  #catchUp(Terminal: EmulatorClass, backpressure: Backpressure): Screen {
    const log = this.#log;
    const screen = new Screen(Terminal, this.#size, backpressure);
    if (log.start.lost) screen.write(this.#capture.tail);
    for (let index = 0; !log.start.lost && index < log.now.index; index++) {
      const { offset, data } = log.get(index) as OutputEvent;
      const size = this.#sizes.get(offset);
      if (size) screen.resize(size);
      screen.write(data);
    }
    screen.resize({ ...this.#size });
    return screen;
  }
}
