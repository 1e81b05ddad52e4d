/** How many values a byte has. */
const BYTE_VALUES: number = 256;

/**
 * The Aho-Corasick automaton, which looks for any number of byte patterns in one pass. A state is a
 * prefix of some pattern, and state 0 is the empty one.
 */
export class AhoCorasick {
  /** The length of each state's prefix. */
  readonly depth: Int32Array;
  /** For each state, the longest shorter state that it ends with. */
  readonly fallback: Int32Array;
  /** For each state, the longest whole pattern that it ends with, itself included; or 0. */
  readonly match: Int32Array;
  /** The state of each pattern, in the order given. */
  readonly patternStates: readonly number[];
  readonly #parent: Int32Array;
  readonly #lastByte: Uint8Array;
  readonly #fromStart: Int32Array = new Int32Array(BYTE_VALUES);
  /** The steps that do not lead to the next state in order, which only forks have. */
  readonly #forks = new Map<number, number>();
  readonly #isFork: Uint8Array;
  #size: number = 1;

  /**
   * Builds the automaton, in time and memory that follow the patterns' total length.
   *
   * @param patterns - The patterns, none empty.
   */
  constructor(patterns: readonly Uint8Array[]) {
    const room = patterns.reduce((sum, pattern) => sum + pattern.length, 2);
    this.depth = new Int32Array(room);
    this.fallback = new Int32Array(room);
    this.match = new Int32Array(room);
    this.#parent = new Int32Array(room);
    this.#lastByte = new Uint8Array(room);
    this.#isFork = new Uint8Array(room);
    this.patternStates = patterns.map((pattern) =>
      pattern.reduce((state, byte) => this.#child(state, byte) || this.#add(state, byte), 0),
    );
    for (const state of this.patternStates) this.match[state] = state;
    const states = Array.from({ length: this.#size }, (_, state) => state);
    // A state's fallback is shorter than it, so the short ones must be done first.
    states.sort((left, right) => (this.depth[left] as number) - (this.depth[right] as number));
    for (const state of states) {
      const parent = this.#parent[state] as number;
      const fallback =
        parent && this.step(this.fallback[parent] as number, this.#lastByte[state] as number);
      this.fallback[state] = fallback;
      this.match[state] ||= this.match[fallback] as number;
    }
  }

  /**
   * Reads one byte.
   *
   * @param from - The state so far.
   * @param byte - The byte.
   * @returns The longest prefix of a pattern that the text now ends with.
   */
  step(from: number, byte: number): number {
    for (let state = from; state !== 0; state = this.fallback[state] as number) {
      const child = this.#child(state, byte);
      if (child) return child;
    }
    return this.#fromStart[byte] as number;
  }

  /**
   * Tells a prefix from a pattern that nothing extends.
   *
   * @param state - A state other than 0.
   * @returns Whether some pattern goes on from it.
   */
  canGrow(state: number): boolean {
    return this.#parent[state + 1] === state || this.#isFork[state] === 1;
  }

  /**
   * Extends a prefix.
   *
   * @param state - The prefix.
   * @param byte - The next byte.
   * @returns The longer prefix, or 0 if no pattern has it.
   */
  #child(state: number, byte: number): number {
    if (state === 0) return this.#fromStart[byte] as number;
    if (this.#lastByte[state + 1] === byte && this.#parent[state + 1] === state) return state + 1;
    return this.#isFork[state] ? (this.#forks.get(state * BYTE_VALUES + byte) ?? 0) : 0;
  }

  /**
   * Adds a prefix.
   *
   * @param parent - The prefix less its last byte.
   * @param byte - That byte.
   * @returns The new state.
   */
  #add(parent: number, byte: number): number {
    const state = this.#size++;
    this.depth[state] = (this.depth[parent] as number) + 1;
    this.#parent[state] = parent;
    this.#lastByte[state] = byte;
    if (parent === 0) this.#fromStart[byte] = state;
    else if (parent !== state - 1) {
      this.#forks.set(parent * BYTE_VALUES + byte, state);
      this.#isFork[parent] = 1;
    }
    return state;
  }
}
