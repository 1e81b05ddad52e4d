import { script } from "@shell-next/bash";
import { SessionScript } from "@shell-next/core";
import { expect, test } from "vitest";
import { codeOf } from "../../src/syntax/saved-text.js";
import { CLEAN, crlf, savedOnWindows } from "./support/saved-file.js";

test.each([
  [savedOnWindows(CLEAN), CLEAN],
  [`\ufeff${CLEAN}`, CLEAN],
  [crlf(CLEAN), CLEAN],
  [crlf(CLEAN.trim()), CLEAN.trim()],
  ["echo 'a\r\nb'\r\n", "echo 'a\nb'\n"],
  ["echo \\\r\n  a", "echo \\\n  a"],
])("%j is read as the clean file", (saved, clean) => {
  expect(codeOf(new SessionScript(saved))).toBe(clean);
});

test.each(["printf 'GET /\r\n\r\n'", 'printf "a \\" \r\n"', "cat <<E\na\r\nE", "echo a\rb"])(
  "%j keeps its carriage returns, which are data",
  (text) => expect(codeOf(new SessionScript(text))).toBe(text),
);

test("a template's text is never changed, but a file in it is", () => {
  const command = script`echo ${"a\r\nb"}\r\n`;
  expect(codeOf(command)).toBe(command.text);
  const file = new SessionScript("\ufeffcd /\r\n");
  expect(script`${file}echo ${"\r\n"}`.text).toBe("cd /\necho '\r\n'");
});
