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
  ["a move to the left", "wait |\x1b[D/\x1b[1D-\n 10%\x1b[1000D100%", "wait -\n100%"],
  ["a move to the right", "name\x1b[3Csize\x1b[C\x1b[K\nab\r\x1b[Cc", "name   size\nac"],
  ["a move to a column", "a\x1b[5Gb\x1b[2Gc", "ac  b"],
  ["a move to the margin", "\x1b[999999999Cx", `${" ".repeat(256)}x`],
  ["a prompt that readline redraws", "> long\x1b[1G\x1b[0J> \x1b[3Gok", "> ok"],
  ["a sequence that was cut short", "a\x1b", "a"],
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

test("an error quotes output as plain text, and lets no carriage return hide a word", async () => {
  const stderr = "\x1b[31merror\x1b[m\r\nfile\r: not found\r\n";
  const { error } = await resultOf([[stderr, "stderr"]], { code: 1 });
  expect(error.message.split("\n").slice(1)).toEqual(["  error", "  file", "  : not found"]);
});
