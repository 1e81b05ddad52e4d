import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { SessionScript } from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { LEAVE_SERVER } from "../../../cmd/test/support/session.js";
import { isRunning } from "../support/processes.js";
import {
  callNode,
  ENDLESS,
  KILLS_EARLY,
  labelled,
  node,
  open,
  pidOf,
  shared,
} from "../support/session.js";

const isolated = true;

describe("an isolated script", needs("pwsh"), () => {
  const session = shared();

  test("sees a copy of the state, and changes nothing", async () => {
    const { shell, cwd, text } = await open();
    mkdirSync(join(cwd, "in [1]"));
    writeFileSync(join(cwd, "tools.psm1"), "$env:SET = 'import'; function Get-Tool { 'tool' }");
    await text(`Import-Module ./tools.psm1; $env:SET = 'env'; Set-Location -LiteralPath 'in [1]'
      $text = "é\`n"; $table = @{ k = 'v' }; $list = 'one', 'two'; $day = [DayOfWeek]::Monday
       $block = { 'block' }; $file = Get-Item ..
      $deep = '{"a":{"b":{"c":[{"d":"deep"}]}}}' | ConvertFrom-Json; $ring = @{}; $ring.self = $ring
      function Get-Sum($a, $b = 2) { $a + $b }; filter Twice { $_ * 2 }; Set-Alias sum Get-Sum
      $ErrorActionPreference = 'Stop'; $PSDefaultParameterValues['Get-Sum:b'] = 2`);
    const show = `$text.Length; $table.k; $list[1]; $list.Length; $deep.a.b.c.Length; "$day"; & $block; $file.FullName; $deep.a.b.c[0].d; sum 1
      2, 3 | Twice; Get-Tool; $env:SET; $PWD.Path; "$ErrorActionPreference"; "[$env:SHELL_NEXT_HOST]"`;
    const state = await text(show);
    const change =
      "$table.k = 0; $env:SET = 0; Set-Location ..; function Get-Sum {}; Remove-Module tools";
    expect(await text(`${show}; ${change}`, { isolated })).toBe(state);
    expect(await text(show)).toBe(state);
    expect(await shell.getCwd()).toBe(join(cwd, "in [1]"));
  });

  test("has its input, labels, folder, variables and status", async () => {
    const options = { isolated, input: "in", cwd: "..", env: { ONCE: "once" } };
    const handle = session.submit('$input; $env:ONCE; "$PWD"; Write-Warning w; exit 4', options);
    expect(await labelled(handle)).toEqual([
      ["stdout", undefined, `in\nonce\n${join(session.cwd, "..")}\n`],
      ["stderr", "warning", "WARNING: w\n"],
    ]);
    expect((await handle.wait()).status.code).toBe(4);
  });

  test("ends only itself when it ends its process", async () => {
    expect(await session.run("[Environment]::Exit(5)", { isolated })).toMatchObject({
      outcome: "exited",
      status: { code: 5 },
      sessionReusable: true,
    });
  });

  test("can be stopped while it starts", KILLS_EARLY, async () => {
    const starting = session.submit("Start-Sleep 600", { isolated });
    await delay(100);
    expect(await starting.stop()).toMatchObject({ outcome: "stopped", sessionReusable: true });
  });

  test("can be stopped while it runs", async () => {
    const running = session.submit(`${callNode(ENDLESS)}; 'NO'`, { isolated });
    const pid = await pidOf(running);
    const result = await running.stop();
    expect([result.sessionReusable, result.lines()]).toEqual([true, [`pid ${pid};`]]);
    expect(isRunning(pid)).toBe(false);
  });

  test("keeps drives, a location outside the file system, and what was restricted or removed", async () => {
    const { text } = await open();
    await text(`Set-StrictMode -Version 3; New-PSDrive own Variable ''; Set-Location own:
      New-Variable fixed 1 -Option Constant; Remove-Alias -Force gci; $lazy = [Linq.Enumerable]::Range(1, 3).GetEnumerator()`);
    const show = `"$PWD"; "$((Get-Variable fixed).Options)"; Test-Path Alias:gci; try { $unset } catch { 'strict' }`;
    expect(await text(show, { isolated })).toBe(await text(show));
    expect(await text("$lazy")).toBe("1\n2\n3");
  });

  test("that is stuck in a .NET call costs only its own shell", async () => {
    const code = "'ready' | % { $_; [Threading.Thread]::Sleep(600000) }";
    const handle = session.submit(code, { isolated });
    await handle.expect("ready");
    await delay(300);
    expect(await handle.stop()).toMatchObject({
      sessionReusable: true,
      cleanup: { forced: false, contained: true },
    });
  });

  test("does not start when a module cannot be imported again", async () => {
    const { cwd, run, text } = await open();
    writeFileSync(join(cwd, "once.psm1"), "");
    await text("Import-Module ./once.psm1");
    writeFileSync(join(cwd, "once.psm1"), "throw 'no more'");
    const result = await run("'NO'", { isolated });
    expect(result).toMatchObject({ outcome: "startup_failure", sessionReusable: true });
    expect(result.error.message).toContain("no more");
  });

  test("fails to start in a folder that is missing", async () => {
    const result = await session.run("'NO'", { isolated, cwd: "missing" });
    expect(result).toMatchObject({ outcome: "startup_failure", sessionReusable: true });
  });
});

describe("a background job", needs("pwsh"), () => {
  const session = shared();

  test("that is a script has the state, outlives a timeout, and can be stopped", async () => {
    await session.text("$greeting = 'hello'");
    const job = await session.shell.background(
      new SessionScript(`$greeting; [Console]::ReadLine(); ${callNode(ENDLESS)}; 'NO'`),
      { stdin: "manual" },
    );
    await job.expect("hello");
    expect((await session.run("Start-Sleep 600", { timeout: 100 })).outcome).toBe("timeout");
    await job.sendline("again");
    const pid = await pidOf(job);
    const result = await job.stop();
    expect(result.lines()).toEqual(["hello", "again", `pid ${pid};`]);
    expect([result.cleanup.contained, isRunning(pid)]).toEqual([true, false]);
    expect(await session.text("$greeting")).toBe("hello");
  });

  test("that is a program has the session's folder and exactly its environment", async () => {
    const { shell, cwd } = await open({ env: { REMOVED: "1" } });
    await shell.unsetEnv("REMOVED");
    await shell.setEnv("LATER", "1");
    const show = node("console.log(JSON.stringify([process.cwd(), process.env]))");
    const options = { cwd: "..", env: { ONCE: "1" } };
    const [folder, env] = (await (await shell.background(show, options)).wait()).json();
    expect([folder, env]).toEqual((await shell.run(show, options)).json());
    expect([folder, env.REMOVED, env.LATER]).toEqual([join(cwd, ".."), undefined, "1"]);
  });

  test("ends with the shell that waits for it, and the next has a new one", async () => {
    const job = await session.shell.background(
      node(`${ENDLESS}; console.log(\`parent \${process.ppid};\`)`),
    );
    const pid = await pidOf(job);
    process.kill(Number((await job.expect(/parent (\d+);/)).groups[0]), "SIGKILL");
    expect([(await job.wait()).success, isRunning(pid)]).toEqual([false, false]);
    const next = await session.shell.background(node("console.log('ok')"));
    expect((await next.wait()).text()).toBe("ok");
  });

  test.for([
    ["script", () => new SessionScript(callNode(LEAVE_SERVER.replaceAll("'", "`")))],
    ["program", () => node(LEAVE_SERVER)],
  ])("that is a %s and has exited still has what it left running stopped", async ([, command]) => {
    const job = await session.shell.background(command(), { timeouts: { drain: 0 } });
    const pid = Number((await job.wait()).text());
    expect(isRunning(pid)).toBe(true);
    expect([(await job.stop()).outcome, isRunning(pid)]).toEqual(["exited", false]);
  });

  test("is stopped while a script runs, which goes on", async () => {
    const job = await session.shell.background(node(ENDLESS));
    await pidOf(job);
    const handle = session.submit("[Console]::ReadLine()", { stdin: "manual" });
    expect((await job.stop()).cleanup).toMatchObject({ contained: true, forced: false });
    await handle.sendline("still here");
    expect((await handle.wait()).text()).toBe("still here");
  });
});
