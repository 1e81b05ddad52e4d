import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { CommandStartupError } from "@shell-next/core";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { planWindowsLaunch } from "../../src/windows/launch.js";

const FILES = {
  "first/tool.bat": "",
  "first/tool.exe": "",
  "first/tool.js": "",
  "first/both.exe/inside": "",
  "a;b/both.exe": "",
  "a;b/python3.12.exe": "",
  "here.exe": "",
  "print.js": "process.stdout.write(JSON.stringify(process.argv.slice(2)))",
  "s (x86)/shim.cmd": `@"${process.execPath}" "%~dp0..\\print.js" %*\r\n`,
  "shim.cmd": `@"${process.execPath}" "%~dp0print.js" %*\r\n`,
  "delayed.cmd": "@setlocal EnableDelayedExpansion\r\n",
};

describe("planWindowsLaunch", needs("windows"), () => {
  let cwd;
  const plan = (program, args = [], env = { Path: `first;;"${cwd}\\a;b"` }) =>
    planWindowsLaunch(program, args, { cwd, env });
  const start = ({ file, commandLine }) =>
    JSON.parse(spawnSync(file, [commandLine], { windowsVerbatimArguments: true }).stdout);

  beforeAll(() => {
    cwd = mkdtempSync(join(tmpdir(), "launch-"));
    for (const [name, text] of Object.entries(FILES)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), text);
    }
  });
  afterAll(() => rm(cwd, { recursive: true, maxRetries: 10 }));

  test.each([
    ["tool", "first\\tool.exe"],
    ["both", "a;b\\both.exe"],
    ["python3.12", "a;b\\python3.12.exe"],
    ["./here", "here.exe"],
    ["first/tool.exe", "first\\tool.exe"],
  ])("finds %s as %s", async (program, file) => {
    expect(await plan(program, ["a b"])).toEqual({ file: join(cwd, file), commandLine: '"a b"' });
  });

  test("follows the order of PATHEXT, and skips what needs a file association", async () => {
    const launch = await plan("tool", [], { PATH: "first", PathExt: ".JS;.BAT;.EXE" });
    expect(launch.file).toMatch(/\\System32\\cmd\.exe$/);
    expect(launch.commandLine).toBe(`/d /q /e:on /v:off /s /c ""${cwd}\\first\\tool.bat""`);
  });

  test("does not look in the current folder for a bare name", async () => {
    await expect(plan("here")).rejects.toThrow(/here was not found/);
    await expect(plan("tool", [], {})).rejects.toBeInstanceOf(CommandStartupError);
  });

  test("gives a batch file the arguments that quotes can protect", async () => {
    const args = ["a&b", "!x!", "a^b", "", "(a|b)", "<a>", "k=v", "x y\\", "é 中"];
    expect(start(await plan("s (x86)/shim", args))).toEqual(args);
    expect(start(await plan("./shim", ['{"a": "b c"}']))).toEqual(['{"a": "b c"}']);
  });

  test.each([
    ["shim", "%OS%", /holds %/],
    ["shim", "a\nb", /line break/],
    ["shim", "a\x1ab", /line break/],
    ["shim", '"&echo ran&"', /double quote together/],
    ["shim", 'a"b', /unpaired/],
    ["delayed", "!x!", /delayed expansion/],
  ])("refuses to give %s %j", async (name, argument, cause) => {
    await expect(plan(`./${name}`, [argument])).rejects.toThrow(cause);
  });

  test.each(["shim.cmd", "cmd"])(
    "refuses %s in a UNC folder, which it would leave",
    async (name) => {
      const state = {
        cwd: "\\\\?\\C:\\",
        env: { PATH: `${cwd};${process.env.SystemRoot}\\System32` },
      };
      await expect(planWindowsLaunch(name, [], state)).rejects.toThrow(/leaves a UNC folder/);
      expect((await planWindowsLaunch("here", [], state)).file).toBe(join(cwd, "here.exe"));
    },
  );

  test("refuses a batch file's command line past cmd's limit", async () => {
    await expect(plan("./shim", ["x".repeat(8192)])).rejects.toThrow(/8191 characters/);
  });

  test("any arguments reach a batch file exactly, or are refused", async () => {
    const word = fc.string({ unit: fc.constantFrom(..."ab  \\&|<>^()!=,;"), maxLength: 6 });
    const quoted = fc.string({ unit: fc.constantFrom(...'ab "\\'), maxLength: 6 });
    const lists = fc.oneof(fc.array(word, { minLength: 8 }), fc.array(quoted, { minLength: 2 }));
    let accepted = 0;
    for (const args of fc.sample(lists, { seed: 11, numRuns: 30 })) {
      const launch = await plan("./shim", args).catch((error) => {
        expect(error).toBeInstanceOf(CommandStartupError);
      });
      if (launch) expect(start(launch)).toEqual(args);
      accepted += launch ? 1 : 0;
    }
    expect(accepted).toBeGreaterThan(15);
  });
});
