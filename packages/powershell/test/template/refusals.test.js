import { ConfigurationError } from "@shell-next/core";
import { quote, script } from "@shell-next/powershell";
import { expect, test } from "vitest";
import { fill } from "../support/templates.js";

test.for([
  ["a # §", "in a comment"],
  ["a <# § #>", "in a comment"],
  ["a ¬§", "after a backtick"],
  ['a "¬§"', "after a backtick"],
  ["¤{§}", "in a variable's name"],
  ['a "$(b §)"', "in a $( )"],
  ['a "$(b §', "in a $( )"],
  ["a b$(c '§')", "in a $( )"],
  ["a $x=$(b §)", "in a $( )"],
  ["a b,\n $x=$(b §)", "in a $( )"],
  ["@{k = a b=$(c §)}", "in a $( )"],
  ["a $x=@'\nit's\n'@ §", "in two ways"],
  ["a $§", "touches other syntax"],
  ["a 'b'§", "touches other syntax"],
  ["a §'b'", "touches other syntax"],
  ["a @§", "touches other syntax"],
  ["a §.Trim()", "touches other syntax"],
  ["./§.ps1", "part of a command's name"],
  ["a && §/b", "part of a command's name"],
  ["Invoke-Expression §", "given to Invoke-Expression"],
  ['$x=iex "git checkout §"', "given to Invoke-Expression"],
  ["if ($a) { $x = IEX -Command ((b) + §) }", "given to Invoke-Expression"],
  ["§+1", "an operator in spaces"],
  ["a --% §", "in two ways"],
  ["a b#'\n§", "in two ways"],
  ["a b<# §", "in two ways"],
  ["a b@'\n§\n'@", "in two ways"],
  ["a b$(')') §", "in two ways"],
  ["a @'\n§", "never closed"],
])("a value is refused in %j", ([code, reason]) => {
  expect(() => fill(code, "value")).toThrow(ConfigurationError);
  expect(() => fill(code, "value")).toThrow(reason);
});

test.for(["iex (irm §)", "iex $a; b §", "(iex $a) + §", "iex $a | b §", "b iex §", "iex $a\n§"])(
  "a value that Invoke-Expression does not get is taken in %j",
  (code) => expect(fill(code, "v").text).toBe(code.replace("§", "'v'")),
);

test("the refusal says which value it is about", () => {
  expect(() => script`a ${"b"} "${["c"]}"`).toThrow("Template value 2 is an array");
});

test("the stop-parsing token is refused, as quotes do not disarm it", () => {
  expect(() => script`a ${"--%"}`).toThrow("--%");
  expect(() => script`a ${["b", "--%"]}`).toThrow("--%");
});

test("a NUL in the template's own text is refused", () => {
  expect(() => script`a \0 ${"b"}`).toThrow("NUL");
});

test("the text reads as one would write it, and is untouched after the last value", () => {
  expect(script`Copy-Item ${"it's"} ${"C:\\a b"}\\c --% a#'`.text).toBe(
    "Copy-Item 'it''s' 'C:\\a b\\c' --% a#'",
  );
});

const cycle = {};
cycle.self = [cycle];

test.for([
  ["a §", undefined, "a string or a number"],
  ["a §", Number.NaN, "not NaN"],
  ["a §", new Date(), "a plain object"],
  ["a §", { when: new Map() }, "Template value 1.when must be"],
  ["a §", () => {}, "not this function"],
  ["a §", cycle, "holds itself"],
  ["a §", { "b; c": 1 }, "no parameter's name"],
  ["a §", { b: ["--%"] }, "--%"],
  ['a "§/b"', null, "must stand alone"],
  ["a §/b", {}, "must stand alone"],
  [`${"(".repeat(5000)}§`, 1, "limit of 100 levels"],
])("bad value %#", ([code, value, reason]) => {
  expect(() => fill(code, value)).toThrow(ConfigurationError);
  expect(() => fill(code, value)).toThrow(reason);
});

test("quote refuses what no string can hold", () => {
  expect(() => quote("a\0")).toThrow(ConfigurationError);
});
