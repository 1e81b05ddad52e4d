/** The byte that starts an escape sequence. */
export const ESCAPE: number = 0x1b;

/** Bytes in the longest colour code that is recognised: room for two 24-bit colours and some styles. */
const MAX_BYTES: number = 64;

/** Finds colour codes, and the "erase in line" that `grep` and `gcc` write after each. */
export const COLOUR: RegExp = /\x1b\[[\d:;]*[mK]/g;

/**
 * Measures what `COLOUR` would match at one place in some bytes.
 *
 * @param bytes - The text.
 * @param start - Where an ESC stands.
 * @returns The code's length; 0 if it is none; `Infinity` if the bytes end before that is known.
 */
export function measureColour(bytes: Uint8Array, start: number): number {
  for (let length = 1; length < MAX_BYTES; length++) {
    const byte = bytes[start + length];
    if (byte === undefined) return Infinity;
    const character = String.fromCharCode(byte);
    if (length > 1 && (character === "m" || character === "K")) return length + 1;
    if (length === 1 ? character !== "[" : character < "0" || character > ";") break;
  }
  return 0;
}
