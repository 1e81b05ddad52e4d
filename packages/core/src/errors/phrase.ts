/** Holds an error's `Phrase`. It is registered so that every copy of core reads the others'. */
const PHRASE: unique symbol = Symbol.for("shell-next.error.phrase");

/** Hides secrets in text. */
type Hide = (text: string) => string;

/** A run of text in a message, and whether it came from outside and so may hold a secret. */
interface Piece {
  readonly text: string;
  readonly foreign: boolean;
}

/**
 * A message that knows which of its words are ours. Masking those would give a short secret away: a
 * reader who sees "could ***t start" knows that the password is "no".
 */
export class Phrase {
  readonly pieces: readonly Piece[];

  /**
   * Is called by `phrase` and `verbatim`.
   *
   * @param pieces - The message, in order.
   */
  constructor(pieces: readonly Piece[]) {
    this.pieces = pieces;
  }

  /**
   * Hides secrets in the text that came from outside.
   *
   * @param hide - Hides them.
   * @returns The masked message, which can be masked again for other secrets.
   */
  masked(hide: Hide): Phrase {
    return new Phrase(
      this.pieces.map((piece) => (piece.foreign ? { ...piece, text: hide(piece.text) } : piece)),
    );
  }

  /**
   * Spells the message out.
   *
   * @returns Its text.
   */
  toString(): string {
    return this.pieces.map((piece) => piece.text).join("");
  }
}

/**
 * Marks text as ours, such as the name of an option or a backend, so that it is never masked.
 *
 * @param text - Text that cannot hold a secret.
 * @returns It, as a message or a value for `phrase`.
 */
export function verbatim(text: string): Phrase {
  return new Phrase([{ text, foreign: false }]);
}

/**
 * Splits one value of a template.
 *
 * @param value - The value.
 * @returns Its pieces. An error whose message was a plain string is foreign as a whole.
 */
function piecesOf(value: unknown): readonly Piece[] {
  if (value instanceof Phrase) return value.pieces;
  if (!(value instanceof Error))
    return [{ text: String(value), foreign: typeof value !== "number" }];
  const known = (value as { [PHRASE]?: Phrase })[PHRASE];
  return known?.toString() === value.message ? known.pieces : piecesOf(value.message);
}

/**
 * Writes a message in which only the values can be masked.
 *
 * @param parts - Our own words.
 * @param values - Text from outside; or numbers, phrases and errors, which stand for their messages.
 * @returns The message, for an error's constructor.
 */
export function phrase(parts: TemplateStringsArray, ...values: unknown[]): Phrase {
  return new Phrase(
    parts.flatMap((text, at) => [
      { text, foreign: false },
      ...(at < values.length ? piecesOf(values[at]) : []),
    ]),
  );
}

/**
 * Lets an error remember which words of its message are ours.
 *
 * @param error - The error.
 * @param message - What its message was made from.
 * @returns The same error.
 */
export function withPhrase(error: Error, message: string | Phrase): Error {
  return Object.defineProperty(error, PHRASE, {
    value: message instanceof Phrase ? message : undefined,
  });
}

/**
 * Makes an `Error` of no particular class, such as the cause of a lost session.
 *
 * @param message - What went wrong.
 * @param options - Its cause, if any.
 * @returns The error.
 */
export function plainError(message: Phrase, options?: ErrorOptions): Error {
  return withPhrase(new Error(String(message), options), message);
}
