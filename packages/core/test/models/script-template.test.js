import { argv, ConfigurationError, SessionScript } from "@shell-next/core";
import { buildScript, checkWords, originOf } from "@shell-next/core/internal";
import { expect, test } from "vitest";

/** A language that writes a value as JSON, and has a gap in quotes after each `"`. */
const tagFor =
  (name) =>
  (strings, ...values) =>
    buildScript(
      {
        name,
        checkValue: checkWords,
        readPlain: ({ text }) => text.trim(),
        findQuoted: (parts) => parts.map((part) => part.endsWith('"')),
        write: ({ parts, values }) =>
          parts.map((part, index) => part + (JSON.stringify(values[index]) ?? "")).join(""),
      },
      strings,
      values,
    );
const script = tagFor("Toy");
const plain = new SessionScript(" plain ");

test("a fragment gives its parts and values, which are named after it", () => {
  const outer = script`a ${1} ${script`b ${script`c ${2}`} d`} ${plain} ${argv`e f`}`;
  expect(originOf(outer)).toMatchObject({
    parts: ["a ", " b c ", " d plain ", ""],
    values: ["1", "2", ["e", "f"]],
    labels: ["Template value 1", "A value in template value 2", "Template value 4"],
  });
  expect(originOf(plain)).toBeUndefined();
  expect(outer).toStrictEqual(new SessionScript('a "1" b c "2" d plain ["e","f"]'));
});

test("in quotes, a fragment is its finished text", () => {
  const outer = script`"${script`a ${1}`}" "${argv`b`}" "${plain}" "${tagFor("Other")`c`}"`;
  expect(originOf(outer).values).toEqual(['a "1"', '["b"]', "plain", "c"]);
});

test("an array may mix fragments and values", () => {
  expect(script`${[script`a;`, "b", script``, argv`c`]}`.text).toBe('a; "b"  ["c"]');
});

test.each([
  [() => script`${tagFor("Other")`a`}`, "is a Other script, which Toy cannot run"],
  [() => script`"${[plain]}"`, "must stand outside quotes"],
  [() => script`${[plain, [plain]]}`, "hold no array"],
  [() => script`${[plain, null]}`, "Template value 1[1] must be"],
  [() => script`a\.b`, "whose backslash JavaScript drops"],
  [
    () => Array.from({ length: 5000 }).reduce((it) => script`${it};`, plain),
    "limit of 1000 levels",
  ],
])("a bad fragment is refused with its cause: %#", (make, message) => {
  expect(make).toThrow(ConfigurationError);
  expect(make).toThrow(message);
});
