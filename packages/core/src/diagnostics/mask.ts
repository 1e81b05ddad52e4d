import { Redactor, type SecretLists } from "./redactor.js";

export { MASKED } from "./redactor.js";

/**
 * Hides secrets in text. With `cut`, the text is a piece of something longer, so a part of a secret
 * at either edge is hidden too.
 */
export type Mask = (text: string, cut?: boolean) => string;

/** What is left of a character that a cut went through: up to three bytes, each decoded as U+FFFD. */
const SPLIT_CHARACTER: RegExp = /^\uFFFD{1,3}|\uFFFD$/g;

/**
 * Makes a mask. It does no work until it is used.
 *
 * @param lists - The values to hide. Each list is read at every use, so it may grow.
 * @returns The mask.
 */
export function createMask(...lists: SecretLists): Mask {
  return (text, cut = false) => {
    if (lists.every((secrets) => secrets.length === 0)) return text;
    const bytes = Buffer.from(cut ? text.replace(SPLIT_CHARACTER, "") : text);
    const masked = new Redactor(lists).whole(bytes, cut);
    return masked === bytes ? text : Buffer.from(masked).toString();
  };
}

/** Hides nothing, for values that belong to no session. */
export const NO_MASK: Mask = createMask();
