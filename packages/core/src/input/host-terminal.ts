import type { ReadStream, WriteStream } from "node:tty";
import type { Clock, Timer } from "../contract/runtime.js";
import type { Redactor } from "../diagnostics/redactor.js";
import { CapabilityError } from "../errors/families.js";
import { phrase } from "../errors/phrase.js";
import type { TerminalSize } from "../models/reports.js";
import { DEFAULT_TERMINAL } from "../models/settings.js";
import { Latch } from "../time/latch.js";
import { TerminalModes } from "./terminal-modes.js";

/** The signals that end a host without its `exit` event. */
const FATAL_SIGNALS: readonly NodeJS.Signals[] = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"];

/**
 * Milliseconds for which the possible start of a secret is held back. The rest of one that is being
 * printed comes sooner, and a person who is typing does not notice the wait.
 */
const HOLD_MS: number = 30;

/** The command that has the host's terminal. There is one terminal for all sessions. */
let holder: HostTerminal | undefined;

/**
 * Finds the terminal that the host runs in.
 *
 * @returns Where its output goes, if the host has one to read from and write to.
 */
export function findHostDisplay(): WriteStream | undefined {
  if (!process.stdin.isTTY) return undefined;
  return [process.stdout, process.stderr].find((stream) => stream.isTTY);
}

/**
 * Lends the host's terminal to a command that has a terminal of its own, as `ssh -t` does: keys pass
 * through untouched, output is shown, and the size is followed.
 */
export class HostTerminal {
  readonly keyboard: ReadStream = process.stdin;
  /** Opens when the keyboard is the command's to read. */
  readonly raw: Latch = new Latch();
  readonly #display: WriteStream;
  readonly #clock: Clock;
  readonly #redactor: Redactor | undefined;
  readonly #modes: TerminalModes = new TerminalModes();
  #release: Timer | undefined;
  /** What takes each listener off again. */
  readonly #listeners: (() => void)[] = [];
  /** Puts the keyboard's mode back, once it has been changed. */
  #restoreKeyboard: (() => void) | undefined;
  #lastCharacter: string = "";

  /**
   * Changes nothing until `take`.
   *
   * @param display - Where output goes.
   * @param clock - The session's clock.
   * @param redactor - Masks what is shown, if that is wanted.
   */
  constructor(display: WriteStream, clock: Clock, redactor: Redactor | undefined) {
    this.#display = display;
    this.#clock = clock;
    this.#redactor = redactor;
  }

  /** The terminal's size now. One that nobody has sized reports zeros. */
  get size(): TerminalSize {
    const { columns, rows } = this.#display;
    return columns && rows ? { columns, rows } : DEFAULT_TERMINAL;
  }

  /**
   * Reserves the terminal, and follows its size.
   *
   * @param resize - Told the size now, and at each change.
   * @throws {CapabilityError} When another command has it.
   */
  take(resize: (size: TerminalSize) => void): void {
    if (holder) throw new CapabilityError(phrase`Another command has the host's terminal`);
    holder = this;
    resize(this.size);
    this.#listen(this.#display, "resize", () => resize(this.size));
    // A terminal that has been hung up fails every write, which must not end the host.
    this.#listen(this.#display, "error", () => {});
    this.#listen(process, "exit", () => this.#restore());
    for (const signal of FATAL_SIGNALS) {
      const stopListening = this.#listen(process, signal, () => {
        this.#restore();
        stopListening();
        // A listener keeps the signal from ending the host, as it would have without this one.
        if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
      });
    }
  }

  /** Passes every key on as it is typed, Ctrl-C included. Echo is then the command's terminal's job. */
  makeRaw(): void {
    if (holder !== this || this.raw.isOpen) return;
    const { keyboard } = this;
    const wasRaw = keyboard.isRaw;
    keyboard.setRawMode(true);
    this.#restoreKeyboard = () => keyboard.setRawMode(wasRaw);
    this.raw.open();
  }

  /**
   * Shows output.
   *
   * @param data - Borrowed bytes.
   */
  write(data: Uint8Array): void {
    const redactor = this.#redactor;
    this.#release?.cancel();
    this.#show(redactor?.write(data) ?? data);
    if (redactor?.isHolding)
      this.#release = this.#clock.schedule(HOLD_MS, () => this.#show(redactor.flush()));
  }

  /** Leaves the terminal as it was found, if this command has it. */
  giveBack(): void {
    if (holder !== this) return;
    holder = undefined;
    this.#release?.cancel();
    if (this.#redactor) this.#show(this.#redactor.flush());
    this.#restore();
    for (const stopListening of this.#listeners) stopListening();
  }

  /**
   * Writes to the terminal. Node's raw mode still turns LF into CRLF, which would misplace the cursor
   * of a program that moves down with a bare LF. Terminals treat VT as LF, and Node leaves it alone.
   *
   * @param data - Borrowed bytes.
   */
  #show(data: Uint8Array): void {
    const text = Buffer.from(data).toString("latin1");
    const before = this.#lastCharacter;
    this.#modes.follow(text);
    this.#lastCharacter = text.at(-1) ?? before;
    const shown = (before + text).replace(/(?<!\r)\n/g, "\v").slice(before.length);
    this.#display.write(Buffer.from(shown, "latin1"));
  }

  /** Undoes raw mode, and whatever the command switched on and did not live to switch off. */
  #restore(): void {
    this.#display.write(this.#modes.reset());
    this.#restoreKeyboard?.();
  }

  /**
   * Listens until the terminal is given back, ahead of the app's own listeners.
   *
   * @param emitter - What to listen to.
   * @param event - The event.
   * @param listener - What to call.
   * @returns What takes the listener off sooner.
   */
  #listen(emitter: NodeJS.EventEmitter, event: string, listener: () => void): () => void {
    const stopListening = (): void => void emitter.off(event, listener);
    emitter.prependListener(event, listener);
    this.#listeners.push(stopListening);
    return stopListening;
  }
}
