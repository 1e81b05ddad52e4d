import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote, script } from "@shell-next/cmd";
import { argv, ConfigurationError, SessionScript } from "@shell-next/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { needs, windowsOnly } from "../../../../scripts/test/tools.js";
import { batch, makeFolder, openShell, PRINT_ARGUMENTS } from "../support/session.js";
import { ASCII_PIECES, textOf } from "../support/text.js";

/** Fills each § of a text with a value. */
const fill = (text, ...values) => script(text.split("§"), ...values).text;

describe("the text that a value becomes", () => {
  test.each([
    ["git add §", ["src/a.ts"], "git add src/a.ts"],
    ["git add §", [["a b", "", "c&d", 5]], 'git add "a b" "" "c&d" 5'],
    ["git add § x", [[]], "git add  x"],
    ["p § %OS% %1 %~dp0 %* §", ["100%", "%OS%"], 'p "100%%" %OS% %1 %~dp0 %* "%%OS%%"'],
    ["p C:\\§\\x", ["a b\\"], 'p C:"\\a b"\\\\x'],
    ['p "§" "§x"', ["a&b\\", "\\"], 'p "a&b\\\\" "\\x"'],
    ['cd "§"', ["C:\\"], 'cd "C:\\"'],
    ["§ /b", ["exit"], '"exit" /b'],
    ["p §>f", [2], 'p "2">f'],
    ["p §§", ["a", "b"], "p ab"],
    ["if §==x p", ["not"], 'if "not"==x p'],
    ["echo §", ['a&b "c" (100%) ^!'], 'echo a^&b ^"c^" ^(100%%^) ^^!'],
    ["echo §>f", [2], "echo ^2>f"],
    ["echo § now", ["off"], "echo off now"],
    ["echo(§", [""], "echo("],
    ["echo.§", ["a"], "echo.a"],
    ["echo x > §", ["a b"], 'echo x > "a b"'],
    ["echo 2>&1 §", ["a&b"], "echo 2>&1 a^&b"],
    [">f echo §", ["a b"], ">f echo a b"],
    ["echo a^&del §", ["a b"], "echo a^&del a b"],
    ["echo a&del §", ["a b"], 'echo a&del "a b"'],
    ['echo "a\r\ndel §', ["a b"], 'echo "a\r\ndel "a b"'],
    ["echo a^\nb §", ["a b"], "echo a^\nb a b"],
    ['if "a"=="b" (@echo §) else del §', ["a b", "a b"], 'if "a"=="b" (@echo a b) else del "a b"'],
    ["if not exist f set V=§", ["a|b"], "if not exist f set V=a^|b"],
    ["for %%i in (1) do echo %%i §", ["a&b"], "for %%i in (1) do echo %%i a^&b"],
    ['set "§=§"', ["V", "a&b\\"], 'set "V=a&b\\"'],
    ["set /a N=§", [-5], "set /a N=-5"],
    ["p § | more", ["a&b"], 'p "a&b" | more'],
    ["echo § || p", ["a&b"], "echo a^&b || p"],
    ["copy § §", ["a+b", "c/d"], 'copy "a+b" c\\d'],
    ['rmdir /s § "§"', ["dist/s/q", "//host/a b/"], 'rmdir /s dist\\s\\q "\\\\host\\a b\\"'],
    ["del logs§", ["/q"], "del logs\\q"],
    ["call § §", ["a/b.bat", "c/d"], 'call "a/b.bat" c/d'],
    ["call del § & d^el §", ["a/s", "b/q"], "call del a\\s & d^el b\\q"],
    ["cmd.exe /d/c rd §", ["a/s"], "cmd.exe /d/c rd a\\s"],
    [
      'start "" /b %ComSpec% /c copy § §',
      ["a+b", "c/y"],
      'start "" /b %ComSpec% /c copy "a+b" c\\y',
    ],
    ['start § & start /d § "" §', ["p", "a b", "c d"], 'start p & start /d "a b" "" "c d"'],
    ["typescript §", ["/a+b"], "typescript /a+b"],
    ["§ & echo §", [script`cd ${"a b"}`, script`${"a&b"}`], 'cd "a b" & echo a^&b'],
    ['call § "§"', [argv`p ${"a b"}`, script`q ${"r"}`], 'call p "a b" "q r"'],
    ["§§", [new SessionScript("\ufeffecho "), "a&b"], "echo a^&b"],
    ["call p §", ["a&b"], 'call p "a&b"'],
    ["cmd /c p §", ["a b"], 'cmd /c p "a b"'],
    ["setlocal EnableDelayedExpansion\np !V! §", ["a"], "setlocal EnableDelayedExpansion\np !V! a"],
  ])("%j with %j", (text, values, expected) => {
    expect(fill(text, ...values)).toBe(expected);
  });
});

describe("a value that could not stay text is refused", () => {
  test.each([
    ["p §", "a\nb", /line break/],
    ["p §", "a\x1ab", /line break/],
    ["p §", 'a"b', /holds a "/],
    ['echo "§"', 'a"b', /holds a "/],
    ['p "§"', ["a"], /array/],
    ["p ^§", "a", /follows a \^/],
    ["p ^\n§", "a", /follows a \^/],
    ["p %§%", "OS", /% reference/],
    ["p 100% §", [], /% reference/],
    ["for %%i in (1) do p %%§", "i", /% reference/],
    ['p %V:"=% §', "a&b", /% reference/],
    ["for /f %%i in (\n'\"p\" §'\n) do p", "a&b", /second cmd/],
    ["rem §", "a", /comment/],
    [":§", "a", /label/],
    ['p "a"§', "b c", /touches/],
    ['p §"a"', "b\\", /touches/],
    ["echo § | more", "a&b", /second cmd/],
    ["(\necho §\n) | more", "a&b", /second cmd/],
    ['cmd /c "p §"', "a&b", /second cmd/],
    ['"%ComSpec%" /c p §', "a&b", /second cmd/],
    ["for /f %%i in ('\"p\" §') do p", "a&b", /second cmd/],
    ["call p §", "a^b", /call/],
    ["call p §", "%OS%", /call/],
    ["p § | more", "%OS%", /expanded again/],
    ["for %%i in (1) do (\np §\n)", "%i", /expanded again/],
    ['start "" p §', "%OS%", /expanded again/],
    ["setlocal enabledelayedexpansion\np §", "!OS!", /delayed/],
    ["setlocal enabledelayedexpansion\np !§!", "OS", /delayed/],
    ['del "§"', "*", /wildcard/],
    ["if exist § p", "a?", /wildcard/],
    ["del §", "/q", /start a switch/],
    ["call del §", "*", /wildcard/],
    ["cmd /c del §", "/q", /start a switch/],
    ["start /b del §", "%OS%", /expanded again/],
    ["start /wait §", "my app.exe", /title or a switch/],
    ["start § p", "/b", /title or a switch/],
    ['rd "§"', "/s", /start a switch/],
    ["§ | more", script`echo ${"a&b"}`, /^A value in template value 1 .* second cmd/],
    ["set /a N=§", "M=1", /evaluate/],
    ["set §=1", "/p V", /plain name/],
    ["echo.§", "\\..\\p.bat", /look for a program/],
    ["echo §", "off", /switch/],
    ["echo §", "", /switch/],
    ["echo § x", "/?", /switch/],
    ["p §", undefined, /a string or a number/],
  ])("%j with %j", (text, value, cause) => {
    expect(() => fill(text, value)).toThrow(cause);
    expect(() => fill(text, value)).toThrow(ConfigurationError);
  });
});

test("quote refuses what no quoting protects", () => {
  expect(() => quote('a"b')).toThrow(/^The text to quote cannot stay text/);
  expect(() => quote(1)).toThrow(ConfigurationError);
});

describe("in the real shell", needs("windows"), () => {
  const values = fc.sample(textOf(ASCII_PIECES, 1), { seed: 9, numRuns: 300 });
  const print = `"${process.execPath}" "${PRINT_ARGUMENTS}"`;

  /** The values that a template takes, which must be a fair share. */
  function accepted(text, candidates = values) {
    const taken = candidates.filter((value) => {
      try {
        return fill(text, value);
      } catch (error) {
        expect(error).toBeInstanceOf(ConfigurationError);
        return false;
      }
    });
    expect(taken.length).toBeGreaterThan(candidates.length / 5);
    return taken;
  }

  /** Runs a script, and checks that it neither complained nor made a file. */
  async function runQuietly(text) {
    const cwd = makeFolder();
    const result = await (await openShell({ cwd })).run(batch(text));
    expect([result.stderrStr(), readdirSync(cwd)]).toEqual(["", []]);
    return result;
  }

  test.each([
    ["§", (value) => value],
    ['"§"', (value) => value],
    ["x\\§\\y", (value) => `x\\${value}\\y`],
    ['"x § y"', (value) => `x ${value} y`],
  ])("%s is one exact argument", async (word, expected) => {
    const taken = accepted(`p ${word}`);
    const result = await runQuietly(fill(`${print}${` ${word}`.repeat(taken.length)}`, ...taken));
    expect(result.json()).toEqual(taken.map(expected));
  });

  test.each(["echo [§]", "if 1==1 (echo [§]) else echo no", "for %%i in (1) do echo [§]"])(
    "%s prints the value",
    async (line) => {
      const taken = accepted(line);
      const result = await runQuietly(taken.map((value) => fill(line, value)).join("\n"));
      expect(result.lines()).toEqual(taken.map((value) => `[${value}]`));
    },
  );

  test("a value stays text in a fragment, in an argv and through quote", async () => {
    const taken = accepted("p §").slice(0, 60);
    const words = taken.map((value) => script`${value}`);
    const lines = [
      fill("if 1==1 (§)", script([`${print} `, ""], words)),
      fill("§", argv`${process.execPath} ${PRINT_ARGUMENTS} ${taken}`),
      `${print} ${taken.map(quote).join(" ")}`,
    ];
    const result = await runQuietly(lines.join("\n"));
    expect(result.lines().map((line) => JSON.parse(line))).toEqual([taken, taken, taken]);
  });

  test("a value is one path to cmd's own commands", async () => {
    const cwd = makeFolder({ a: "a", b: "b", "a+b": "both" });
    mkdirSync(join(cwd, "dist/s/q"), { recursive: true });
    mkdirSync(join(cwd, "logs"));
    for (const name of ["q", "kept"]) writeFileSync(join(cwd, "logs", name), "");
    const command = script`copy ${"a+b"} out\ndel ${"logs/q"}\nrmdir ${"dist/s/q"}`;
    await (await openShell({ cwd })).run(command, { check: true });
    expect(readFileSync(join(cwd, "out"), "utf8")).toBe("both");
    expect(readdirSync(join(cwd, "logs"))).toEqual(["kept"]);
    expect(readdirSync(join(cwd, "dist/s"))).toEqual([]);
  });

  test.each(["set V=§", 'set "V=§"'])("%s keeps the value", async (line) => {
    const shell = await openShell();
    const taken = accepted(line);
    await shell.run(batch(...taken.map((value, n) => fill(line.replace("V", `V${n}`), value))));
    const env = await shell.getEnv();
    expect(taken.map((_, n) => env[`V${n}`])).toEqual(taken);
  });

  test(
    "a value stays text through a pipe",
    windowsOnly("Wine does not start a second cmd.exe for a pipe"),
    async () => {
      const line = 'echo [§]| findstr "^"';
      const taken = accepted(line, ["a b", "a&echo ran", "%OS%", "x=y"]);
      const result = await runQuietly(taken.map((value) => fill(line, value)).join("\n"));
      expect(result.lines()).toEqual(["[a b]", "[x=y]"]);
    },
  );
});
