import type { SessionScript } from "@shell-next/core";
import { originOf } from "@shell-next/core/internal";

/** A line break, alone or as it opens a here-string, or code that hides a quote or a line break. */
const TOKEN: RegExp = /(?:@['"] *)?\r\n|`[^\r]|'[^']*'?|"(?:[^"`]+|`.)*"?|#[^\r]*/gs;

/**
 * Gives the code that PowerShell should run for a script. In a file saved on Windows, it would take a
 * byte order mark for part of a word, and keep each carriage return inside a string of several lines.
 * Text whose only CRLFs are in quotes is no such file, and means them as data.
 *
 * @param script - The script.
 * @returns Its text without either. A template's line breaks, which may be values, never change.
 */
export function codeOf(script: SessionScript): string {
  const code = script.text.replace(/^\ufeff/, "");
  if (!code.includes("\r\n") || originOf(script) || /(?<!\r)\n/.test(code)) return code;
  const isFile =
    code !== script.text || code.match(TOKEN)?.some((token) => /^(?:@.\s*)?\r\n$/.test(token));
  return isFile ? code.replaceAll("\r\n", "\n") : code;
}
