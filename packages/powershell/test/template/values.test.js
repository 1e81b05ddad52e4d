import { SessionScript } from "@shell-next/core";
import { script } from "@shell-next/powershell";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { shared } from "../support/session.js";
import { fill, SHOW, shown } from "../support/templates.js";

const NAMED = `function Named($Text, $Count, [switch] $Force, $List) {
  Show $Text $Count $Force.IsPresent $List
}`;

const text = fc.string({ unit: fc.constantFrom(..."a '’\"$`;=}\n"), maxLength: 4 });
const { data } = fc.letrec((tie) => ({
  data: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.boolean(), fc.constant(null), fc.maxSafeInteger()),
    fc.constantFrom(1.5, -0.25, 1e-7, -1e300),
    fc.array(tie("data"), { maxLength: 2 }),
    fc.dictionary(text, tie("data"), { maxKeys: 2 }),
  ),
}));

describe("a template's value", needs("pwsh"), () => {
  const session = shared();
  beforeAll(() => session.text(`${SHOW.replace("-Compress", "-Compress -Depth 9")}; ${NAMED}`));

  test("keeps its type and shape", async () => {
    const places = fc.constantFrom("$v = §", "$v=§", "$v = @{ k = § }.k", "$v = (1, §)[1]");
    const roundTrips = async (place, value) => {
      expect(shown(await session.run(fill(`${place}; Show $v`, value)))).toEqual([[value]]);
    };
    await fc.assert(fc.asyncProperty(places, data, roundTrips), { seed: 3, numRuns: 150 });
  });

  test.for([
    ["Show (§ -gt §) (§ + §) (§ - §)", [10, 9, 1, 2, -1, -2], [true, 3, 1]],
    ["Show § § § § §", [5, -5, 1.5, false, null], [5, -5, 1.5, false, null]],
    ["Show (§ + 1).ToString()", [2n ** 70n], [`${2n ** 70n + 1n}`]],
    ["Show (§).GetType().Name", [-1n], ["BigInteger"]],
    ["Show (§..§) (1..§) §..§", [-1, 1, 2, "a", "b"], [[-1, 0, 1], [1, 2], "a..b"]],
    ["$a = 'x', 'y'; Show $a[§]", [-1], ["y"]],
    ['Show "§ §" a§', [1.5, true, false], ["1.5 True", "aFalse"]],
    ["Show ('b' -in §)", [["a", "b"]], [true]],
    ["Show (& { return § })", [{ a: 1, b: undefined }], [{ a: 1 }]],
    ["Show ([pscustomobject]§).a", [Object.assign(Object.create(null), { a: 1 })], [1]],
    ["Show §, 1", [{ a: 1 }], [[{ a: 1 }, 1]]],
    ["Show §", [[{ a: 1 }, [1], 2]], [{ a: 1 }, [1], 2]],
    ["Named §", [{ Text: "-Force", Count: -1, List: ["a"] }], ["-Force", -1, false, ["a"]]],
    ["$v=Named a §; $v", [{ Force: true, Count: null }], ["a", null, true, null]],
    ["$v = & 'Named' ('a') §; $v", [{ Force: false }], ["a", null, false, null]],
    ["Named -List § -Text:§ §", [{ a: 1 }, { b: 2 }, {}], [{ b: 2 }, null, false, { a: 1 }]],
    [
      "§; Show § §",
      [new SessionScript("\ufeff$n = 1"), script`$n`, [script`2`, true]],
      [1, 2, true],
    ],
  ])("is what %j expects", async ([code, values, expected]) => {
    const result = await session.run(fill(code, ...values));
    expect(result.stderrStr()).toBe("");
    expect(shown(result)).toEqual([expected]);
  });

  test("reaches a program as JavaScript writes it, in any culture", async () => {
    const code = "console.log(JSON.stringify(process.argv.slice(1)))";
    const numbers = [5, -5, 1.5, -1.5, 2n ** 70n];
    const result = await session.run(script`& {
      [cultureinfo]::CurrentCulture = 'de-DE'
      & ${process.execPath} -e ${code} '--' ${numbers}
      [cultureinfo]::CurrentCulture = [cultureinfo]::InvariantCulture
    }`);
    expect(result.json()).toEqual(numbers.map(String));
  });

  test("is kept from every program once the session passes arguments the old way", async () => {
    const call = (value) =>
      session.run(script`& { $PSNativeCommandArgumentPassing = 'Legacy'
        & ${process.execPath} -p 'process.argv[1]' ${value} }`);
    expect((await call("a & b")).text()).toBe("a & b");
    for (const value of ['a" "b', ""]) {
      expect((await call(value)).status.terminatingError).toContain("was not run");
    }
  });
});

test("a stray bracket is left for PowerShell to judge", () => {
  expect(script`) ${1}`.text).toBe(") 1");
});

describe("programs whose arguments PowerShell does not escape", needs("pwsh", "windows"), () => {
  const session = shared();
  const refusalOf = async (command) => (await session.run(command)).status.terminatingError;

  test("cmd gets a value as text, or is not run", async () => {
    for (const value of ["a&ver", "a &ver", "a|ver", "%OS%", '"', "(a)"]) {
      expect(await refusalOf(script`cmd /c echo ${value}`)).toMatch(/^cmd.exe was not run/i);
    }
    expect(await session.text(script`cmd /c echo ${"a.b"}`)).toBe("a.b");
  });

  test.for(["cscript.exe", "wscript.exe", "find.exe", "SQLCMD.exe", "a.js", "a.vbs", "it's.wsf"])(
    "%s is not run with a quote",
    async (name) => {
      await session.text(script`'' > ${name}`);
      expect(await refusalOf(script`& ./${name} ${'a" "b'}`)).toContain(`${name} was not run`);
    },
  );
});
