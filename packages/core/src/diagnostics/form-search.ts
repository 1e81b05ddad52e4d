import { AhoCorasick } from "./aho-corasick.js";
import { ESCAPE, measureColour } from "./colour.js";

/** Where a secret stands in some bytes. */
export type Place = readonly [start: number, end: number];

/** One form of a secret, cut where the ignored bytes at its edges end. */
interface Form {
  readonly length: number;
  readonly leading: Uint8Array;
  /** The bytes that are not ignored, which the automaton looks for. */
  readonly core: Uint8Array;
  readonly trailing: Uint8Array;
}

/**
 * How many ignored bytes in a row can be inside a secret: a few for the quotes around any character,
 * and more for each one that the secret has, as `'` can become `'"'"'` and be quoted again. The bound
 * keeps a flood of them from being held back without end.
 */
const GAP = { base: 32, each: 25 } as const;

/** Finds forms of secrets in bytes, in one pass, whatever ignored bytes and colour codes have been put into them. */
export class FormSearch {
  readonly #ignored: Uint8Array = new Uint8Array(256);
  readonly #forms: Form[];
  readonly #automaton: AhoCorasick;
  readonly #formsByState = new Map<number, Form[]>();
  /** The ignored bytes that some form starts with. */
  readonly #openers = new Set<number | undefined>();
  readonly #hasEdges: boolean;
  readonly #maxGap: number;
  /** Where the latest bytes that were not ignored stand, as a ring. */
  readonly #offsets: Int32Array;

  /**
   * Compiles the forms.
   *
   * @param texts - The forms, each with a character that is not ignored.
   * @param ignored - ASCII characters that may have been added anywhere.
   */
  constructor(texts: readonly string[], ignored: string) {
    for (const byte of Buffer.from(ignored)) this.#ignored[byte] = 1;
    const counts = (byte: number): boolean => !this.#ignored[byte];
    this.#forms = texts.map((text) => {
      const bytes = Buffer.from(text);
      return {
        length: bytes.length,
        leading: bytes.subarray(0, bytes.findIndex(counts)),
        core: bytes.filter(counts),
        trailing: bytes.subarray(bytes.findLastIndex(counts) + 1),
      };
    });
    this.#automaton = new AhoCorasick(this.#forms.map((form) => form.core));
    let [longest, mostIgnored] = [0, 0];
    for (const [index, form] of this.#forms.entries()) {
      const state = this.#automaton.patternStates[index] as number;
      this.#formsByState.set(state, [...(this.#formsByState.get(state) ?? []), form]);
      this.#openers.add(form.leading[0]);
      longest = Math.max(longest, form.core.length);
      mostIgnored = Math.max(mostIgnored, form.length - form.core.length);
    }
    this.#hasEdges = this.#forms.some((form) => form.leading.length + form.trailing.length > 0);
    this.#maxGap = GAP.base + GAP.each * mostIgnored;
    this.#offsets = new Int32Array(2 ** Math.ceil(Math.log2(longest)));
  }

  /**
   * Finds whole forms.
   *
   * @param bytes - The text.
   * @param places - Gets each place.
   * @returns Where a form that later bytes could complete would start; the length if there is none.
   */
  scan(bytes: Uint8Array, places: Place[]): number {
    const [automaton, ignored, offsets] = [this.#automaton, this.#ignored, this.#offsets];
    const { depth, fallback, match } = automaton;
    const ring = offsets.length - 1;
    let [state, count, gap] = [0, 0, 0];
    let open = bytes.length;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at] as number;
      let skipped = ignored[byte] as number;
      if (byte === ESCAPE) {
        skipped = measureColour(bytes, at);
        if (skipped === Infinity) [open, skipped] = [this.#openAt(bytes, at, state, count), 0];
      }
      if (skipped) {
        at += skipped - 1;
        if (++gap > this.#maxGap) state = 0;
        continue;
      }
      gap = 0;
      offsets[count++ & ring] = at;
      state = automaton.step(state, byte);
      for (let hit = match[state]; hit; hit = match[fallback[hit] as number]) {
        const start = offsets[(count - (depth[hit] as number)) & ring] as number;
        // A shorter form lies within the longer one, unless its edges reach out of it.
        if (this.#confirm(bytes, hit, [start, at + 1], places) && !this.#hasEdges) break;
      }
    }
    return Math.min(open, this.#openAt(bytes, bytes.length, state, count));
  }

  /**
   * Looks for the rest of a form whose start was cut off.
   *
   * @param bytes - The text.
   * @returns Where the longest end of a form that the text starts with ends; 0 if there is none.
   */
  scanCutStart(bytes: Uint8Array): number {
    const offsets: number[] = [];
    for (let at = 0; at < bytes.length && offsets.length < this.#offsets.length; at++)
      if (!this.#ignored[bytes[at] as number]) offsets.push(at);
    // With the text as the one pattern, each state is the length of the overlap so far.
    const start = new AhoCorasick([Uint8Array.from(offsets, (at) => bytes[at] as number)]);
    let longest = 0;
    for (const { core } of this.#forms) {
      const overlap = core.reduce((state, byte) => start.step(state, byte), 0);
      longest = Math.max(longest, overlap);
    }
    return longest && (offsets[longest - 1] as number) + 1;
  }

  /**
   * Finds the start of a form that the bytes so far leave unfinished.
   *
   * @param bytes - The text.
   * @param end - How far it has been scanned.
   * @param reached - The automaton's state there.
   * @param count - How many bytes the automaton has taken.
   * @returns The offset; `end` if there is no such form.
   */
  #openAt(bytes: Uint8Array, end: number, reached: number, count: number): number {
    const { depth, fallback } = this.#automaton;
    const offsets = this.#offsets;
    let state = reached;
    while (state && !this.#awaitsMore(state)) state = fallback[state] as number;
    const core = state ? offsets[(count - (depth[state] as number)) & (offsets.length - 1)] : end;
    let open = core as number;
    for (const at of this.#gapFrom(bytes, open - 1, -1))
      if (this.#openers.has(bytes[at])) open = at;
    return open;
  }

  /**
   * Tells whether a match could still come from a state.
   *
   * @param state - A state other than 0.
   * @returns True for a prefix, and for a core whose trailing bytes may be yet to come.
   */
  #awaitsMore(state: number): boolean {
    if (this.#automaton.canGrow(state)) return true;
    return (this.#formsByState.get(state) as Form[]).some((form) => form.trailing.length > 0);
  }

  /**
   * Checks a core that was found. Quoting only adds characters, so `ab` is not the secret `a"b`.
   *
   * @param bytes - The text.
   * @param state - The core's state.
   * @param core - Where it stands.
   * @param places - Gets the place of each form that is really there.
   * @returns Whether any is.
   */
  #confirm(bytes: Uint8Array, state: number, core: Place, places: Place[]): boolean {
    const before = places.length;
    for (const form of this.#formsByState.get(state) as Form[]) {
      const start = this.#reach(bytes, core[0], -1, form.leading);
      const end = this.#reach(bytes, core[1] - 1, 1, form.trailing) + 1;
      if (end - start >= form.length) places.push([start, end]);
    }
    return places.length > before;
  }

  /**
   * Finds the ignored bytes at one edge of a form, in order, among those beside its core.
   *
   * @param bytes - The text.
   * @param from - The core's outermost byte on that side.
   * @param step - -1 for the leading edge, 1 for the trailing one.
   * @param edge - The bytes to find.
   * @returns Where the outermost of them stands, or NaN if they are not all there.
   */
  #reach(bytes: Uint8Array, from: number, step: 1 | -1, edge: Uint8Array): number {
    if (edge.length === 0) return from;
    let found = 0;
    for (const at of this.#gapFrom(bytes, from + step, step)) {
      if (bytes[at] === edge.at(step > 0 ? found : -1 - found)) found++;
      if (found === edge.length) return at;
    }
    return Number.NaN;
  }

  /**
   * Walks over a run of ignored bytes, as far as a secret could reach.
   *
   * @param bytes - The text.
   * @param from - Where to start.
   * @param step - Which way to go.
   * @returns Their offsets.
   */
  *#gapFrom(bytes: Uint8Array, from: number, step: 1 | -1): Generator<number> {
    const limit = from + step * this.#maxGap;
    for (let at = from; at !== limit && this.#ignored[bytes[at] as number]; at += step) yield at;
  }
}
