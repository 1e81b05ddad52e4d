import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { ProcessCommand, SessionBrokenError, SessionScript } from "@shell-next/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { isRunning } from "../support/processes.js";
import { callNode, ENDLESS, KILLS_EARLY, node, open, pidOf, shared } from "../support/session.js";

const SURVIVED = {
  sessionReusable: true,
  cleanup: { softStop: true, forced: false, contained: true },
};

describe("a stop", needs("pwsh"), () => {
  const session = shared();

  test.for([
    "Start-Sleep 600",
    "while ($true) {}",
    "function f { while ($true) { try { 1..9 | % { $null } } catch {} } }; f",
    "[Console]::ReadLine()",
    "1 | ForEach-Object -Parallel { Start-Sleep 600 }",
  ])("ends %j, keeps output and state, and runs nothing after it", async (code) => {
    const handle = session.submit(`$kept = 'yes'; 'ready'; ${code}; 'NO'`, { stdin: "manual" });
    await handle.expect("ready");
    const result = await handle.stop();
    expect(result).toMatchObject({ outcome: "stopped", ...SURVIVED });
    expect([result.lines(), result.stderrStr()]).toEqual([["ready"], ""]);
    expect(await session.text("$kept")).toBe("yes");
  });

  test("comes from a deadline too", async () => {
    const result = await session.run("Start-Sleep 600", { timeout: 300 });
    expect(result).toMatchObject({ outcome: "timeout", ...SURVIVED });
  });

  test("keeps a table that the formatter was still holding, and runs finally blocks", async () => {
    const handle = session.submit(
      "[pscustomobject]@{A=1}; try { Write-Warning ready; Start-Sleep 600 } finally { $cleaned = 1 }",
    );
    await handle.expect("ready", { stream: "stderr" });
    expect((await handle.stop()).lines()).toEqual(["", "A", "-", "1", ""]);
    expect(await session.text("$cleaned")).toBe("1");
  });

  test("ends a script's program, and never runs the command that waited for its output", async () => {
    const program = callNode(ENDLESS.replace("log", "error"));
    const handle = session.submit(`New-Item "half$(${program})"; 'NO'`, { mergeStderr: true });
    const pid = await pidOf(handle);
    expect(await handle.stop()).toMatchObject(SURVIVED);
    expect([isRunning(pid), existsSync(join(session.cwd, "half"))]).toEqual([false, false]);
  });

  test("never lets the rest of a pipeline see its input end", async () => {
    const consume = `process.stdin.once("data", () => console.error("ready")).on("end", () => require("fs").writeFileSync("final", ""))`;
    const consumer = join(session.cwd, "consumer.cjs");
    writeFileSync(consumer, consume);
    for (const producer of [
      callNode(`console.log(Array(9999).join()); ${ENDLESS}`),
      "& { 'a'; Start-Sleep 600 }",
    ]) {
      const handle = session.submit(`${producer} | & '${process.execPath}' '${consumer}'`);
      await handle.expect("ready", { stream: "stderr" });
      expect(await handle.stop()).toMatchObject(SURVIVED);
      expect(existsSync(join(session.cwd, "final"))).toBe(false);
    }
  });

  test(
    "lets a script's program take 3 seconds to shut down, by default",
    needs("posix"),
    async () => {
      const { submit } = await open({ defaults: {} });
      const slow =
        "process.on(`SIGINT`, () => setTimeout(() => { console.log(`done`); process.exit() }, 3000))";
      const handle = submit(callNode(`${slow}; ${ENDLESS}`));
      await pidOf(handle);
      const result = await handle.stop();
      expect([result, result.lines()[1]]).toMatchObject([SURVIVED, "done"]);
    },
  );

  test("sends one TERM to a program that ignores INT", needs("posix"), async () => {
    const code =
      "trap '' INT; trap 'echo TERM; told=1' TERM; echo ready; until [ $told ]; do sleep 0.1; done; sleep 1.5; :";
    const handle = session.shell.submit(new ProcessCommand("sh", ["-c", code]), {
      timeouts: { softStop: 2_400 },
    });
    await handle.expect("ready");
    expect((await handle.stop()).lines()).toEqual(["ready", "TERM"]);
  });

  test.for(["TERM", "INT", "HUP", "QUIT"])(
    "is not what a child's kill -%s 0 is to the session or its jobs",
    needs("posix"),
    async (signal) => {
      const job = await session.shell.background(node(ENDLESS));
      const pid = await pidOf(job);
      const child = `trap 'kill -${signal} 0' EXIT; ulimit -c 0`;
      await session.run(new ProcessCommand("sh", ["-c", child]));
      expect(await session.text(`sh -c "${child}"; Start-Sleep -Milliseconds 50; 'on'`)).toBe("on");
      expect(isRunning(pid)).toBe(true);
      await job.stop();
    },
  );

  test("spares what earlier commands left running, which closing ends", async () => {
    const { shell, run, submit } = await open();
    const start = `(Start-Process -PassThru -NoNewWindow '${process.execPath}' '-e', 'setInterval(Date,999)').Id`;
    const earlier = Number((await run(start, { timeouts: { drain: 0 } })).stdoutStr());
    const handle = submit(`${callNode(ENDLESS)}; 'NO'`);
    const pid = await pidOf(handle);
    expect((await handle.stop()).lines()).toEqual([`pid ${pid};`]);
    expect([isRunning(earlier), isRunning(pid)]).toEqual([true, false]);
    expect((await shell.close()).contained).toBe(true);
    expect(isRunning(earlier)).toBe(false);
  });

  test("gives a program time to clean up, and sends TERM after INT", needs("posix"), async () => {
    const code = `process.on("SIGINT", () => console.log("INT"));
      process.on("SIGTERM", () => { console.log("TERM"); process.exit(9); }); ${ENDLESS}`;
    const handle = session.shell.submit(node(code), { timeouts: { softStop: 6_000 } });
    await pidOf(handle);
    const result = await handle.stop();
    expect(result).toMatchObject({ ...SURVIVED, status: { code: 9 } });
    expect(result.lines().slice(1)).toEqual(["INT", "TERM"]);
  });

  test("is forced when a .NET call does not return, which breaks the session", async () => {
    const { run, submit } = await open();
    const handle = submit(`"pid $PID;" | % { $_; [Threading.Thread]::Sleep(600000) }`, {
      timeouts: { softStop: 200 },
    });
    const pid = await pidOf(handle);
    await delay(1_000);
    expect(await handle.stop()).toMatchObject({
      sessionReusable: false,
      cleanup: { forced: true, contained: true },
    });
    expect(isRunning(pid)).toBe(false);
    await expect(run("1")).rejects.toThrow(SessionBrokenError);
  });

  test("is forced when PowerShell cannot even confirm it", needs("posix"), async () => {
    const { submit } = await open();
    const handle = submit('sh -c "kill -STOP $PID; echo ready"', { timeouts: { softStop: 200 } });
    await handle.expect("ready");
    expect(await handle.stop()).toMatchObject({
      sessionReusable: false,
      cleanup: { forced: true, contained: true },
    });
  });

  /** Stops commands at seeded moments, from before they start. */
  async function stopAtRandom(...commands) {
    const moments = fc.tuple(fc.constantFrom(...commands), fc.integer({ min: -2, max: 20 }));
    for (const [command, wait] of fc.sample(moments, { seed: 7, numRuns: 40 })) {
      const handle = session.shell.submit(command);
      await (wait < 0 ? new Promise(setImmediate) : delay(wait));
      const result = await handle.stop();
      expect(result).toMatchObject({ sessionReusable: true, cleanup: { forced: false } });
      expect(await session.text("'mine'", { mergeStderr: true })).toBe("mine");
    }
  }

  test("of a script at any moment leaves the session usable and the next result clean", () =>
    stopAtRandom(
      new SessionScript("'a'"),
      new SessionScript("while ($true) { 'a'; 1; Write-Warning b }"),
    ));

  test("of a program at any moment does the same", KILLS_EARLY, () =>
    stopAtRandom(new SessionScript(`${callNode(ENDLESS)}; Start-Sleep 600`), node(ENDLESS)),
  );
});
