import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { ConfigurationError, SessionProtocolError } from "@shell-next/core";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs, windowsOnly } from "../../../../scripts/test/tools.js";
import { batch, makeFolder, node, openShell } from "../support/session.js";
import { awkwardText } from "../support/text.js";

const privateFolder = async (shell) => dirname((await shell.run(batch("echo %~f0"))).text());

describe("variables", needs("windows"), () => {
  test("any value is exact, for the session and for its programs", async () => {
    const shell = await openShell();
    const values = fc.sample(awkwardText.filter(Boolean), { seed: 5, numRuns: 200 });
    for (const [index, value] of values.entries()) await shell.setEnv(`V${index}`, value);
    const program = node("console.log(JSON.stringify(process.env))");
    const seen = (await shell.run(program)).json();
    expect(values.map((_, index) => seen[`V${index}`])).toEqual(values);
  });

  test.each([
    ["ProgramFiles(x86)", "C:\\Program Files (x86)"],
    ["a&b %OS% é", "1"],
    ["LONG", "x".repeat(7300)],
    ["CHINESE", Array.from({ length: 7300 }, (_, n) => String.fromCodePoint(0x4e00 + n)).join("")],
  ])("%s is set and removed", async (name, value) => {
    const shell = await openShell();
    await shell.setEnv(name, value);
    expect(await shell.getEnv(name)).toBe(value);
    await shell.unsetEnv(name);
    await shell.unsetEnv(name);
    expect(await shell.getEnv(name)).toBeUndefined();
  });

  test("the view is exact, and holds no hidden variable", async () => {
    const env = { LINES: "a\r\nFAKE=b", EMPTY: "" };
    const view = await (await openShell({ env })).getEnv();
    expect(view).toMatchObject(env);
    expect(Object.keys(view).filter((name) => /^(?:=|sn_|FAKE)/.test(name))).toEqual([]);
  });

  test("a value is in no private file, nor in a name", async () => {
    const shell = await openShell();
    const folder = await privateFolder(shell);
    await shell.setEnv("KEPT", "hunter2é");
    const options = { env: { ONCE: "hunter2中" }, stdin: "manual" };
    await shell.command(node("console.log(); process.stdin.resume()"), options, async (handle) => {
      await handle.expect("\n");
      const files = readdirSync(folder).map((name) => name + readFileSync(join(folder, name)));
      expect(files.join()).not.toContain("hunter2");
    });
  });

  test("a script that clears the protocol's variables breaks the session", async () => {
    const shell = await openShell();
    await shell.run(batch("set sn_folder="));
    await expect(shell.ping()).rejects.toBeInstanceOf(SessionProtocolError);
    expect(shell.isUsable).toBe(false);
  });
});

describe("folders", needs("windows"), () => {
  test("chdir goes to another drive, and to any name", async () => {
    const shell = await openShell({ cwd: process.cwd() });
    for (const name of ["a&b (c) ^ !OS! %OS% 100%", "é 中 😀", "a;b,c=d"]) {
      const folder = makeFolder({}, name);
      await shell.chdir(folder);
      expect(await shell.getCwd()).toBe(folder);
    }
    await shell.chdir(process.cwd());
    expect(await shell.getCwd()).toBe(process.cwd());
    await shell.chdir("/");
    expect(await shell.getCwd()).toBe(process.cwd().slice(0, 3));
  });

  test("a wildcard is refused, and the session goes on", async () => {
    const shell = await openShell();
    await expect(shell.chdir("C:\\Win*")).rejects.toBeInstanceOf(ConfigurationError);
    await shell.ping();
  });

  async function useTempFolder(name) {
    const temp = makeFolder({}, name);
    vi.stubEnv("TEMP", temp);
    onTestFinished(() => vi.unstubAllEnvs());
    const shell = await openShell();
    await shell.setEnv("WORD", "é");
    expect((await shell.run(batch("echo %WORD%"))).text()).toBe("é");
    expect((await shell.run(node("console.log(1)"))).text()).toBe("1");
    expect(readdirSync(temp)).toHaveLength(1);
    await shell.close();
    expect(readdirSync(temp)).toEqual([]);
  }

  test.each(["é 中", "a&b (c) ^ !x!"])("the temp folder may be named %s", useTempFolder);

  test("its name may hold a percent sign", windowsOnly("Wine expands a variable twice"), () =>
    useTempFolder("100% %OS%"),
  );

  test("private files that were cleaned away are written again", async () => {
    const shell = await openShell();
    await shell.setEnv("V", "1");
    rmSync(join(await privateFolder(shell), "perform.cmd"));
    expect((await shell.run(node("console.log(1)"))).text()).toBe("1");
  });

  test("so is the private folder itself", async () => {
    const shell = await openShell();
    const folder = await privateFolder(shell);
    const calls = [
      async () => expect((await shell.run(batch("echo ok"))).text()).toBe("ok"),
      async () => expect((await shell.run(node("console.log(1)"))).text()).toBe("1"),
      () => shell.setEnv("V", "é"),
    ];
    for (const call of calls) {
      rmSync(folder, { recursive: true });
      await call();
    }
    expect(await shell.getEnv("V")).toBe("é");
    await shell.close();
    expect(existsSync(folder)).toBe(false);
  });
});

describe("options cwd and env", needs("windows"), () => {
  test("a script's other changes persist", async () => {
    const [cwd, away] = [makeFolder(), makeFolder()];
    const shell = await openShell({ cwd, env: { OLD: '100% "a"\n!' } });
    const script = batch("echo %CD% %OLD%", "set OLD=mine", "set OTHER=kept", "exit /b 3");
    const result = await shell.run(script, { cwd: away, env: { old: "new" } });
    expect([result.text(), result.status.code]).toEqual([`${away} new`, 3]);
    expect(await shell.getEnv()).toMatchObject({ OLD: '100% "a"\n!', OTHER: "kept" });
    expect(await shell.getCwd()).toBe(cwd);
  });

  test("may repeat the session's own values, which are left alone", async () => {
    const shell = await openShell({ env: { OLD: "same" } });
    const env = { OLD: "same", PATH: await shell.getEnv("PATH"), CI: "1" };
    const result = await shell.run(batch("echo %CI% %OLD%", "set OLD=mine"), { env });
    expect([result.text(), await shell.getEnv("OLD")]).toEqual(["1 same", "same"]);
  });

  test("a value that could not be put back is never replaced", async () => {
    const shell = await openShell({ env: { OLD: "a\r\nb" } });
    const result = await shell.run(batch("echo ran"), { env: { OLD: "new" } });
    expect(result.error.message).toMatch(/could not be undone.*carriage return/);
    expect(await shell.getEnv("OLD")).toBe("a\r\nb");
  });

  test("the session breaks if it cannot go back to its folder", async () => {
    const [cwd, away] = [makeFolder(), makeFolder()];
    const shell = await openShell();
    await shell.chdir(cwd);
    const result = await shell.run(batch(`rmdir "${cwd}"`), { cwd: away });
    expect([existsSync(cwd), result.outcome]).toEqual([false, "session_lost"]);
  });
});
