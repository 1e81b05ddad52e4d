import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cmd } from "@shell-next/cmd";
import { ConfigurationError, SessionBrokenError, SessionStartupError } from "@shell-next/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { batch, isRunning, LEAVE_SERVER, makeFolder, node, openShell } from "../support/session.js";

const guarded = true;
const ENDLESS = "console.log(process.pid); setInterval(Date, 1000)";
const call = (code) => `"${process.execPath}" -e "${code}"`;
const pidOf = async (handle) => Number((await handle.expect("\n")).before);

describe("a guarded command", needs("windows"), () => {
  test("leaves exactly the new state or the old, however it ends, while jobs live on", async () => {
    const folders = [makeFolder(), makeFolder({}, "é & 中")];
    const odd = { ODD: 'a\r\n%OS% "é"', EMPTY: "", AWAY: folders[1], HOME0: folders[0] };
    const shell = await openShell({ cwd: folders[0], env: { ...odd, TEMP: undefined } });
    const job = await shell.background(node(ENDLESS));
    const pids = [
      await pidOf(job),
      Number((await shell.run(node(LEAVE_SERVER), { timeouts: { drain: 0 } })).text()),
    ];
    const endings = [
      ["rem", 0, true],
      ["exit /b 5", 5, true],
      ["if defined ROUND exit 7", 7, true],
      ["call :quit\n:quit\nexit -6", -6, false],
      ["set sn_folder=", 0, false],
      [call("process.kill(process.ppid); setInterval(Date, 1000)"), 1, false],
    ];
    let state = { cwd: folders[0], env: await shell.getEnv() };
    const order = [...endings, ...fc.sample(fc.constantFrom(...endings), { seed: 3, numRuns: 4 })];
    for (const [round, [ending, code, stateKept]] of order.entries()) {
      const move = `cd /d "%${round % 2 ? "HOME0" : "AWAY"}%"`;
      const result = await shell.run(batch(`set ROUND=${round}`, move, "echo out", ending), {
        guarded,
      });
      expect(result.outcome, result.error?.message).toBe("exited");
      expect([result, result.text()]).toMatchObject([{ status: { code }, stateKept }, "out"]);
      if (stateKept)
        state = { cwd: folders[1 - (round % 2)], env: { ...state.env, ROUND: `${round}` } };
      expect({ cwd: await shell.getCwd(), env: await shell.getEnv() }).toEqual(state);
    }
    expect(pids.filter(isRunning)).toEqual(pids);
    expect((await shell.close()).contained).toBe(true);
    expect(pids.filter(isRunning)).toEqual([]);
  });

  test("that is stopped runs no more, and the next command has the old state", async () => {
    const cwd = makeFolder();
    const shell = await openShell({ cwd, env: { V: "old" } });
    const handle = shell.submit(batch("set V=new", call(ENDLESS), "echo ran>after"), { guarded });
    const pid = await pidOf(handle);
    expect(await handle.stop()).toMatchObject({
      stateKept: false,
      sessionReusable: true,
      cleanup: { contained: true },
    });
    expect((await shell.run(batch("echo %V%"))).text()).toBe("old");
    expect([isRunning(pid), existsSync(join(cwd, "after"))]).toEqual([false, false]);
    expect((await shell.run(batch("exit 3"))).outcome).toBe("session_lost");
  });

  test("that deletes the folder to go back to breaks the session, which says so", async () => {
    const shell = await openShell();
    await shell.chdir(makeFolder());
    await shell.run(batch("cd ..", "rmdir work", "set sn_lf="), { guarded });
    await expect(shell.ping()).rejects.toThrow(/could not be restored.*cannot enter/);
    await expect(shell.ping()).rejects.toBeInstanceOf(SessionBrokenError);
  });

  test("can be detached, and goes on beside the old state", async () => {
    const shell = await openShell({ env: { V: "old" } });
    const script = batch("set V=new", "echo ready", "set /p LINE=", "echo %V% %LINE%", "exit 4");
    const handle = shell.submit(script, { guarded, stdin: "manual" });
    await handle.expect("ready");
    await handle.detach();
    expect((await shell.run(batch("echo %V%"))).text()).toBe("old");
    await handle.send("typed\r\n");
    const result = await handle.wait();
    expect([result.lines(), result.status.code]).toEqual([["ready", "new typed"], 4]);
    expect([result.stateKept, await shell.getEnv("V")]).toEqual([false, "old"]);
  });
});

test(
  "stopping a detached command that has exited ends what it left",
  needs("windows"),
  async () => {
    const shell = await openShell();
    const program = node(`process.stdin.resume().on("end", () => { ${LEAVE_SERVER} })`);
    const handle = shell.submit(program, { guarded, stdin: "manual", timeouts: { drain: 0 } });
    await handle.detach();
    await handle.closeStdin();
    const pid = Number((await handle.wait()).text());
    expect(isRunning(pid)).toBe(true);
    await handle.stop();
    expect(isRunning(pid)).toBe(false);
  },
);

describe("a checkpoint", () => {
  test("carries any value to a new session and to a fork", needs("windows"), async () => {
    const cwd = makeFolder({}, "é 中");
    const env = { ODD: "a\r\n\x1a%OS%", LONG: "x".repeat(20_000), TEMP: undefined };
    const shell = await openShell({ cwd, env });
    await shell.run(batch("set LATER=1"));
    const restore = JSON.parse(JSON.stringify(await shell.checkpoint()));
    expect(Object.keys(restore.state.env)).not.toContain("sn_folder");
    const copy = await openShell({ restore });
    expect([await copy.getCwd(), await copy.getEnv()]).toEqual([cwd, await shell.getEnv()]);
    const fork = await copy.fork();
    await fork.setEnv("LATER", "2");
    expect([await fork.getEnv("ODD"), await copy.getEnv("LATER")]).toEqual([env.ODD, "1"]);
  });

  test("of version 1 opens", needs("windows"), async () => {
    const file = new URL("../support/checkpoint-v1.json", import.meta.url);
    const restore = JSON.parse(readFileSync(file, "utf8"));
    const shell = await openShell({ restore });
    expect({ cwd: await shell.getCwd(), env: await shell.getEnv() }).toEqual(restore.state);
    const moved = { ...restore, state: { ...restore.state, cwd: "C:\\no-such-folder" } };
    await expect(openShell({ restore: moved })).rejects.toBeInstanceOf(SessionStartupError);
    const cwd = makeFolder();
    expect(await (await openShell({ restore: moved, cwd })).getCwd()).toBe(cwd);
  });

  test.for([
    [null, "cwd"],
    [{ cwd: "", env: {} }, "cwd"],
    [{ cwd: "C:\\" }, "env"],
    [{ cwd: "C:\\", env: ["hunter2"] }, "env"],
    [{ cwd: "C:\\", env: { "A=hunter2": "" } }, "env"],
    [{ cwd: "C:\\", env: { A: "hunter2\0" } }, "env"],
  ])("that is malformed is refused by the field's name (%#)", ([state, field]) => {
    const check = () => cmd().checkState(state);
    expect(check).toThrow(ConfigurationError);
    expect(check).toThrow(new RegExp(`^(?!.*hunter2).*its ${field} `));
  });
});
