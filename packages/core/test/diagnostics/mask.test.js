import { inspect } from "node:util";
import { createMask } from "@shell-next/core/internal";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { AhoCorasick } from "../../src/diagnostics/aho-corasick.js";
import { Redactor } from "../../src/diagnostics/redactor.js";
import { pieces } from "../support/pieces.js";
import { resultOf } from "../support/puppet.js";

test("no secret survives a mask, overlapping or not", () => {
  const word = (minLength) => fc.string({ unit: fc.constantFrom("a", "b", "c"), minLength });
  fc.assert(
    fc.property(fc.array(word(1)), word(0), (secrets, text) =>
      secrets.every((secret) => !createMask(secrets)(text).includes(secret)),
    ),
    { seed: 5, numRuns: 500 },
  );
  expect(createMask(["abc", "bcd", "", "x\ny"])("-abcd-x\r\ny-")).toBe("-***-***-");
  expect(createMask(["secret"])("ret and sec", true)).toBe("*** and ***");
});

test.each([
  ["pa'ss word", String.raw`login 'pa'\''ss word' ok`, "login '***' ok"],
  ["pa'ss", "login 'pa''ss'", "login '***'"],
  ["a b$c", String.raw`+ login a\ b\$c`, "+ login ***"],
  ["a&b%c", "echo a^&b%%c", "echo ***"],
  ['a"b', JSON.stringify({ key: 'a"b' }), '{"key":"***"}'],
  ["''", "a '' b", "a *** b"],
  ["a-b", "no secret", "no secret"],
])("the secret %j is hidden however it is quoted", (secret, text, masked) => {
  expect(createMask([secret])(text)).toBe(masked);
});

test.each([
  ["pa$$", String.raw`"pa\$\$" pa pa$`, '"***" pa pa$'],
  ["%a%", "%%a%% a", "%***% a"],
  ['a"b', "ab", "ab"],
  ["it\u2019s", "'it\u2019\u2019s'", "'***'"],
  ["a\tb", String.raw`$'a\tb' a b`, "$'***' ***"],
  ["pé\x1b", String.raw`$'p\303\251\E' $'pé\E' "pé\u001b"`, `$'***' $'***' "***"`],
  ["a/b", String.raw`del a\b`, "del ***"],
  ["token\n", "token\nnext", "***\nnext"],
  ["a b", `a${"%".repeat(1000)} b`, `a${"%".repeat(1000)} b`],
  ["x", "\ud800", "\ud800"],
])("the secret %j is hidden to its edges, and nothing else is", (secret, text, masked) => {
  expect(createMask([secret])(text)).toBe(masked);
});

describe("a secret of several lines", () => {
  const secret = '{\r\n  "key": "MIIEvQ",\r\n  "id":   "AbC9"\r\n}\r\n';

  test.each([
    ["whole", secret, "***\r\n"],
    ["in part", '"key": "MIIEvQ",\n', "***\n"],
    ["with prefixes", '> {\n>   "key": "MIIEvQ",\n>   "id":   "AbC9"\n', "> {\n>   ***\n>   ***\n"],
    ["unquoted", '{ "key": "MIIEvQ", "id": "AbC9" }', "{ *** *** }"],
  ])("is hidden when printed %s", (_, text, masked) => {
    expect(createMask([secret])(text)).toBe(masked);
  });

  test("shows in no error or inspect output", async () => {
    const output = [['1: "key": "MIIEvQ",\n', "stderr"]];
    const result = await resultOf(output, { config: { secrets: [secret] }, code: 1 });
    expect(result.error.message).toContain("1: ***");
    expect(inspect(result)).not.toContain("MIIEvQ");
  });
});

test("a cut hides a part of a secret, even through a character or among quotes", () => {
  const mask = createMask(["€uro key€"]);
  expect(mask("\uFFFD\uFFFDuro\\ key€ and €uro k", true)).toBe("*** and ***");
  expect(mask("- €uro key\uFFFD", true)).toBe("- ***");
  expect([mask("clean", true), mask("", true)]).toEqual(["clean", ""]);
});

describe("a stream", () => {
  const redact = (lists, split) => {
    const redactor = new Redactor(lists);
    const shown = split.map((piece) => Buffer.from(redactor.write(piece)));
    return Buffer.concat([...shown, redactor.flush()]).toString();
  };

  test("is masked as the whole text is, however it is split", () => {
    const unit = fc.constantFrom("a", "a", "b", "é", " ", "\n", "\r", "'", "\\", "$");
    const secrets = fc.array(fc.string({ unit, minLength: 1, maxLength: 5 }), { minLength: 1 });
    const cases = secrets.chain((list) =>
      fc
        .array(fc.oneof(unit, fc.constantFrom(...list)), { maxLength: 20, size: "max" })
        .chain((parts) => fc.tuple(fc.constant(list), pieces(Buffer.from(parts.join(""))))),
    );
    const property = fc.property(cases, ([list, split]) => {
      const masked = redact([list], split);
      expect(masked).toBe(createMask(list)(Buffer.concat(split).toString()));
      for (const secret of list) if (/[^\r\n]/.test(secret)) expect(masked).not.toContain(secret);
    });
    fc.assert(property, { seed: 11, numRuns: 1500 });
  });

  test.each([
    ["Password: ", "Password: "],
    ["user$ ", "user$ "],
    ["50%\r", "50%\r"],
    ["got hunter2", "got ***"],
    ["got hunt", "got "],
    ["got 'p w", "got '"],
    ["got \\$", "got \\"],
  ])("holds back of %j only what could start a secret", (text, shown) => {
    const redactor = new Redactor([["hunter2", "p w!", "$x!"]]);
    expect(Buffer.from(redactor.write(Buffer.from(text))).toString()).toBe(shown);
  });

  test("holds back a bounded part of a flood of quotes or of the secret itself", () => {
    for (const flood of ["$", "a"]) {
      const redactor = new Redactor([["$x!", "aa"]]);
      for (let count = 0; count < 10; count++) redactor.write(Buffer.alloc(1000, flood));
      expect(redactor.flush().length).toBeLessThan(100);
    }
  });

  test("keeps bytes that are not text", () => {
    const bytes = Buffer.from([0xff, 0, ...Buffer.from("key"), 0xc3]);
    expect([...new Redactor([["key"]]).write(bytes)]).toEqual([0xff, 0, 42, 42, 42, 0xc3]);
  });
});

test("the work does not grow with the number of secrets, even when they come one by one", () => {
  const secrets = [];
  const mask = createMask(secrets);
  const { step } = AhoCorasick.prototype;
  let steps = 0;
  AhoCorasick.prototype.step = function (...args) {
    steps++;
    return step.apply(this, args);
  };
  onTestFinished(() => Object.assign(AhoCorasick.prototype, { step }));
  for (let count = 0; count < 2000; count++) {
    secrets.push(`token-${count}-end`);
    expect(mask(`a ${secrets.at(-1)} ${secrets[count >> 1]}`)).toBe("a *** ***");
  }
  expect(steps).toBeLessThan(2000 * 500);
  steps = 0;
  mask("token-1 ".repeat(10_000));
  expect(steps).toBeLessThan(80_000 * 12);
});

describe("a secret with colour codes inside it", () => {
  const highlighted = "key=hun\x1b[01;31m\x1b[Kter\x1b[m\x1b[K2!";

  test("is masked however it is split", () => {
    const property = fc.property(pieces(Buffer.from(highlighted)), (split) => {
      const redactor = new Redactor([["hunter2"]]);
      const shown = [...split.map((piece) => redactor.write(piece)), redactor.flush()];
      expect(Buffer.concat(shown).toString()).toBe("key=***!");
    });
    fc.assert(property, { seed: 3, numRuns: 200 });
  });

  test("is not put together again by plain text, or by an error", async () => {
    const config = { secrets: ["hunter2"] };
    const redacted = await resultOf([highlighted], { config, capture: { redact: true } });
    const failed = await resultOf([[highlighted, "stderr"]], { config, code: 1 });
    expect(redacted.text({ plain: true })).toBe("key=***!");
    expect(failed.error.message).toContain("key=***!");
  });

  test.each([
    ["a\x1b[1mb", "a\x1b[1mb", "***"],
    ["a\x1b[", "a\x1b[", "***"],
    ["ab", "\x1b[1mab\x1b[m", "\x1b[1m***\x1b[m"],
    ["ab", "a\x1b[2Jb a\x1bmb a\x1b[ mb", "a\x1b[2Jb a\x1bmb a\x1b[ mb"],
    ["12", `\x1b[${"0".repeat(70)}12m`, `\x1b[${"0".repeat(70)}***m`],
  ])("%j in %j", (secret, text, masked) => {
    expect(createMask([secret])(text)).toBe(masked);
  });
});
