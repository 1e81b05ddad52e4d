import { CapabilityError } from "../errors/families.js";
import { phrase, verbatim } from "../errors/phrase.js";
import type { TerminalSize } from "../models/reports.js";
import type { Backpressure } from "./backpressure.js";

/** The part of xterm's `Terminal` that is needed. */
interface Emulator {
  readonly rows: number;
  readonly buffer: {
    readonly active: {
      getLine(row: number): { translateToString(trimRight: boolean): string };
    };
  };
  write(data: Uint8Array | string, written: () => void): void;
  resize(columns: number, rows: number): void;
}

/** Makes an emulator. */
export type EmulatorClass = new (options: object) => Emulator;

/** The optional peer. The name is not written in the import, so that bundlers leave it for run time. */
const EMULATOR_PACKAGE: string = "@xterm/headless";

/**
 * Loads the terminal emulator.
 *
 * @returns Its class.
 * @throws {CapabilityError} When it is not installed.
 */
export async function loadEmulator(): Promise<EmulatorClass> {
  try {
    const loaded = await import(EMULATOR_PACKAGE);
    // Node puts this package's exports under `default`, and Babel, as in Jest, at the top.
    return { ...loaded, ...loaded.default }.Terminal;
  } catch (cause) {
    throw new CapabilityError(
      phrase`screen() needs an optional package: npm install ${verbatim(EMULATOR_PACKAGE)}`,
      { cause },
    );
  }
}

/** Plays a terminal command's output on an emulator, which works through it in the background. */
export class Screen {
  readonly #emulator: Emulator;
  readonly #backpressure: Backpressure;
  #waitingBytes: number = 0;

  /**
   * Starts blank.
   *
   * @param Terminal - The emulator's class.
   * @param size - The terminal's first size.
   * @param backpressure - Told how far behind the emulator is.
   */
  constructor(Terminal: EmulatorClass, size: TerminalSize, backpressure: Backpressure) {
    const { columns: cols, rows } = size;
    const quiet = { logLevel: "off", allowProposedApi: true };
    this.#emulator = new Terminal({ cols, rows, scrollback: 0, ...quiet });
    this.#backpressure = backpressure;
  }

  /**
   * Queues output.
   *
   * @param data - Borrowed bytes.
   */
  write(data: Uint8Array): void {
    const { length } = data;
    this.#count(length);
    this.#emulator.write(Buffer.from(data), () => this.#count(-length));
  }

  /**
   * Changes the size, after the output so far.
   *
   * @param size - The new size.
   */
  resize(size: TerminalSize): void {
    this.#emulator.write("", () => this.#emulator.resize(size.columns, size.rows));
  }

  /**
   * Reads the screen, once the output so far has been played.
   *
   * @returns Its rows, without the blanks at the end of each and at the bottom.
   */
  async show(): Promise<string> {
    await new Promise<void>((resolve) => this.#emulator.write("", resolve));
    const { rows, buffer } = this.#emulator;
    return Array.from({ length: rows }, (_, row) =>
      buffer.active.getLine(row).translateToString(true).trimEnd(),
    )
      .join("\n")
      .trimEnd();
  }

  /**
   * Reports a change in the backlog.
   *
   * @param bytes - How many bytes were queued or, if negative, played.
   */
  #count(bytes: number): void {
    this.#waitingBytes += bytes;
    this.#backpressure.report(this, this.#waitingBytes);
  }
}
