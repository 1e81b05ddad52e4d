import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { callNode, labelled, open, shared } from "../support/session.js";

const SUCCESS = { code: 0, lastSuccess: true, nativeExitCode: null, terminatingError: null };

describe("a script's status", needs("pwsh"), () => {
  const session = shared();

  test("holds this command's own native exit code, even when it repeats", async () => {
    for (let round = 0; round < 2; round++) {
      expect(await session.run(callNode("process.exit(3)"))).toMatchObject({
        success: false,
        status: { code: 3, lastSuccess: false, nativeExitCode: 3, terminatingError: null },
      });
    }
    expect(await session.run("Write-Output ok")).toMatchObject({ success: true, status: SUCCESS });
    expect(await session.text("$LASTEXITCODE")).toBe("3");
  });

  test("is the last statement's, with the native code beside it", async () => {
    const { status } = await session.run(`${callNode("process.exit(3)")}; 'ok'`);
    expect(status).toEqual({ ...SUCCESS, nativeExitCode: 3 });
  });

  test.for(["", "# note", "function f {}", "if ($false) {}"])(
    "of %j owes nothing to an earlier failure",
    async (code) => {
      await session.run("Write-Error no");
      expect((await session.run(code)).status).toEqual(SUCCESS);
    },
  );

  test("is a success when a program writes to stderr and exits 0", async () => {
    const result = await session.run(callNode("console.error(1)"));
    expect([result.status, result.stderrStr()]).toEqual([{ ...SUCCESS, nativeExitCode: 0 }, "1\n"]);
  });

  test.for([
    ["Get-Item missing", "missing"],
    ["no-such-command", "no-such-command"],
    ["[int]::Parse('x')", "Parse"],
  ])("is a failure after %j, which does not end a script", async ([code, message]) => {
    const result = await session.run(code);
    expect(result.status).toEqual({ ...SUCCESS, code: 1, lastSuccess: false });
    expect([result.stdoutStr(), result.stderrStr()]).toEqual([
      "",
      expect.stringContaining(message),
    ]);
    expect(await session.text(`${code}; 'next'`)).toBe("next");
  });

  test.for([
    ["'a'; throw 'boom'; 'NO'", ["a"], "boom"],
    ["'a'; & { $ErrorActionPreference = 'Stop'; Get-Item missing; 'NO' }; 'NO'", ["a"], "missing"],
    ["'NO'; if (", [], "Missing"],
  ])("holds the error that ends %j", async ([code, lines, message]) => {
    const result = await session.run(code);
    expect(result).toMatchObject({
      outcome: "exited",
      sessionReusable: true,
      status: { code: 1, lastSuccess: false, terminatingError: expect.stringContaining(message) },
    });
    expect(result.lines()).toEqual(lines);
    expect(result.stderrStr()).toContain(message);
    expect(result.stderrStr()).not.toContain("\x1b");
  });

  test("is what exit is given, which ends only the script", async () => {
    const result = await session.run("$kept = 'yes'; 'a'; exit 4; 'NO'");
    expect([result.outcome, result.status.code, result.lines()]).toEqual(["exited", 4, ["a"]]);
    expect((await session.run("Write-Error no; exit")).success).toBe(true);
    expect(await session.text("$kept")).toBe("yes");
  });

  test.for([
    "Read-Host name",
    "Read-Host -AsSecureString",
    "Get-Credential",
    "$Host.UI.RawUI.ReadKey()",
    "& { param([Parameter(Mandatory)] $Name) 'NO' }",
    "New-Item made -Confirm",
  ])("is a failure at once for the prompt of %j", async (code) => {
    const result = await session.run(code, { stdin: "manual" });
    expect([result.outcome, result.success]).toEqual(["exited", false]);
    expect(result.stderrStr()).toMatch(/cannot prompt|missing mandatory/);
  });
});

describe("a script's output", needs("pwsh"), () => {
  const session = shared();

  test("is formatted as a console would, each object in its own result", async () => {
    expect(await session.text("[pscustomobject]@{A=1}")).toBe("\nA\n-\n1\n");
    expect(await session.text("[pscustomobject]@{B=2}")).toBe("\nB\n-\n2\n");
    expect(await session.text("'a'; 1; $null; ''; $true; 'b'")).toBe("a\n1\n\nTrue\nb");
  });

  test("is neither cut nor wrapped at a screen's width", async () => {
    const long = "x".repeat(500);
    expect(await session.text(`[pscustomobject]@{A='${long}'; B=2}`)).toContain(`\n${long} 2\n`);
  });

  test.for(["exit 1", "throw 'boom'", "break"])("keeps a table that %j follows", async (ending) => {
    const result = await session.run(`[pscustomobject]@{A=1}; ${ending}`);
    expect(result.lines()).toEqual(["", "A", "-", "1", ""]);
  });

  test("labels each of PowerShell's streams, and none is a failure", async () => {
    const handle = session.submit(`
      'plain'; Write-Host host; Write-Information info -InformationAction Continue
      Write-Information hidden; Write-Verbose hidden; Write-Progress hidden; 'plain'
      Write-Warning w; Write-Verbose v -Verbose; Write-Debug d -Debug; Write-Error e
      [Console]::Error.WriteLine('raw')`);
    expect(await labelled(handle)).toEqual([
      ["stdout", undefined, "plain\n"],
      ["stdout", "information", "host\ninfo\n"],
      ["stdout", undefined, "plain\n"],
      ["stderr", "warning", "WARNING: w\n"],
      ["stderr", "verbose", "VERBOSE: v\n"],
      ["stderr", "debug", "DEBUG: d\n"],
      ["stderr", "error", "Write-Error: e\n"],
      ["stderr", undefined, "raw\n"],
    ]);
    expect((await handle.wait()).success).toBe(true);
  });

  test("keeps the order of PowerShell's writes and programs' when merged", async () => {
    const code = `'1'; ${callNode("console.error(2)")}; Write-Warning 3; [Console]::Out.WriteLine(4)`;
    expect(await session.text(code, { mergeStderr: true })).toBe("1\n2\nWARNING: 3\n4");
  });

  test("is UTF-8, and so is what it reads from a program", async () => {
    const program = callNode("console.log(String.fromCharCode(26085, 26412))");
    expect(await session.text(`'日本😀'; ${program}; (${program}).Length`)).toBe("日本😀\n日本\n2");
  });

  test("can be raw bytes, and then a stray first byte of a mark is kept", async () => {
    const code = "$s = [Console]::OpenStandardOutput(); $s.WriteByte(255); $s.Flush()";
    for (const ending of ["; $s.Dispose()", ""]) {
      const result = await session.run(code + ending, { timeouts: { drain: 50 } });
      expect([...result.stdout.tail]).toEqual([255]);
    }
  });

  test("holds a program's bytes as they were written", async () => {
    const result = await session.run(callNode("process.stdout.write(Buffer.from([0, 13, 255]))"));
    expect([...result.stdout.tail]).toEqual([0, 13, 255]);
  });

  test("is complete when both streams are large", async () => {
    const result = await session.run(
      "1..300 | % { $s = 'x' * 9999; $s; [Console]::Error.Write($s) }",
      {
        capture: { tailBytes: 4_000_000 },
      },
    );
    expect([result.lines().length, result.stderr.received]).toEqual([300, 2_999_700]);
  });
});

describe("a script's input", needs("pwsh"), () => {
  const session = shared();

  test.for([
    "$input",
    "process { $_ }",
    "while ($null -ne ($line = [Console]::ReadLine())) { $line }",
    callNode("process.stdin.pipe(process.stdout)"),
  ])("reaches %j, and is empty by default", async (code) => {
    expect(await session.text(code, { input: "é\r\nb\nc" })).toBe("é\nb\nc");
    expect(await session.text(code)).toBe("");
  });

  test("answers a prompt that has no newline, from a program or from the script", async () => {
    const program = callNode(
      "process.stdout.write(`one? `); process.stdin.once(`data`, () => process.exit())",
    );
    const handle = session.submit(
      `${program}; Write-Host -NoNewline 'two? '; [Console]::ReadLine()`,
      {
        stdin: "manual",
      },
    );
    for (const prompt of ["one? ", "two? "]) {
      await handle.expect(prompt);
      await handle.sendline("yes");
    }
    expect((await handle.wait()).text()).toBe("one? two? yes");
  });
});

describe("the session", needs("pwsh"), () => {
  test("keeps variables, functions, aliases, classes and modules", async () => {
    const { cwd, text } = await open();
    writeFileSync(join(cwd, "counter.psm1"), "$n = 0; function Step-Counter { (++$script:n) }");
    await text(`$v = 'v'; function f { 'f' }; Set-Alias a f; class C { $P = 'p' }
      Import-Module ./counter.psm1; Step-Counter`);
    expect(await text("$v; f; a; [C]::new().P; Step-Counter")).toBe("v\nf\nf\np\n2");
  });

  test("runs a script saved with a BOM and CRLF, and one of 10 MB", async () => {
    const { text } = await open();
    expect(await text("\ufeffparam($a = 'a')\r\nWrite-Output `\r\n $a\r\n")).toBe("a");
    expect(await text("@'\r\na\r\nb\r\n'@.Length\r\n")).toBe("3");
    expect(await text(`'${"x".repeat(10_000_000)}'.Length`)).toBe("10000000");
  });

  test.for([
    "Set-StrictMode -Version Latest; $ErrorActionPreference = 'Stop'; $OFS = '-'",
    "$WhatIfPreference = $true; $ConfirmPreference = 'Low'; $VerbosePreference = 'Continue'",
    "$PSDefaultParameterValues['*:ErrorAction'] = 'Stop'; $PSModuleAutoLoadingPreference = 'None'",
    "function Out-Default {}; function Out-String {}; function Set-Location {}; Set-Alias cd Out-Null -Force -Option AllScope",
    "Remove-Variable * -Force -ErrorAction Ignore; Remove-Item Function:*, Alias:* -Force",
    "[Console]::Out.Close(); [Console]::SetOut([IO.TextWriter]::Null); [Console]::In.Close()",
    "[Console]::InputEncoding = [Console]::OutputEncoding = [Text.Encoding]::Latin1",
    "[cultureinfo]::CurrentCulture = 'sv-SE'; Set-Location Env:",
    "$ExecutionContext.SessionState.LanguageMode = 'ConstrainedLanguage'",
  ])("is not upset by %j", async (code) => {
    const { shell, cwd, run, text } = await open();
    await run(code);
    const result = await run("'é'; exit -2");
    expect([result.text(), result.stderrStr(), result.status.code]).toEqual(["é", "", -2]);
    expect(result.stdout.complete).toBe(true);
    await shell.chdir("..");
    expect(await shell.getCwd()).toBe(join(cwd, ".."));
    expect(await text("$env:ONCE", { env: { ONCE: "once" }, cwd })).toBe("once");
  });

  test("keeps a late writer's output out of later results, and lets it write", async () => {
    const { cwd, run, text } = await open();
    writeFileSync(
      join(cwd, "late.cjs"),
      `const fs = require("fs");
      const timer = setInterval(() => {
        if (!fs.existsSync("go")) return;
        clearInterval(timer);
        fs.writeSync(1, "LATE"), fs.writeSync(2, "LATE"), fs.writeFileSync("wrote", "");
      }, 10);`,
    );
    const first = await run(
      `Start-Process -NoNewWindow '${process.execPath}' late.cjs
      $thread = [powershell]::Create().AddScript("
        while (-not [IO.File]::Exists('$PWD/go')) { [Threading.Thread]::Sleep(10) }
        [Console]::Out.Write('LATE')").BeginInvoke()`,
      { timeouts: { drain: 50 } },
    );
    expect([first.success, first.stdout.complete]).toEqual([true, false]);
    const code = `'' > go
      do { Start-Sleep -Milliseconds 10 } until ((Test-Path wrote) -and $thread.IsCompleted)`;
    expect(await text(`${code}; 'mine'`, { mergeStderr: true })).toBe("mine");
  });

  test("is not upset by event actions that fire between commands and during them", async () => {
    const { shell, cwd, text } = await open();
    // One event at a time: two that reach an idle runspace together can crash PowerShell by themselves.
    await text(`$timer = [Timers.Timer]::new(2); $timer.AutoReset = $false; $ticks = 0; $armed = 0
      $null = Register-ObjectEvent $timer Elapsed -Action { Start-Sleep -Milliseconds 3; $global:ticks++ }`);
    const code = "if ($armed -eq $ticks) { $armed++; $timer.Start() }; 'mine'";
    for (let round = 0; round < 150; round++) {
      await delay(round % 4);
      expect(await text(code, { cwd: ".." })).toBe("mine");
      expect(await shell.getCwd()).toBe(cwd);
    }
    expect(await text("$ticks -gt 0")).toBe("True");
  });

  test("is lost, with the output and the code, when a script ends the process", async () => {
    const { run } = await open();
    const result = await run("'before'; [Environment]::Exit(7)");
    expect(result).toMatchObject({ outcome: "session_lost", sessionReusable: false });
    expect([result.status.code, result.lines()]).toEqual([7, ["before"]]);
  });
});
