import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { SessionScript } from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { isRunning } from "../support/processes.js";
import { callNode, ENDLESS, node, open, pidOf, shared } from "../support/session.js";

const guarded = true;
const change = (word) => `$v = $env:V = '${word}'; function Get-V { '${word}' }`;
const SHOW = '"$v $env:V $(Get-V)"';

describe("a guarded command", needs("pwsh"), () => {
  const session = shared();

  test("leaves exactly the new state or the old, however it ends, while jobs live on", async () => {
    const { shell, run, text } = await open();
    const exitOnInput = `${ENDLESS}; process.stdin.on("data", () => process.exit(7))`;
    const job = await shell.background(node(exitOnInput), {
      stdin: "manual",
      timeouts: { prepare: 60_000 },
    });
    const pid = await pidOf(job);
    let expected;
    for (const [round, [ending, code, stateKept]] of [
      ["exit 4", 4, true],
      ["[Environment]::Exit(5)", 5, false],
      ["throw 'no'", 1, true],
      ["Stop-Process -Id $PID", process.platform === "win32" ? -1 : 137, false],
    ].entries()) {
      const result = await run(`${change(round)}; 'out'; ${ending}`, { guarded });
      expect([result, result.lines()]).toMatchObject([
        { outcome: "exited", status: { code }, stateKept },
        ["out"],
      ]);
      if (stateKept) expected = `${round} ${round} ${round}`;
      expect(await text(SHOW)).toBe(expected);
    }
    expect(isRunning(pid)).toBe(true);
    await job.sendline("end");
    expect((await job.wait()).status.code).toBe(7);
    expect((await shell.close()).contained).toBe(true);
  });

  test("that ends normally keeps live objects, but not its preferences or strict mode", async () => {
    const code =
      "$live = [Text.StringBuilder]::new('a'); Set-Variable ErrorActionPreference Stop -Option ReadOnly; Set-StrictMode -Version 3";
    await session.text(code, { guarded });
    expect(await session.text(`"$($live.Append('b')) $ErrorActionPreference [$unset]"`)).toBe(
      "ab Continue []",
    );
  });

  test("that is forced ends with its processes, and spares earlier ones", async () => {
    const { shell, cwd, run, submit, text } = await open();
    const start = `(Start-Process -PassThru -NoNewWindow '${process.execPath}' '-e', 'setInterval(Date,999)').Id`;
    const earlier = Number((await run(start, { timeouts: { drain: 0 } })).stdoutStr());
    mkdirSync(join(cwd, "gone"));
    await text(`${change("old")}; Set-Location gone`);
    const stuck = `"pid $(${start});" | % { $_; [Threading.Thread]::Sleep(600000) }`;
    const code = `${change("new")}; Set-Location ..; Remove-Item gone; ${stuck}`;
    const handle = submit(code, { guarded, timeouts: { softStop: 200 } });
    const pid = await pidOf(handle);
    await new Promise((resolve) => setTimeout(resolve, 500));
    expect(await handle.stop()).toMatchObject({
      stateKept: false,
      sessionReusable: true,
      cleanup: { forced: true, contained: true },
    });
    expect([await text(SHOW), await shell.getCwd()]).toEqual(["old old old", join(cwd, "gone")]);
    expect([isRunning(earlier), isRunning(pid)]).toEqual([true, false]);
    await shell.close();
    expect(isRunning(earlier)).toBe(false);
  });

  test("that is a program is forced without the shell", needs("posix"), async () => {
    const deaf = `for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => {}); ${ENDLESS}`;
    const shellPid = await session.text("$PID");
    const handle = session.shell.submit(node(deaf), { guarded, timeouts: { softStop: 100 } });
    const pid = await pidOf(handle);
    expect((await handle.stop()).cleanup).toMatchObject({ forced: true, contained: true });
    expect([isRunning(pid), await session.text("$PID")]).toEqual([false, shellPid]);
  });

  test("survives a child's kill -9 0, and so do jobs", needs("posix"), async () => {
    const job = await session.shell.background(new SessionScript(callNode(ENDLESS)));
    const pid = await pidOf(job);
    await session.text(change("old"));
    const result = await session.run(`${change("new")}; sh -c 'kill -9 0'`, { guarded });
    expect([result.stateKept, await session.text(SHOW)]).toEqual([false, "old old old"]);
    expect(isRunning(pid)).toBe(true);
    await job.stop();
  });

  test.for(["guarded", "isolated"])(
    "or any %s one can be detached, read and stopped",
    async (option) => {
      await session.text(change("old"));
      const code = `${change("new")}; 'ready'; [Console]::ReadLine(); ${SHOW}; ${callNode(ENDLESS)}`;
      const handle = session.submit(code, { [option]: true, stdin: "manual" });
      await handle.expect("ready");
      await handle.detach();
      expect(await session.text(SHOW)).toBe("old old old");
      await handle.sendline("typed");
      const pid = await pidOf(handle);
      const result = await handle.stop();
      expect(result.lines()).toEqual(["ready", "typed", "new new new", `pid ${pid};`]);
      expect([result.stateKept, isRunning(pid)]).toEqual([false, false]);
      expect(await session.text(SHOW)).toBe("old old old");
    },
  );
});

test("what a script's process writes later is late output", needs("pwsh", "posix"), async () => {
  const { shell, cwd, run } = await open();
  const late = "sh -c '(until [ -e gate ]; do sleep 0.05; done; echo late) &'";
  expect((await run(late, { timeouts: { drain: 0 } })).text()).toBe("");
  mkdirSync(join(cwd, "gate"));
  await expect
    .poll(() => JSON.stringify(shell.lateOutput()), { timeout: 30_000 })
    .toContain("late");
});

describe("a signal", needs("pwsh", "posix"), () => {
  const session = shared();
  const code = `process.on("SIGUSR2", () => process.exit(6)); ${ENDLESS}`;

  test.for([
    ["a script", () => session.submit(callNode(code), { guarded })],
    ["a job", () => session.shell.background(node(code))],
  ])("reaches the programs of %s, and not its shell", async ([, start]) => {
    const handle = await start();
    await pidOf(handle);
    handle.signal("SIGUSR2");
    expect(await handle.wait()).toMatchObject({ status: { code: 6 }, sessionReusable: true });
  });
});
