import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SessionBrokenError, SessionScript } from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { needs, windowsOnly } from "../../../../scripts/test/tools.js";
import { batch, isRunning, makeFolder, openShell } from "../support/session.js";

/** A line that prints its program's id, and never ends. */
const HANG = `"${process.execPath}" -e "console.log(process.pid); setInterval(Date, 1000)"`;

describe("ERRORLEVEL", needs("windows"), () => {
  test("belongs to each command", async () => {
    const shell = await openShell();
    expect((await shell.run(batch("exit /b 5"))).status.code).toBe(5);
    expect((await shell.run(batch("echo ok"))).status.code).toBe(0);
  });

  test("is not hidden by a variable of that name, which is kept", async () => {
    const shell = await openShell();
    await shell.run(batch("set ERRORLEVEL=0"));
    expect((await shell.run(batch("cmd /c exit 3"))).status.code).toBe(3);
    expect(await shell.getEnv("ERRORLEVEL")).toBe("0");
  });

  test("is exact over its whole range", async () => {
    const shell = await openShell();
    for (const code of [1, 2, 3, 255, 256, 9009, -1, -2, -1073741819, 2 ** 31 - 1, -(2 ** 31)]) {
      expect((await shell.run(batch(`exit /b ${code}`))).status.code).toBe(code);
    }
  });

  test("keeps its sign when the script ends its shell", async () => {
    const shell = await openShell();
    for (const isolated of [true, false]) {
      expect((await shell.run(batch("exit -1"), { isolated })).status.code).toBe(-1);
    }
  });

  test("an unknown command gives 9009 and cmd's complaint", async () => {
    const result = await (await openShell()).run(batch("no-such-command-anywhere"));
    expect(result).toMatchObject({ outcome: "exited", status: { code: 9009 } });
    expect(result.stderrStr()).toContain("no-such-command-anywhere");
  });
});

describe("batch semantics", needs("windows"), () => {
  const LINES = ["for %%i in (1 2) do call :show %%i", "goto :eof", ":show", "echo item %1"];

  test.each([
    ["LF", LINES.join("\n")],
    ["CRLF", `${LINES.join("\r\n")}\r\n`],
    ["a byte order mark", `\uFEFF${LINES.join("\r\n")}`],
  ])("labels and loops work in a script saved with %s", async (_, text) => {
    const result = await (await openShell()).run(new SessionScript(text));
    expect([result.lines(), result.stderrStr()]).toEqual([["item 1", "item 2"], ""]);
  });

  test("the file has CRLF endings, stays while cmd reads it, and then goes", async () => {
    const shell = await openShell();
    const script = batch(
      "echo %~f0",
      `"${process.execPath}" -e "process.stdin.resume()"`,
      "echo end",
    );
    let file;
    const result = await shell.command(script, { stdin: "manual" }, async (handle) => {
      file = (await handle.expect("\r\n")).before;
      expect(readFileSync(file, "utf8")).toBe(`${script.text.replaceAll("\n", "\r\n")}\r\n`);
    });
    expect([result.lines().at(-1), existsSync(file)]).toEqual(["end", false]);
  });

  test("the folder and variables persist, but not past setlocal", async () => {
    const folder = makeFolder();
    const shell = await openShell();
    await shell.run(batch(`cd /d "${folder}"`, "set KEPT=1", "setlocal", "set LOCAL=1"));
    expect((await shell.run(batch("echo %CD% %KEPT% [%LOCAL%]"))).text()).toBe(`${folder} 1 []`);
  });

  test("echo, delayed expansion and the prompt do not reach the next command", async () => {
    const shell = await openShell();
    await shell.run(batch("prompt x", "setlocal EnableDelayedExpansion", "echo on", "rem"));
    expect((await shell.run(batch("echo !OS!"))).text()).toBe("!OS!");
  });

  test("a script may chain to another batch file, as to an activate.bat", async () => {
    const cwd = makeFolder({ "next.bat": "@set FROM_NEXT=1\r\n@exit /b 6\r\n" });
    const shell = await openShell({ cwd });
    const result = await shell.run(batch("next.bat", "echo unreached"));
    expect([result.status.code, result.text()]).toEqual([6, ""]);
    expect(await shell.getEnv("FROM_NEXT")).toBe("1");
  });

  test.each([
    "if (",
    "echo (",
    "(",
    'echo "',
    "echo ^",
    "goto nowhere",
    "pause",
    "cmd",
    "set /p V=",
  ])("%s settles, and leaves the session usable", async (line) => {
    const shell = await openShell();
    expect((await shell.run(batch(line))).outcome).toBe("exited");
    expect((await shell.run(batch("echo ok"))).text()).toBe("ok");
  });

  test("exit without /b loses the session, with its code and output", async () => {
    const result = await (await openShell()).run(batch("echo bye", "exit 4"));
    expect(result).toMatchObject({ outcome: "session_lost", status: { code: 4 } });
    expect(result.stdoutStr()).toBe("bye\r\n");
  });

  test("cmd writes UTF-8, even after a script changed the code page", async () => {
    const shell = await openShell({ env: { WORD: "é 中" } });
    expect((await shell.run(batch("echo %WORD%"))).text()).toBe("é 中");
    await shell.run(batch("chcp 437"));
    expect((await shell.run(batch("rem é", "echo %WORD%"))).text()).toBe("é 中");
  });

  test(
    "text beyond ASCII in a script is exact",
    windowsOnly("Wine decodes batch files with the OEM code page, whatever chcp says"),
    async () => {
      expect((await (await openShell()).run(batch("echo é 日本"))).text()).toBe("é 日本");
    },
  );

  test(
    "a syntax error ends the script as a failure, and not the session",
    windowsOnly("Wine goes on after a syntax error"),
    async () => {
      const shell = await openShell();
      const result = await shell.run(batch("echo before", "if x", "echo after"));
      expect([result.success, result.text()]).toEqual([false, "before"]);
      expect((await shell.run(batch("echo ok"))).text()).toBe("ok");
    },
  );
});

describe("stopping a script", needs("windows"), () => {
  test("kills the shell, runs no more of it, and breaks the session", async () => {
    const cwd = makeFolder();
    const shell = await openShell({ cwd });
    const handle = shell.submit(batch(HANG, "echo ran>after"));
    const pid = Number((await handle.expect("\n")).before);
    expect(await handle.stop()).toMatchObject({
      outcome: "stopped",
      sessionReusable: false,
      cleanup: { forced: true, contained: true },
    });
    expect([isRunning(pid), readdirSync(cwd)]).toEqual([false, []]);
    await expect(shell.ping()).rejects.toBeInstanceOf(SessionBrokenError);
  });

  test("a loop of built-in commands times out", async () => {
    const shell = await openShell();
    const result = await shell.run(batch(":again", "goto again"), { timeout: 500 });
    expect(result).toMatchObject({ outcome: "timeout", cleanup: { contained: true } });
  });

  test("an isolated one costs only its own shell", async () => {
    const cwd = makeFolder();
    const shell = await openShell({ cwd });
    const handle = shell.submit(batch(HANG, "echo ran>after"), { isolated: true });
    const pid = Number((await handle.expect("\n")).before);
    expect(await handle.stop()).toMatchObject({
      sessionReusable: true,
      cleanup: { forced: false, contained: true },
    });
    expect([isRunning(pid), existsSync(join(cwd, "after"))]).toEqual([false, false]);
  });
});
