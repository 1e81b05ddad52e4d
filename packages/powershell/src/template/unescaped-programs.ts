import type { SessionScript } from "@shell-next/core";
import { originOf } from "@shell-next/core/internal";
import { textsIn, type Value } from "./values.js";

/**
 * The kinds of program to which PowerShell passes arguments without escaping them, and the values
 * that each would not get as one exact argument. The host's `ProgramGuard` knows the same kinds.
 */
const UNSAFE_FOR: Readonly<Record<string, RegExp>> = {
  // `cmd /c` may strip the first and last quote of its line, so quotes protect no operator.
  cmd: /["%!\r\n&|<>^]|^(?!.*[ \t]).*[()]/s,
  // PowerShell quotes only an argument with a blank, so an operator counts in one that has none.
  batch: /["%!\r\n]|^(?!.*[ \t]).*[&|<>^()]/s,
  // A quote would end the argument, and an empty one is dropped, which shifts those after it.
  any: /"|^$/,
};

/**
 * Lists the kinds of program that a script may not call. Only the host can tell what it does call.
 *
 * @param script - The script.
 * @returns Their names, between spaces. It is empty if the template's values are safe for all.
 */
export function barredPrograms(script: SessionScript): string {
  const texts = (originOf(script)?.values as Value[] | undefined)?.flatMap(textsIn) ?? [];
  return Object.entries(UNSAFE_FOR)
    .filter(([, unsafe]) => texts.some((text) => unsafe.test(text)))
    .map(([kind]) => kind)
    .join(" ");
}
