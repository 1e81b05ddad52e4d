import { SessionScript } from "@shell-next/core";
import type { CommandRequest } from "@shell-next/core/driver";
import { originOf } from "@shell-next/core/internal";

/** A line break, or a stretch of code that hides a quote or a line break from the search for one. */
const TOKEN: RegExp = /\r\n|\\[^\r]|'[^']*'|"(?:[^"\\]+|\\.)*(?:"|\\?$)|(?<![^\s;])#[^\r]*/gs;

/**
 * Tells a file's line endings from data, as in `printf 'GET / HTTP/1.0\r\n'` in a JavaScript string.
 *
 * @param text - A script.
 * @returns Whether a CRLF stands outside quotes.
 */
function hasUnquotedCrlf(text: string): boolean {
  for (const [token] of text.matchAll(TOKEN)) if (token === "\r\n") return true;
  return false;
}

/**
 * Gives the code that Bash should run for a script. A file saved on Windows may start with a byte
 * order mark and end every line in CRLF, and Bash would take both for parts of words.
 *
 * @param script - The script.
 * @returns Its text without either. A template's text, which holds values, is never changed.
 */
export function codeOf(script: SessionScript): string {
  const { text } = script;
  const hasMark = text.startsWith("\ufeff");
  if (!(hasMark || text.includes("\r\n")) || originOf(script)) return text;
  const code = hasMark ? text.slice(1) : text;
  const isWindowsFile = !/(?<!\r)\n/.test(code) && (hasMark || hasUnquotedCrlf(code));
  return isWindowsFile ? code.replaceAll("\r\n", "\n") : code;
}

/**
 * Applies `codeOf` to a request. The result still shows the command as the user gave it.
 *
 * @param request - Any request.
 * @returns The same request, or a copy with the clean script.
 */
export function withCleanScript(request: CommandRequest): CommandRequest {
  const { command } = request;
  if (command.kind !== "script") return request;
  const code = codeOf(command);
  return code === command.text ? request : { ...request, command: new SessionScript(code) };
}
