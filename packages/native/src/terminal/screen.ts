import type { CommandObserver } from "@shell-next/core/driver";
import { randomDigits } from "../driver/random.js";
import type { Terminal } from "../machine/channels.js";

/** Milliseconds to wait for the last bytes of a terminal that Ctrl-S may have stopped for good. */
const FLUSH_LIMIT_MS: number = 1000;

/** Random digits in a flush's mark, so that no output holds it by chance. */
const MARK_DIGITS = 28;

/** What a terminal's output is reported to. */
export type ScreenObserver = Pick<CommandObserver, "output" | "ended">;

/** A terminal's output. */
export class Screen {
  readonly #terminal: Terminal;
  /** Undefined once the output has ended, or is ignored. */
  #observer: ScreenObserver | undefined;
  /** Written to the terminal by `flush`, and never delivered. Digits pass every output mode. */
  #mark: string | undefined;
  /** What came while the mark was awaited, one character a byte. */
  #held = "";
  #flushed: Promise<void> | undefined;
  #endFlush: (() => void) | undefined;

  /**
   * Starts delivering.
   *
   * @param terminal - The terminal.
   * @param observer - Gets the `terminal` stream.
   */
  constructor(terminal: Terminal, observer: ScreenObserver) {
    this.#terminal = terminal;
    this.#observer = observer;
    terminal.output.on("data", (data) => this.#take(data));
    void terminal.ended.then((error) => {
      this.#endFlush?.();
      this.#observer?.ended("terminal", error ? "failed" : "eof", error);
      this.ignore();
    });
  }

  /**
   * Holds output back, or lets it flow.
   *
   * @param paused - Which.
   */
  setPaused(paused: boolean): void {
    if (paused && !this.#flushed) this.#terminal.output.pause();
    else this.#terminal.output.resume();
  }

  /**
   * Delivers the bytes still on their way, which are those before a mark that is written now.
   *
   * @returns When they are delivered.
   */
  async flush(): Promise<void> {
    if (this.#observer === undefined) return;
    this.#flushed ??= new Promise((resolve) => {
      const mark = randomDigits(MARK_DIGITS);
      const timer = setTimeout(() => this.#endFlush?.(), FLUSH_LIMIT_MS);
      this.#mark = mark;
      this.#endFlush = () => {
        clearTimeout(timer);
        const text = this.#held.replace(mark, "");
        this.#mark = this.#flushed = this.#endFlush = undefined;
        this.#held = "";
        if (text) this.#take(Buffer.from(text, "latin1"));
        resolve();
      };
      this.#terminal.output.resume();
      // This fails only on a terminal that has been hung up, whose output then ends.
      void Promise.allSettled([this.#terminal.print(mark)]);
    });
    await this.#flushed;
  }

  /** Drops all that comes from now on. */
  ignore(): void {
    this.#observer = undefined;
  }

  /**
   * Takes output.
   *
   * @param data - The bytes.
   */
  #take(data: Buffer): void {
    if (this.#mark === undefined) this.#observer?.output("terminal", data);
    else {
      this.#held += data.toString("latin1");
      if (this.#held.includes(this.#mark)) this.#endFlush?.();
    }
  }
}
