// biome-ignore-all lint/suspicious/noControlCharactersInRegex: escape sequences are made of them

/** Sets or resets private modes, such as the alternate screen, mouse reports and bracketed paste. */
const PRIVATE_MODES: RegExp = /\x1b\[\?([\d;]+)([hl])/g;

/** The private modes that a terminal starts with: wrapping, key repeat and a visible cursor. */
const ON_BY_DEFAULT: readonly string[] = ["7", "8", "25"];

/** The other settings. Each pattern matches any change, and captures something unless it is a reset. */
const SETTINGS: readonly { readonly change: RegExp; readonly reset: string }[] = [
  // Colours and text attributes.
  { change: /\x1b\[(?:0*|([\d;:]+))m/g, reset: "\x1b[m" },
  // The keypad's application mode.
  { change: /\x1b(?:>|(=))/g, reset: "\x1b>" },
  // The scrolling region. Resetting it moves the cursor, so that is saved and restored.
  { change: /\x1b\[([\d;]+)?r/g, reset: "\x1b7\x1b[r\x1b8" },
  // The cursor's shape.
  { change: /\x1b\[(?:0?|(\d)) q/g, reset: "\x1b[0 q" },
  // xterm's and kitty's extended key reports.
  { change: /\x1b\[>4(?:;0?|;(\d))?m/g, reset: "\x1b[>4m" },
  { change: /\x1b\[(?:<\d*|(>\d*))u/g, reset: "\x1b[<u" },
];

/** Characters kept from the last piece of output: more than any of those sequences has. */
const OVERLAP: number = 64;

/** Follows what a program changes in a terminal, so that one that is killed can be cleaned up after. */
export class TerminalModes {
  readonly #privateResets = new Set<string>();
  readonly #otherResets = new Set<string>();
  #recent: string = "";

  /**
   * Reads output. A sequence that the overlap repeats does no harm, as the last of each kind decides.
   *
   * @param output - The next piece, decoded as Latin-1.
   */
  follow(output: string): void {
    const text = this.#recent + output;
    this.#recent = text.slice(-OVERLAP);
    for (const [, modes, action] of text.matchAll(PRIVATE_MODES)) {
      for (const mode of (modes as string).split(";").filter((each) => each.length <= 4)) {
        const usual = ON_BY_DEFAULT.includes(mode) ? "h" : "l";
        const reset = `\x1b[?${mode}${usual}`;
        if (action === usual) this.#privateResets.delete(reset);
        else this.#privateResets.add(reset);
      }
    }
    for (const { change, reset } of SETTINGS) {
      for (const [, changed] of text.matchAll(change)) {
        if (changed) this.#otherResets.add(reset);
        else this.#otherResets.delete(reset);
      }
    }
  }

  /**
   * Undoes what is still changed, and forgets it.
   *
   * @returns The sequences to write. The private modes come first, as they include the choice of screen.
   */
  reset(): string {
    const sequences = [...this.#privateResets, ...this.#otherResets].join("");
    this.#privateResets.clear();
    this.#otherResets.clear();
    this.#recent = "";
    return sequences;
  }
}
