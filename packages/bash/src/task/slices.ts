/** Characters handled between turns of the event loop: about 1 ms of searching and encoding. */
const SLICE_LENGTH = 262_144;

/** Characters of the next slice that a search also sees: more than any pattern spans. */
const OVERLAP = 256;

/**
 * Cuts a long script up for writing, and never inside a character.
 *
 * @param text - The script.
 * @param search - Sees each slice, and a little more, just before it is written.
 * @returns The slices.
 */
export function* slices(text: string, search: (part: string) => void): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const isPair = (text.codePointAt(start + SLICE_LENGTH - 1) ?? 0) > 0xffff;
    const end = start + SLICE_LENGTH + Number(isPair);
    search(text.slice(start, end + OVERLAP));
    yield text.slice(start, end);
    start = end;
  }
}
