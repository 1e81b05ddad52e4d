import { argv } from "@shell-next/core";
import { quote, script } from "@shell-next/powershell";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { shared } from "../support/session.js";
import { fill, SHOW, shown } from "../support/templates.js";

const SYNTAX = [
  ..."'‘’‚‛\"“”„`$@#;|&(){}[]<>,*?~-=:\\ \t\r\n\u0085\u00a0\u2028a1é😀",
  ...["\r\n", "\n'@", '\n"@', "\n’@", "$(Show code)", "; Show code;", "<#", "#>", "$x", "-Name"],
];
const values = fc.string({ unit: fc.constantFrom(...SYNTAX), maxLength: 6 });

/** Code with one hole, and the argument that `Show` must get from it. */
const POSITIONS = [
  ["Show §", "§"],
  ["Show §/tail.txt", "§/tail.txt"],
  ["Show --name=§", "--name=§"],
  ["Show name=§", "name=§"],
  ["Show (§)", "§"],
  ["Show $(§)", "§"],
  ["Show ([string]§)", "§"],
  ["$v=§; Show $v", "§"],
  ["$v=$(§); Show $v", "§"],
  ["$t=@{k=§}; Show $t.k", "§"],
  ["$t=@{}; $t[§] = 1; Show @($t.Keys)[0]", "§"],
  ["& { param($Name) Show $Name } -Name:§", "§"],
  ["Show ¬\n §", "§"],
  ["Show '§'", "§"],
  ["Show 'it''s §'''", "it's §'"],
  ["Show ‘a§b’", "a§b"],
  ['Show "§"', "§"],
  ["Show “a§b”", "a§b"],
  ['Show """§¬""', '"§"'],
  ['Show "$x§y"', "X§y"],
  ['Show "¤{x}§"', "X§"],
  ['Show "$§"', "$§"],
  ['Show "$$§"', "§"],
  ["Show \"$(('a')) §\"", "a §"],
  ["Show @'\n§\n'@", "§"],
  ["Show @'\r\n§'@ $x\r\n'§\r\n'@", "§'@ $x\r\n'§"],
  ['Show @"\n§\n"@', "§"],
  ['Show @"\n§"@ $x\n"§\n"@', '§"@ X\n"§'],
  ['$v=@"\n§\n"@; Show $v', "§"],
];

/** Statements that print nothing, and that would mislead a careless reader about what follows. */
const DECOYS = [
  "",
  "# it's a \"comment\n",
  "<# it's\n #> ",
  "$null = 'a # b \"';",
  '$null = "a \' ¬" #";',
  "$null = @'\nit's \"\n'@\n",
  '$null = @"\nit\'s " $(1)\n"@\n',
  "Out-Null -InputObject a¬'b;",
  "Out-Null -InputObject a#b\n",
  "Out-Null -InputObject a$(1 + 'b'.Length)c;",
  "¤{it's} = 1;",
  "if ($true) { }#'\n",
];

describe("a template's value", needs("pwsh"), () => {
  const session = shared();
  beforeAll(() => session.text(`${SHOW}; $x = 'X'`));

  test.for(POSITIONS)("stays text in %j", async ([code, expected]) => {
    const holes = code.split("§").length - 1;
    const staysText = async (decoy, value) => {
      const result = await session.run(fill(decoy + code, ...Array(holes).fill(value)));
      expect(result.stderrStr()).toBe("");
      expect(shown(result)).toEqual([[expected.replaceAll("§", () => value)]]);
    };
    await fc.assert(fc.asyncProperty(fc.constantFrom(...DECOYS), values, staysText), {
      seed: 7,
      numRuns: SYNTAX.length + 40,
      examples: SYNTAX.concat("").map((value) => ["", value]),
    });
  });

  test("stays text in a fragment, wherever that is spliced", async () => {
    const WRAPPERS = [
      "§",
      "& { § }",
      "if ($true) {\n§\n}",
      '$code = "§"; Invoke-Expression $code',
      "@'\n§\n'@ | iex",
    ];
    const wrappers = fc.array(fc.constantFrom(...WRAPPERS), { minLength: 1, maxLength: 3 });
    const staysText = async ([code, expected], wrapping, value) => {
      const inner = fill(code, ...Array(code.split("§").length - 1).fill(value));
      const result = await session.run(wrapping.reduce((it, wrapper) => fill(wrapper, it), inner));
      expect(result.stderrStr()).toBe("");
      expect(shown(result)).toEqual([[expected.replaceAll("§", () => value)]]);
    };
    await fc.assert(fc.asyncProperty(fc.constantFrom(...POSITIONS), wrappers, values, staysText), {
      seed: 7,
      numRuns: 200,
    });
  });

  test("stays text in an argv, and through quote", async () => {
    const staysText = async (value) => {
      const call = argv`Show ${value}`;
      const command = script`${call}; & ${call}; $v = ${call}; $v; '' + ${call}; "${call}" | iex`;
      const result = await session.run(`${command}; Show ${quote(value)}`);
      expect(shown(result)).toEqual(Array(6).fill([value]));
    };
    await fc.assert(fc.asyncProperty(values, staysText), { seed: 7, numRuns: 50 });
  });

  test("never runs, whatever text stands around it", async () => {
    const pieces = [
      ...SYNTAX.filter((piece) => !piece.includes("Show")),
      "@'\n",
      '@"\n',
      "$(",
      "--%",
    ];
    const around = fc.string({ unit: fc.constantFrom(...pieces, ..."   a''\"\"\n"), maxLength: 5 });
    const texts = fc.sample(fc.tuple(around, around, values, values), { seed: 7, numRuns: 20_000 });
    const scripts = texts.flatMap(([left, right, before, after]) => {
      const value = `${before};Ran;$(Ran);${after}`;
      try {
        return fill(`a ${left}§${right}`, value).text;
      } catch (error) {
        expect(error.code).toBe("CONFIGURATION");
        return [];
      }
    });
    const findCode = `foreach ($text in ConvertFrom-Json ([Console]::In.ReadToEnd())) {
      $errors = $null
      $tree = [Management.Automation.Language.Parser]::ParseInput($text, [ref] $null, [ref] $errors)
      if ($errors) { continue }
      $found = $tree.Find({ param($node) $node.Extent.Text -eq 'Ran' }, $true)
      if ($found) { ConvertTo-Json $text } else { 'inert' }
    }`;
    const input = JSON.stringify(scripts);
    const lines = (await session.run(findCode, { input, check: true })).lines();
    expect(lines.filter((line) => line !== "inert")).toEqual([]);
    expect(lines.length).toBeGreaterThan(500);
  });

  test.for([
    ["Show § end", ["it’s", -5, "end"], ["end"]],
    ["Show (§)", [["it’s", -5]], [[]]],
    ["$v = §; Show $v", [["it’s", -5]], [[]]],
    ["$v = @(foreach ($item in §) { $item }); Show $v", [["it’s", -5]], [[]]],
    ["& { param($Name) Show $Name } -Name:§", [["it’s", -5]], [[]]],
  ])("that is an array fits %j", async ([code, some, none]) => {
    expect(shown(await session.run(fill(code, ["it’s", -5])))).toEqual([some]);
    expect(shown(await session.run(fill(code, [])))).toEqual([none]);
  });

  test("reaches a program exactly, with no wildcard expanded", async () => {
    await session.text("'' > x=file");
    const words = ["", "a b", 'a"b', "*", "~", "$HOME", "-x"];
    const code = "console.log(JSON.stringify(process.argv.slice(1)))";
    const result = await session.run(
      script`& ${process.execPath} -e ${code} ${"*"} x=${"*"} ${words}`,
    );
    expect(result.json()).toEqual(["*", "x=*", ...words]);
  });

  test("names the file of a redirection", async () => {
    await session.run(script`'kept' >${"it's a file"}`, { check: true });
    expect(await session.text(script`Get-Content -LiteralPath ${"it's a file"}`)).toBe("kept");
  });
});
