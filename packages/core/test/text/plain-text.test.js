import { ConfigurationError } from "@shell-next/core";
import { expect, test } from "vitest";
import { resultOf } from "../support/puppet.js";

test.each([
  ["colour", "\x1b[1;31mred\x1b[0m \x1b[38:5:1mtoo\x1b(B\x1b[m", "red too"],
  ["CRLF", "a\r\nb\r\r\n", "a\nb\n"],
  ["a progress bar", "\r 10%\r 50%\r100%\ndone", "100%\ndone"],
  ["a shorter line over a longer", "loading\rok", "okading"],
  [
    "an erased line",
    "loading\r\x1b[Kok\nloading\rok\x1b[0K\nloading\x1b[2K\x1b[1Gok",
    "ok\nok\nok",
  ],
  ["a spinner", "\bwait |\b/\b😀\b!", "wait !"],
  ["a title and a link", "\x1b]0;me@host: ~ (x)\x07\x1b]8;;file:///a\x1b\\a\x1b]8;;\x1b\\", "a"],
  ["modes", "\x1b[?25l\x1b[>4;2m\x1b[2 q\x1b=\x1b7Progress\x1b8\x1b[3d\x07", "Progress"],
  ["ordinary text", "\t[1m] é\n", "\t[1m] é\n"],
])("plain text of %s", async (_, output, plain) => {
  expect((await resultOf([output])).stdout.text({ plain: true })).toBe(plain);
});

test("text, lines and excerpt take the option, and are exact without it", async () => {
  const output = "\x1b[1ma\x1b[m\r\nb\rc\n\x1b[?25h";
  const result = await resultOf([output]);
  const plain = { plain: true };
  expect([result.text(plain), result.lines(plain), result.stdout.excerpt(plain)]).toEqual([
    "a\nc",
    ["a", "c"],
    "a\nc\n",
  ]);
  expect(result.text()).toBe(output);
  expect((await resultOf(["\x1b[m"])).lines(plain)).toEqual([]);
  expect(() => result.text({ plane: true })).toThrow(ConfigurationError);
});

test("an excerpt's head shows no half of an escape sequence", async () => {
  const capture = { headBytes: 5, tailBytes: 7 };
  const { stdout } = await resultOf(["ab\x1b[31m........\r9\x1b[m\r\n"], { capture });
  expect(stdout.excerpt({ plain: true })).toBe("ab\n[… 10 bytes omitted …]\n9\n");
});
