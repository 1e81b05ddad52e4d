import { mkdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { SessionProtocolError, SessionStateError } from "@shell-next/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { readExit } from "../../src/commands/status.js";
import { converse } from "../../src/session/conversation.js";
import { folder, node, open, shared } from "../support/session.js";

test("a fault in the host is not passed off as a refusal", async () => {
  const conversation = converse({ request: async () => "failed\0out of memory" });
  await expect(conversation.ping()).rejects.toThrow(SessionProtocolError);
});

test("a fault in the host during a command loses the session", () => {
  expect(readExit(["failed", "out of memory"]).sessionLost.message).toContain("out of memory");
});

describe("the session's state", needs("pwsh"), () => {
  const session = shared();

  test.for(["-", "+", "~", "a [b]", "it’s $x", "a`b", "a`[b", "%OS% !", "é 中"])(
    "chdir takes %j literally",
    async (name) => {
      const parent = folder();
      const path = join(parent, name);
      mkdirSync(path);
      await session.shell.chdir(parent);
      await session.shell.chdir(name);
      expect(await session.shell.getCwd()).toBe(path);
      expect(await session.text("$PWD.Path", { cwd: ".." })).toBe(parent);
      expect(await session.text("$PWD.Path")).toBe(path);
      await session.shell.chdir(session.cwd);
      expect(await session.text(node("console.log(process.cwd())"), { cwd: path })).toBe(path);
    },
  );

  test("chdir refuses a folder that is missing, and stays", async () => {
    await expect(session.shell.chdir("missing")).rejects.toThrow(SessionStateError);
    expect(await session.shell.getCwd()).toBe(session.cwd);
  });

  test(
    "chdir refuses a backslash, which would lead to another folder",
    needs("posix"),
    async () => {
      mkdirSync(join(session.cwd, "a\\b"));
      mkdirSync(join(session.cwd, "a/b"), { recursive: true });
      await expect(session.shell.chdir("a\\b")).rejects.toThrow("backslash");
    },
  );

  test.for(["", " a=b ", 'it’s "$x" `', "a\r\nb\n", "é😀"])("setEnv carries %j", async (value) => {
    await session.shell.setEnv("ODD (name)", value);
    expect(await session.shell.getEnv("ODD (name)")).toBe(value);
    expect((await session.shell.getEnv())["ODD (name)"]).toBe(value);
    const result = await session.run(
      node("console.log(JSON.stringify(process.env['ODD (name)']))"),
    );
    expect(result.json()).toBe(value);
  });

  test("names of variables ignore case", needs("windows"), async () => {
    await session.shell.setEnv("Mixed", "1");
    await session.shell.setEnv("MIXED", "2");
    expect(await session.shell.getEnv("mixed")).toBe("2");
    await session.shell.unsetEnv("miXed");
    expect(await session.shell.getEnv("Mixed")).toBeUndefined();
  });

  test("cwd and env last for one script, whose other changes persist", async () => {
    await session.shell.setEnv("GONE", "back");
    const options = { cwd: "..", env: { ONCE: "once", GONE: undefined } };
    const result = await session.run('"$env:ONCE[$env:GONE]"; $env:STAYS = 1; throw', options);
    expect(result.lines()).toEqual(["once[]"]);
    expect(await session.text('"[$env:ONCE]$env:GONE$env:STAYS $PWD"')).toBe(
      `[]back1 ${session.cwd}`,
    );
  });

  test("chdir reports the move even when the user's hook fails after it", async () => {
    const { shell, cwd, text } = await open();
    await text("$ExecutionContext.InvokeCommand.LocationChangedAction = { throw 'hook' }");
    await shell.chdir("..");
    expect(await shell.getCwd()).toBe(join(cwd, ".."));
  });

  test("a deleted working folder leaves scripts working", async () => {
    const { shell, cwd, text } = await open();
    await text("mkdir gone; Set-Location gone");
    rmdirSync(join(cwd, "gone"));
    expect(await text("'ok'")).toBe("ok");
    await shell.chdir(cwd);
    expect(await text(node("console.log('ok')"))).toBe("ok");
  });

  test("option cwd returns to a folder that is gone, whenever it was deleted", async () => {
    const { shell, cwd, text } = await open();
    const gone = join(cwd, "gone [1]");
    mkdirSync(gone);
    await shell.chdir(gone);
    await text("Remove-Item -LiteralPath 'gone [1]'", { cwd });
    for (const isolated of [false, true]) expect(await text('"$PWD"', { cwd, isolated })).toBe(cwd);
    expect([await shell.getCwd(), await text('"$PWD"')]).toEqual([gone, gone]);
    await shell.chdir("..");
    expect(await shell.getCwd()).toBe(cwd);
  });

  test("option cwd returns to a location outside the file system, and to its folder", async () => {
    await session.text("Push-Location Env:");
    await session.text("1", { cwd: ".." });
    expect(await session.shell.getCwd()).toBe(session.cwd);
    expect(await session.text("$PWD.Provider.Name; Pop-Location")).toBe("Environment");
  });

  test("option env can be the host's whole environment", async () => {
    vi.stubEnv("PSModulePath", folder());
    onTestFinished(() => vi.unstubAllEnvs());
    const { text } = await open();
    const code = "$env:CI; Split-Path -Leaf a/b; $env:PSModulePath";
    const [ci, leaf, path] = (await text(code, { env: { ...process.env, CI: "1" } })).split("\n");
    expect([ci, leaf, path]).toEqual(["1", "b", await text("$env:PSModulePath")]);
    expect(await text("$env:PSModulePath", { env: { PSModulePath: "own" } })).toBe("own");
  });
});
