import { execFileSync } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ProcessCommand, SessionScript } from "@shell-next/core";
import { expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { describeEachBash, isRunning } from "../support/sessions.js";

/** Starts a process with no parent, OS session or environment in common with the shell. */
const daemon = (file) =>
  `(env -i setsid -f sh -c 'echo $$ >${file}; exec sleep 60' <&- >&- 2>&-); until [[ -s ${file} ]]; do sleep .01; done`;
const pidIn = (cwd, file) => Number(readFileSync(join(cwd, file), "utf8"));

describeEachBash("commands", (open) => {
  test("a long script runs like a short one, however it is run", async () => {
    const { shell, text } = await open();
    const script = `${"x+='a'\n".repeat(20_000)}echo \${#x} $LINENO`;
    expect(await text(script, { isolated: true })).toBe("20000 20001");
    const job = await shell.background(new SessionScript(script));
    expect((await job.wait()).text()).toBe("20000 20001");
    expect(await text(script)).toBe("20000 20001");
    expect(await text('ls "$sn_private" | grep -c bash || :')).toBe("0");
  });

  test("a long script is not cut inside a character", async () => {
    const { text } = await open({ env: { LC_ALL: "C" } });
    expect(await text(`x='${"😀".repeat(300_000)}'; echo \${#x}`)).toBe("1200000");
  });

  test("a shell that dies under a command's own folder is a loss", async () => {
    const { shell, run } = await open();
    const job = await shell.background(new ProcessCommand("sleep", ["60"]));
    expect(await run("exit 3", { cwd: "/" })).toMatchObject({
      outcome: "session_lost",
      status: { code: 3 },
    });
    expect(await job.wait()).toMatchObject({ outcome: "session_lost", status: { code: null } });
  });

  test("10,000 arguments arrive", async () => {
    const { shell } = await open();
    const args = Array.from({ length: 10_000 }, (_, index) => `it's ${index}`);
    const result = await shell.run(
      new ProcessCommand("sh", ["-c", 'echo "$# ${10000}"', "sh", ...args]),
    );
    expect(result.text()).toBe("10000 it's 9999");
  });

  test("large output on both streams at once is counted in full", async () => {
    const { run } = await open();
    const { stdout, stderr } = await run(
      "head -c 9000000 /dev/zero >&2 & head -c 8000000 /dev/zero; wait",
    );
    expect([stdout.received, stderr.received, stdout.end, stderr.end]).toEqual([
      8e6,
      9e6,
      "eof",
      "eof",
    ]);
  });

  test("input can be opened by path after it has ended", async () => {
    const { text } = await open();
    expect(await text("sleep .1; cat /dev/stdin; cat /dev/stdin", { input: "abc" })).toBe("abc");
  });

  test(
    "input ends for a late reader while the host is out of descriptors",
    needs("linux"),
    async () => {
      const { shell } = await open();
      const limit = (soft) =>
        execFileSync("prlimit", ["--pid", `${process.pid}`, `--nofile=${soft}:`]);
      const [, usual] = /open files +(\d+)/.exec(readFileSync("/proc/self/limits", "utf8"));
      const handle = shell.submit(new SessionScript("echo go; cat; sleep .1; cat /dev/stdin"), {
        stdin: "manual",
      });
      await handle.expect("go");
      const taken = [];
      const takeAll = () =>
        expect(() => {
          for (;;) taken.push(openSync("/dev/null"));
        }).toThrow("EMFILE");
      limit(256);
      try {
        takeAll();
        await handle.closeStdin();
        takeAll();
        expect((await handle.wait({ waitTimeout: 30_000 })).success).toBe(true);
      } finally {
        for (const descriptor of taken) closeSync(descriptor);
        limit(usual);
      }
    },
  );

  test("a program that cannot be started is a startup failure that names the cause", async () => {
    const { shell, cwd } = await open({ env: { LC_ALL: "C" } });
    writeFileSync(join(cwd, "plain"), "");
    writeFileSync(join(cwd, "crlf"), "#!/bin/sh\r\n", { mode: 0o755 });
    for (const [program, cause] of [
      ["./plain", "Permission denied"],
      ["./crlf", /bad interpreter|required file not found/],
      ["-x", "-x: not found"],
    ]) {
      const result = await shell.run(new ProcessCommand(program), {
        mergeStderr: program === "-x",
      });
      expect([result.outcome, result.stdoutStr(), result.stderrStr()]).toEqual([
        "startup_failure",
        "",
        "",
      ]);
      expect(result.error.message).toMatch(cause);
      expect(result.error.message).not.toContain("shell-next-");
    }
  });

  test("an isolated script gets the options, and keeps its changes and exit to itself", async () => {
    const { run, text } = await open();
    await text("set -e; x=1");
    const result = await run("x=2; trap 'echo bye' EXIT; (exit 3); echo NO", { isolated: true });
    expect([result.outcome, result.status.code, result.stdoutStr()]).toEqual([
      "exited",
      3,
      "bye\n",
    ]);
    expect(await text("echo $x")).toBe("1");
  });
});

describeEachBash("background jobs", (open) => {
  test("are not the shell's jobs", async () => {
    const { shell, text } = await open();
    await shell.background(new ProcessCommand("sleep", ["60"]));
    expect(await text('wait; jobs; echo "[$!]"')).toBe("[]");
  });

  test("leave the next command's output alone when they end at once", async () => {
    const { shell, text } = await open();
    for (let round = 0; round < 40; round++) {
      const job = await shell.background(new SessionScript("echo job"));
      expect((await job.wait()).text()).toBe("job");
      expect(await text("/bin/echo next")).toBe("next");
    }
  });

  test("get INT as a program, and TERM as a script", async () => {
    const { shell } = await open();
    const body = (name) =>
      `trap 'echo ${name}; exit 5' ${name}; echo go; while :; do sleep .05; done`;
    for (const [command, name] of [
      [new ProcessCommand("sh", ["-c", body("INT")]), "INT"],
      [new SessionScript(body("TERM")), "TERM"],
    ]) {
      const job = await shell.background(command);
      await job.expect("go");
      await job.stop();
      const result = await job.wait();
      expect([result.stdoutStr(), result.status.code]).toEqual([`go\n${name}\n`, 5]);
    }
  });

  test("can be stopped before they have started", async () => {
    const { shell, text } = await open();
    const pid = Number(await text("echo $$"));
    process.kill(pid, "SIGSTOP");
    const controller = new AbortController();
    const starting = shell.background(new ProcessCommand("sleep", ["60"]), {
      signal: controller.signal,
    });
    await new Promise((resolve) => setTimeout(resolve, 100));
    controller.abort();
    process.kill(pid, "SIGCONT");
    const result = await starting.then((job) => job.wait()).catch((error) => error.result);
    expect(result).toMatchObject({
      outcome: "stopped",
      cleanup: { forced: false, contained: true },
    });
  });

  test("take what they left running with them when they are stopped, however late", async () => {
    const { shell, cwd, text } = await open();
    const script = `sleep 60 & echo $! >polite; (trap '' INT TERM; exec sleep 60) >&- 2>&- & echo $! >stubborn`;
    await text("sleep 60 >&- 2>&- & echo $! >other");
    const job = await shell.background(new SessionScript(script), { timeouts: { softStop: 200 } });
    const result = await job.wait();
    const running = () =>
      ["polite", "stubborn", "other"].filter((file) => isRunning(pidIn(cwd, file)));
    expect(running()).toHaveLength(3);
    expect(await job.stop()).toBe(result);
    expect(running()).toEqual(["other"]);
  });

  test("start without BASHPID, and report through their own kill 0", async () => {
    const { shell, run } = await open();
    await run("unset $(compgen -v) 2>/dev/null; :");
    const job = await shell.background(new SessionScript("echo on; kill 0"));
    expect(await job.wait()).toMatchObject({ outcome: "exited", status: { code: 143 } });
  });

  test("are a startup failure when the shell declines their folder", async () => {
    const { shell } = await open();
    const starting = shell.background(new SessionScript("touch after"), { cwd: "missing" });
    await expect(starting).rejects.toThrow(/could not start: cd: .\/missing/);
  });

  test("have no status when their supervisor is killed", async () => {
    const { shell } = await open();
    const job = await shell.background(new ProcessCommand("sh", ["-c", "kill -9 $PPID"]));
    expect(await job.wait()).toMatchObject({ success: false, status: { code: null } });
    expect(shell.isUsable).toBe(true);
  });
});

describeEachBash("daemons", (open) => {
  test("go with the command that started them, or else the session", needs("linux"), async () => {
    const { shell, text, cwd } = await open();
    await text(daemon("early"));
    const job = await shell.background(
      new SessionScript(`until [[ -e go ]]; do sleep .01; done; ${daemon("job")}; sleep 60`),
    );
    const script = `touch go; ${daemon("own")}; until [[ -s job ]]; do sleep .01; done; echo ready; sleep 60`;
    const handle = shell.submit(new SessionScript(script));
    await handle.expect("ready");
    await handle.stop();
    const running = () => ["early", "job", "own"].filter((file) => isRunning(pidIn(cwd, file)));
    expect(running()).toEqual(["early", "job"]);
    await job.stop();
    expect(running()).toEqual(["early"]);
    expect(await shell.close()).toMatchObject({ contained: true });
    expect(running()).toEqual([]);
  });

  test("get TERM at close, with time to clean up", async () => {
    const { shell, text, cwd } = await open();
    await text(`sh -c 'trap "touch cleaned; exit" TERM; touch ready; while :; do sleep .05; done' >&- 2>&- &
      until [[ -e ready ]]; do sleep .01; done`);
    await shell.close();
    expect(existsSync(join(cwd, "cleaned"))).toBe(true);
  });
});
