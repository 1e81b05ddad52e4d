import { readdirSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bash } from "@shell-next/bash";
import { argv, InputPlan, SessionScript, useShellSession } from "@shell-next/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { isRunning, tempFolder } from "../support/sessions.js";

const TERMINAL = { terminal: true };
const MANUAL = { terminal: true, stdin: "manual" };
const CTRL_C = "\x03";

for (const name of ["bash", "bash44", "bash53"]) {
  async function open(config) {
    const backend = bash({ executable: tools[name] });
    const defaults = { timeout: 30_000 };
    const shell = await useShellSession({ backend, cwd: tempFolder(), defaults, ...config });
    onTestFinished(() => shell.close());
    return [shell, (text, options) => shell.run(new SessionScript(text), options)];
  }

  describe(`in ${name}`, needs(name, "linux"), () => {
    test("a password prompt reads /dev/tty without echo", async () => {
      const [, run] = await open();
      const stdin = new InputPlan([{ expect: "Password: " }, { sendline: "hunter2" }]);
      const text = "read -rsp 'Password: ' word </dev/tty; echo \"[${#word}]\" >/dev/stderr";
      const result = await run(text, { terminal: true, stdin });
      expect(result.text()).toBe("Password: [7]");
      expect(result.terminal.complete).toBe(true);
    });

    test("the terminal is this command's alone", async () => {
      const [, run] = await open();
      for (let round = 0; round < 3; round += 1) {
        expect((await run("[[ -t 0 && -t 1 && -t 2 ]] && : </dev/tty", TERMINAL)).success).toBe(
          true,
        );
        expect((await run("(: </dev/tty)")).success).toBe(false);
      }
    });

    test("a script gets a copy of the state", async () => {
      const [shell, run] = await open();
      await run("x=1; f() { echo f; }; alias a='echo a'; mkdir sub; trap 'echo hup' HUP; set -eu");
      const traps = (await run("trap -p; echo $-")).text();
      const options = { terminal: true, cwd: "sub", env: { E: "e" } };
      const result = await run('f; a; echo $x $E "${PWD##*/}"; x=2; exit 3', options);
      expect([result.outcome, result.status.code]).toEqual(["exited", 3]);
      expect(result.lines()).toEqual(["f", "a", "1 e sub"]);
      expect((await run("echo $x")).text()).toBe("1");
      expect((await run("trap -p; echo $-")).text()).toBe(traps);
      expect((await shell.run(argv`no-such-program`, TERMINAL)).outcome).toBe("startup_failure");
    });

    test.each(["set -m", "set -o posix -a", "trap '' INT; trap 'echo E' ERR; set -E"])(
      "the terminal and Ctrl-C work after %s",
      async (setup) => {
        const [shell, run] = await open();
        const before = (await run(`${setup}; trap -p INT; echo $-`)).text();
        const stdin = new InputPlan([{ sendline: "a" }, { expect: "got a" }, { send: CTRL_C }]);
        const program = argv`sh -c ${"read -r x </dev/tty; echo got $x; read -r x"}`;
        const result = await shell.run(program, { terminal: true, stdin });
        expect([result.status.code, result.lines()]).toEqual([130, ["a", "got a", "^C"]]);
        expect((await run("trap -p INT; echo $-")).text()).toBe(before);
      },
    );

    test("a terminal that cannot be made is a startup failure", async () => {
      const [, run] = await open();
      vi.stubEnv("PATH", "/nowhere");
      const result = await run(":", TERMINAL).finally(() => vi.unstubAllEnvs());
      expect(result).toMatchObject({ outcome: "startup_failure", sessionReusable: true });
    });

    test("size and type suit a terminal, unless the caller says otherwise", async () => {
      const [shell] = await open({ env: { TERM: "dumb", COLUMNS: "7", LINES: "7" } });
      const printed = async (command, env) =>
        (await shell.run(command, { terminal: true, env })).lines();
      const report = argv`printenv TERM COLUMNS LINES`;
      expect(await printed(argv`stty size`)).toEqual(["24 80"]);
      expect(await printed(report)).toEqual(["xterm-256color"]);
      expect(await printed(report, { TERM: "dumb", LINES: "9" })).toEqual(["dumb", "9"]);
      await shell.setEnv("TERM", "vt100");
      expect(await printed(report)).toEqual(["vt100"]);
    });

    test("a resize signals the program", async () => {
      const [shell] = await open();
      const text = "trap 'stty size; exit' WINCH; echo ready; while :; do sleep .01; done";
      const result = await shell.command(argv`sh -c ${text}`, MANUAL, async (handle) => {
        await handle.expect("ready");
        handle.resize({ columns: 132, rows: 50 });
      });
      expect(result.lines()).toEqual(["ready", "50 132"]);
    });

    test.each([
      "echo ready; sleep 60; echo NO",
      "echo ready; while :; do :; done; echo NO",
      'echo "NO$(echo ready >&2; sleep 60)"',
    ])("Ctrl-C ends %j, and spares the session and its jobs", async (text) => {
      const [shell, run] = await open();
      await run("x=1; env --default-signal sleep 60 &>/dev/null & job=$!");
      const result = await shell.command(new SessionScript(text), MANUAL, async (handle) => {
        await handle.expect("ready\r\n");
        // Bash itself lets a script go on if SIGINT lands just as it starts a program.
        await new Promise((resolve) => setTimeout(resolve, 100));
        await handle.send(CTRL_C);
      });
      expect([result.status.code, result.text()]).toEqual([130, "ready\r\n^C"]);
      expect((await run("kill -0 $job && echo $x")).text()).toBe("1");
    });

    test("keys typed before the start, or after the end, cannot end the session", async () => {
      const [shell] = await open();
      for (let round = 0; round < 10; round += 1) {
        const handle = shell.submit(argv`sleep 60`, MANUAL);
        const typing = setInterval(() => handle.send(CTRL_C).catch(() => {}), 1);
        const result = await handle.wait().finally(() => clearInterval(typing));
        expect(result).toMatchObject({ outcome: "exited", status: { code: 130 } });
      }
      await shell.ping();
    });

    test("Ctrl-Z is ignored, and a killed program is reported quietly", async () => {
      const [shell, run] = await open();
      const stdin = new InputPlan([{ expect: "ready" }, { send: "\x1a" }, { sendline: "go" }]);
      const result = await run("echo ready; head -n 1", { terminal: true, stdin });
      expect([result.status.code, result.lines().at(-1)]).toEqual([0, "go"]);
      const killed = await shell.run(argv`sh -c ${"kill -KILL $$"}`, TERMINAL);
      expect([killed.status.code, killed.text()]).toEqual([137, ""]);
    });

    test("closed input is EOF for every read, even after a line is left unfinished", async () => {
      const [, run] = await open();
      const text = "cat; cat; read -rs x </dev/tty || echo ended";
      expect((await run(text, TERMINAL)).text()).toBe("ended");
      expect((await run(text, { terminal: true, input: "ab" })).text()).toBe("ababended");
    });

    test("no output is lost at exit", async () => {
      const [shell] = await open({ capture: { tailBytes: 2e6 } });
      for (const count of [1, 1000, 100_000]) {
        const result = await shell.run(argv`seq ${count}`, TERMINAL);
        expect(result.lines()).toEqual(Array.from({ length: count }, (_, at) => `${at + 1}`));
      }
    });

    test("a job that keeps the terminal loses no output and reaches no later command", async () => {
      const [, run] = await open({ capture: { tailBytes: 2e6 } });
      const text = "{ until [[ -e go ]]; do sleep .01; done; echo LATE; touch wrote; } & seq 20000";
      const result = await run(text, { terminal: true, timeouts: { drain: 0 } });
      expect([result.lines().length, result.lines().at(-1)]).toEqual([20_000, "20000"]);
      expect(result.terminal.complete).toBe(false);
      const next = await run("touch go; until [[ -e wrote ]]; do sleep .01; done", TERMINAL);
      expect(next.text()).toBe("");
    });

    test("a stop ends all that the command started, and keeps the session", async () => {
      const [shell, run] = await open();
      const text = "timeout 60 sh -c 'echo $$ ready; exec sleep 60' & wait; echo NO";
      const handle = shell.submit(new SessionScript(text), TERMINAL);
      const { before } = await handle.expect(" ready\r\n");
      const result = await handle.stop();
      expect(result).toMatchObject({
        outcome: "stopped",
        cleanup: { contained: true, forced: false },
      });
      expect([isRunning(Number(before)), result.lines().length]).toEqual([false, 1]);
      expect((await run("sleep 60", { terminal: true, timeout: 50 })).outcome).toBe("timeout");
      expect((await run("echo ok")).text()).toBe("ok");
    });

    test("a stop hangs up an interactive shell, and keeps the session and its jobs", async () => {
      const [shell, run] = await open();
      await run("sleep 60 &>/dev/null & job=$!");
      const handle = shell.submit(argv`${tools[name]} --norc`, {
        ...MANUAL,
        env: { PS1: "ready>" },
      });
      await handle.expect("ready>");
      expect((await handle.stop()).cleanup).toMatchObject({ forced: false, contained: true });
      expect((await run("kill -0 $job")).success).toBe(true);
    });

    test("jobs each have a terminal, and the state from when they began", async () => {
      const [shell, run] = await open();
      const jobs = [];
      for (const number of [1, 2, 3]) {
        await run(`n=${number}`);
        jobs.push(
          await shell.background(new SessionScript('read -rs x </dev/tty; echo "$n $x"'), MANUAL),
        );
      }
      for (const job of jobs.toReversed()) await job.sendline("typed");
      const results = await Promise.all(jobs.map((job) => job.wait()));
      expect(results.map((result) => result.lines().at(-1))).toEqual([
        "1 typed",
        "2 typed",
        "3 typed",
      ]);
    });

    test("a guarded command costs no session when it kills its shell, is forced or is detached", async () => {
      const [shell, run] = await open();
      const guarded = { ...MANUAL, guarded: true, timeouts: { softStop: 100 } };
      await run("x=1");
      expect(await run("kill -9 $$", guarded)).toMatchObject({
        outcome: "exited",
        stateKept: false,
      });
      for (const detaches of [false, true]) {
        const handle = shell.submit(
          new SessionScript("trap '' INT TERM HUP; sh -c 'echo ready; exec sleep 60'"),
          guarded,
        );
        await handle.expect("ready");
        if (detaches) await handle.detach().then(() => run("y=2"));
        expect((await handle.stop()).cleanup).toMatchObject({ forced: true, contained: true });
      }
      expect((await run("echo $x $y")).text()).toBe("1 2");
    });

    test("a job that ignores the stop is forced alone", async () => {
      const [shell, run] = await open();
      const program = argv`sh -c ${"trap '' INT TERM HUP; echo ready; exec sleep 60"}`;
      const job = await shell.background(program, { ...MANUAL, timeouts: { softStop: 100 } });
      await job.expect("ready");
      expect((await job.stop()).cleanup).toMatchObject({ forced: true, contained: true });
      expect((await run("echo ok")).text()).toBe("ok");
    });

    test("a Bash that no longer starts is a startup failure", async () => {
      const executable = join(tempFolder(), "wrapper");
      writeFileSync(executable, `#!/bin/sh\nexec '${tools[name]}' "$@"\n`, { mode: 0o755 });
      const [, run] = await open({ backend: bash({ executable }) });
      writeFileSync(executable, "#!/bin/sh\nexit 3\n");
      expect(await run(":", TERMINAL)).toMatchObject({
        outcome: "startup_failure",
        sessionReusable: true,
      });
    });

    test("nothing runs after a stop that comes first, or in a folder that is declined", async () => {
      const [shell, run] = await open();
      const pid = Number((await run("echo $$")).text());
      process.kill(pid, "SIGSTOP");
      const handle = shell.submit(argv`touch after`, TERMINAL);
      await expect.poll(() => handle.snapshot().state).toBe("running");
      const stopped = handle.stop();
      process.kill(pid, "SIGCONT");
      expect((await stopped).outcome).toBe("stopped");
      expect((await run("touch after", { ...TERMINAL, cwd: "missing" })).outcome).toBe(
        "startup_failure",
      );
      expect((await run("ls")).text()).toBe("");
    });

    test("a command that ignores the stop is forced", async () => {
      const [shell] = await open();
      const text = "trap '' INT TERM HUP; sh -c 'echo $$ ready; exec sleep 60'";
      const handle = shell.submit(new SessionScript(text), {
        terminal: true,
        timeouts: { softStop: 100 },
      });
      const { before } = await handle.expect(" ready");
      expect((await handle.stop()).cleanup).toMatchObject({ forced: true, contained: true });
      expect(isRunning(Number(before))).toBe(false);
    });

    test("a process that the host starts meanwhile does not inherit the terminal", async () => {
      const [shell, run] = await open();
      await shell.command(argv`sh -c ${"echo ready; cat"}`, MANUAL, async (handle) => {
        await handle.expect("ready");
        const [, other] = await open();
        expect((await other("ls -l /proc/$$/fd")).text()).not.toMatch(/ptmx|pts/);
      });
      expect((await run("(: </dev/tty)")).success).toBe(false);
      const held = readdirSync("/proc/self/fd").filter((fd) => {
        try {
          return fd > 2 && /ptmx|pts/.test(readlinkSync(`/proc/self/fd/${fd}`));
        } catch {
          return false;
        }
      });
      expect(held).toEqual([]);
    });

    test("Python's REPL survives Ctrl-C, and the script goes on", needs("python3"), async () => {
      const [shell] = await open();
      const script = new SessionScript(`PYTHON_BASIC_REPL=1 '${tools.python3}' -q; echo after $?`);
      const result = await shell.command(script, MANUAL, async (python) => {
        await python.expect(">>> ");
        // Short sleeps, since Python sleeps through a signal that comes just before a sleep begins.
        await python.sendline("import time; print(6 * 7); [time.sleep(0.05) for _ in range(9999)]");
        await python.expect("42");
        await python.send(CTRL_C);
        await python.expect(">>> ");
        // After an interrupt, a recent Python's exit() dies of SIGINT, which ends any Bash script.
        await python.sendline("import os; os._exit(0)");
      });
      expect(result.lines().at(-1)).toBe("after 0");
    });
  });
}
