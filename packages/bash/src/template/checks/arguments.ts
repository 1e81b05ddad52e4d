import { UNKNOWN, type Word } from "../syntax-tree.js";
import type { Role, Usage } from "./builtins.js";

/** One argument of a builtin, and what the builtin does with it. */
export interface Argument {
  readonly word: Word;
  readonly role: Role;
  /** The word's text, less any option letters that it starts with. */
  readonly text: string;
  /** False after an expansion that could be an option, or any number of words. */
  readonly isCertain: boolean;
}

/**
 * Tells whether only running the script would show which options a word holds.
 *
 * @param word - A word that stands where an option may.
 * @returns Whether it starts with an expansion, or is an option with one in it.
 */
export function mayBeAnyOption({ text }: Word): boolean {
  return /^([-+]\w*)?\0/.test(text);
}

/**
 * Reads a builtin's arguments as its own option parser would.
 *
 * @param words - The arguments.
 * @param usage - The builtin's options and operands.
 * @returns The role of each word. An option that a value supplies is `code` if it makes the builtin
 * store or run something, since the template's author did not ask for that.
 */
export function assignRoles(words: readonly Word[], usage: Usage): Argument[] {
  let inOptions = true;
  let isCertain = true;
  let awaited: Role | undefined;
  let operands = 0;
  return words.map((word) => {
    let { text } = word;
    let role: Role = "text";
    const wasCertain = isCertain && !word.splits;
    if (awaited) [role, awaited] = [awaited, undefined];
    else if (inOptions && text === "--") inOptions = false;
    else if (inOptions && /^-./s.test(text)) {
      if (mayBeAnyOption(word)) isCertain = false;
      const at = text.split("").findIndex((letter) => Object.hasOwn(usage.options, letter));
      role = usage.options[text.charAt(at)] ?? "text";
      const isFromValue = !word.literal.includes(text.charAt(at));
      text = text.slice(at + 1);
      if (text === "") [awaited, role] = [role, "text"];
      if (isFromValue && (awaited ?? role) !== "text") role = "code";
    } else {
      if (inOptions && text.startsWith(UNKNOWN)) isCertain = false;
      inOptions = false;
      role = usage.operands[Math.min(operands++, usage.operands.length - 1)] as Role;
    }
    // Extra or missing words move the later ones only until the last kind of operand has begun.
    const mayShift = inOptions || operands < usage.operands.length;
    if (word.splits && mayShift) isCertain = false;
    return { word, role, text, isCertain: mayShift ? wasCertain : isCertain };
  });
}
