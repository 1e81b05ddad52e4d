// Cases that pass on Linux whatever the code assumes, and fail where a system differs from it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ProcessCommand, SessionScript } from "@shell-next/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { openSession, runSteps, tempFolder } from "../../support/sessions.js";

/** A program that writes its id to a file, and sleeps. */
const sleeper = (file) => `sh -c 'echo $$ >${file}.new; mv ${file}.new ${file}; exec sleep 100'`;
const pidIn = (cwd, file) => vi.waitFor(() => Number(readFileSync(join(cwd, file), "utf8")));

function stateOf(pid) {
  try {
    return /\) (.) /.exec(readFileSync(`/proc/${pid}/stat`, "utf8"))[1];
  } catch {
    return "?";
  }
}

function runs(pid) {
  try {
    return process.kill(pid, 0) && stateOf(pid) !== "Z";
  } catch {
    return false;
  }
}
const untilGone = (...pids) => vi.waitFor(() => expect(pids.filter(runs)).toEqual([]));

function describeJobs(runtime) {
  test("a job ends with stop() and with close(), and its orphan too", async () => {
    const { shell, cwd } = await openSession({ defaults: { timeouts: { softStop: 2000 } } });
    const start = (name) =>
      shell.background(new SessionScript(`(${sleeper(`${name}-orphan`)} &); ${sleeper(name)}`));
    const [first] = [await start("a"), await start("b")];
    const pids = await Promise.all(
      ["a", "a-orphan", "b", "b-orphan"].map((file) => pidIn(cwd, file)),
    );
    await first.stop();
    await untilGone(...pids.slice(0, 2));
    expect(pids.filter(runs)).toEqual(pids.slice(2));
    await shell.close();
    await untilGone(...pids);
  });

  test("a job that is killed from outside settles", async () => {
    const { shell } = await openSession();
    const job = await shell.background(new SessionScript("kill -KILL 0"));
    expect((await job.wait()).success).toBe(false);
  });

  test("jobs leave no zombie to the host", async () => {
    const { shell } = await openSession();
    const zombies = () =>
      process.pid === 1 ? readdirSync("/proc").filter((pid) => stateOf(pid) === "Z").length : 0;
    await new Promise((resolve) => setTimeout(resolve, 100));
    const before = zombies();
    for (let count = 0; count < 5; count++)
      await (await shell.background(new SessionScript("true"))).wait();
    await vi.waitFor(() => expect(zombies()).toBeLessThanOrEqual(before), 5000);
  });

  function startHost(task) {
    const [cwd, TMPDIR] = [tempFolder(), tempFolder()];
    const prefix = process.versions.deno ? ["run", "-A"] : [];
    const options = { cwd, env: { ...process.env, TMPDIR }, stdio: "ignore" };
    const host = spawn(runtime, [...prefix, process.argv[1], JSON.stringify(task)], options);
    onTestFinished(() => host.kill("SIGKILL"));
    return { host, cwd, TMPDIR };
  }

  test("a host that leaves its session open exits by itself", async () => {
    const { host, TMPDIR } = startHost({ script: "true" });
    expect(await once(host, "exit")).toEqual([0, null]);
    await vi.waitFor(() => expect(readdirSync(TMPDIR)).toEqual([]));
  });

  test("the host's death ends its job and its command", async () => {
    const { host, cwd, TMPDIR } = startHost({
      job: sleeper("job"),
      script: `${sleeper("own")}; >after`,
    });
    const pids = [await pidIn(cwd, "job"), await pidIn(cwd, "own")];
    host.kill("SIGKILL");
    await untilGone(...pids);
    await vi.waitFor(() => expect(readdirSync(TMPDIR)).toEqual([]));
    expect(existsSync(join(cwd, "after"))).toBe(false);
  });
}

function describeStreams({ terminalMode }) {
  test("a script runs in a folder of its own", async () => {
    const session = await openSession();
    await runSteps(session, [
      { script: "pwd", options: { cwd: "/" }, stdout: "/\n" },
      { script: "pwd", stdout: `${session.cwd}\n` },
    ]);
  });

  test("a late writer's end is seen when it comes", async () => {
    const { run } = await openSession();
    const result = await run("(sleep .2; echo late) &", { timeouts: { drain: 600_000 } });
    expect(result.stdoutStr()).toBe("late\n");
  });

  test("a script's wait does not wait for its input to end", async () => {
    const { shell } = await openSession();
    const script = new SessionScript('true & wait; echo waited; read -r x; echo "$x"');
    const result = await shell.command(script, { stdin: "manual" }, async (handle) => {
      await handle.expect("waited");
      await handle.sendline("kept");
    });
    expect(result.stdoutStr()).toBe("waited\nkept\n");
  });

  test("one long write arrives", async () => {
    const { shell } = await openSession();
    const input = Buffer.alloc(1_000_000, "0123456");
    const command = new ProcessCommand("dd", ["bs=1000000", "iflag=fullblock"]);
    const result = await shell.run(command, { input, capture: { tailBytes: input.length } });
    expect(result.stdoutStr() === String(input)).toBe(true);
  });

  if (!terminalMode) return;
  test("each terminal command has its own controlling terminal", async () => {
    const { text } = await openSession();
    for (const word of ["one", "two"]) {
      expect((await text(`echo ${word} >/dev/tty`, { terminal: true })).trim()).toBe(word);
    }
  });
}

function describeStops({ softStop, processContainment }) {
  test("a timeout ends the command's child", async () => {
    const { shell, cwd } = await openSession();
    const handle = shell.submit(new SessionScript(`${sleeper("own")}; >after`));
    const pid = await pidIn(cwd, "own");
    await handle.stop();
    await untilGone(pid);
    expect([shell.isUsable, existsSync(join(cwd, "after"))]).toEqual([softStop, false]);
  });

  test("a daemon is ended, or containment is not claimed", async () => {
    const { shell, cwd, run } = await openSession();
    await run(`(setsid ${sleeper("daemon")} >/dev/null 2>&1 &)`);
    const pid = await pidIn(cwd, "daemon");
    onTestFinished(() => runs(pid) && process.kill(pid, "SIGKILL"));
    const { contained } = await shell.close();
    expect([contained, contained && runs(pid)]).toEqual([processContainment, false]);
  });

  if (!softStop) return;
  test("close() ends a child that job control put in a group of its own", async () => {
    const { shell, cwd, run } = await openSession();
    await run(`set -m; ${sleeper("own")} >/dev/null 2>&1 &`);
    const pid = await pidIn(cwd, "own");
    await shell.close();
    await untilGone(pid);
  });

  test("a stop spares an earlier command's orphans, old and new, and a job", async () => {
    const session = await openSession();
    const later = `until [[ -e gate ]]; do sleep .02; done; (${sleeper("new")} &); sleep 100`;
    await session.shell.background(new SessionScript(sleeper("job")));
    await runSteps(session, [
      { script: `{ (${sleeper("old")} &); ( (${later}) &); } >/dev/null 2>&1` },
      {
        script: "sh -c ': >gate; until [ -e new ]; do sleep .02; done; echo go; exec sleep 100'",
        stopAt: "go",
      },
    ]);
    const pids = await Promise.all(["old", "new", "job"].map((file) => pidIn(session.cwd, file)));
    expect(pids.filter(runs)).toEqual(pids);
  });

  test("a signal to a program leaves its input open", async () => {
    const { shell } = await openSession();
    const program = "trap 'echo INT' INT; echo go; read -r x || read -r x; echo \"$x\"";
    const handle = shell.submit(new ProcessCommand("bash", ["-c", program]), { stdin: "manual" });
    await handle.expect("go");
    await handle.signal("SIGINT");
    await handle.expect("INT");
    await handle.send("kept\n");
    expect((await handle.wait()).stdoutStr()).toBe("go\nINT\nkept\n");
  });

  test("a child bash is a program, and a subshell is not", async () => {
    const program = `trap 'echo INT; exit' INT; echo go; while :; do sleep .05; done`;
    await runSteps(await openSession(), [
      { argv: ["bash", "-c", program], stopAt: "go", stdout: "go\nINT\n" },
      {
        script: "(trap : INT PIPE TERM; echo go; sleep 100; >after)",
        stopAt: "go",
        absent: "after",
      },
    ]);
  });

  test("a guarded script stops without force, and so does a program in its shell's place", async () => {
    const { shell, text } = await openSession();
    for (const script of ["kept=yes; echo go; sleep 100", "exec sh -c 'echo go; exec sleep 100'"]) {
      const handle = shell.submit(new SessionScript(script), { guarded: true });
      await handle.expect("go");
      expect([(await handle.stop()).cleanup.forced, await text("echo $kept")]).toEqual([
        false,
        "yes",
      ]);
    }
  });

  test("a stop keeps a shell that has used a substitution and exec", async () => {
    await runSteps(await openSession(), [
      { script: "x=$(echo a); exec 7>/dev/null; y=$(find /dev/null -exec true {} + >/dev/null)" },
      { script: "echo go; sleep 100", stopAt: "go", forced: false },
    ]);
  });
}

/** Registers the cases, given the capabilities of a session on this system and the host's program. */
export function describeDifferences(capabilities, runtime) {
  describeJobs(runtime);
  describeStreams(capabilities);
  describeStops(capabilities);
}
