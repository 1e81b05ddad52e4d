import { argv, ConfigurationError, ProcessCommand, SessionScript } from "@shell-next/core";
import fc from "fast-check";
import { expect, test } from "vitest";

const words = (command) => [command.executable, ...command.args];

test("commands are frozen copies that keep their text exactly", () => {
  const args = ["", " a "];
  const command = new ProcessCommand("tool", args);
  args.push("late");
  expect([command.args, Object.isFrozen(command), Object.isFrozen(command.args)]).toEqual([
    ["", " a "],
    true,
    true,
  ]);
  expect(new SessionScript("\uFEFF a \r\n").text).toBe("\uFEFF a \r\n");
});

test.each([
  [
    () => new ProcessCommand(""),
    "executable must be a string that is not empty, not an empty string",
  ],
  [() => new ProcessCommand("a", "b"), "args must be an array"],
  [() => new ProcessCommand("a", ["b", "c\0"]), "args[1] contains a NUL"],
  [() => new ProcessCommand("a", [1]), "args[0] must be a string"],
  [() => new ProcessCommand("a", new Array(1)), "not undefined"],
  [() => new ProcessCommand("a", ["\ud800"]), "lone surrogate"],
  [() => new SessionScript("a\0"), "NUL"],
  [() => new SessionScript("#".repeat(64 * 2 ** 20 + 1)), "over the limit of 67108864 bytes"],
  [() => argv``, "executable"],
  [() => argv("ls -l"), "template tag"],
  [() => argv`rm ${undefined}`, "Template value 1 must be a string or a number, not undefined"],
  [() => argv`rm ${[["a"]]}`, "Template value 1[0]"],
  [() => argv`rm ${Number.NaN}`, "NaN"],
  [() => argv`rm -f${["a"]}`, "must stand alone"],
  [() => argv`echo it's`, "unclosed '"],
  [() => argv`dir C:\users`, "invalid escape"],
  [() => argv`grep a\.b`, "has \\., whose backslash JavaScript drops: write \\\\. to keep it"],
  [() => argv`p ${1} \\\d`, "has \\d,"],
  [() => argv`p "\""`, 'has \\",'],
  [() => argv`p \$HOME`, "has \\$,"],
  [() => argv`p a\ b`, "has \\ ,"],
  [() => argv`p \😀`, "has \\😀,"],
  [() => argv`sh -c ${new SessionScript("a")}`, "must be a string or a number"],
])("bad input is refused with its cause: %#", (make, message) => {
  expect(make).toThrow(ConfigurationError);
  expect(make).toThrow(message);
});

test("argv splits its literal text, and never its values", () => {
  const command = argv`git commit
    -m ${"a 'b'"} --n=${1}${2n} ${["x y", 3]} ${[]} ${""} "two words" 'it"s ${"$&"}' ""`;
  expect(words(command)).toEqual([
    "git",
    "commit",
    "-m",
    "a 'b'",
    "--n=12",
    "x y",
    "3",
    "",
    "two words",
    'it"s $&',
    "",
  ]);
});

test("any value arrives as exactly one argument", () => {
  const value = fc.string({ unit: fc.constantFrom(..."a '\"\\\n$&*é😀") });
  const property = fc.property(value, fc.array(value), (one, many) => {
    expect(words(argv`p ${one} "${one}" x${one} ${many}`)).toEqual([
      "p",
      one,
      one,
      `x${one}`,
      ...many,
    ]);
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});

test("escapes that mean something are kept, and so are parts that a program made", () => {
  expect(
    argv`p \\. \` \${a} $\{b} '\t\x41\u0042\n' a\
b`.args,
  ).toEqual(["\\.", "`", "${a}", "${b}", "\tAB\n", "ab"]);
  const parts = ["p a\\.b"];
  expect(argv(Object.assign(parts, { raw: parts })).args).toEqual(["a\\.b"]);
});

test("one argv is several arguments of another", () => {
  expect(words(argv`nice ${argv`echo ${"a b"}`} c`)).toEqual(["nice", "echo", "a b", "c"]);
});

test("a command reads well as a string", () => {
  expect(`${argv`git commit -m ${"it's $x"} --a=é ""`}`).toBe(
    `git commit -m 'it'\\''s $x' --a=é ''`,
  );
  expect(String(argv`a=b c`)).toBe("'a=b' c");
  expect(String(new SessionScript("a | b\n"))).toBe("a | b\n");
});
