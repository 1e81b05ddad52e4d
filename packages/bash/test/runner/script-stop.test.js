import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ProcessCommand, SessionScript } from "@shell-next/core";
import { expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { describeEachBash, isRunning, plainStatus, runSteps, SLOW } from "../support/sessions.js";

/** Each would make the file `after` if any more of it ran. */
const SCRIPTS = {
  "a list": "slow || touch after; touch after",
  "nested functions": "f() { slow; touch after; }; g() { f; { :; } >after; }; g; (touch after)",
  "a sourced file": "echo 'slow; touch after' >lib; . ./lib; touch after",
  eval: "eval 'slow; touch after' || touch after; touch after",
  "a loop's condition": "while slow; do touch after; done; touch after",
  "a subshell": "(slow; touch after); touch after",
  "a subshell with its own traps": "(trap : INT TERM; slow; touch after)",
  "a subshell that ignores PIPE": "(trap '' PIPE; slow; touch after)",
  "a pipeline": "{ slow; touch after; } | { cat; touch after; }; touch after",
  "a substitution": 'touch "after$(slow)"',
  "a substitution with its output redirected": 'touch "after$(slow >/dev/null)"',
  "a substitution in a function": 'f() { local x="$(slow)"; touch after; }; f',
  "two substitutions": 'touch "after$(slow)$(touch after)"',
  "a substitution in a subshell": '(touch "after$(slow)")',
  "a substitution in a here-document": "tee after <<END\n$(slow)\nEND",
  "a process substitution": "while read -r x; do :; done < <(slow); touch after",
  wait: "slow & wait; touch after",
  "the script's own ERR trap": "trap 'slow; touch after' ERR; false; touch after",
  "the script's own RETURN trap": "f() { trap 'slow; touch after' RETURN; }; f; touch after",
  "deep recursion": "f() { if (($1)); then f $(($1 - 1)); else slow; fi; touch after; }; f 30",
  "a builtin that waits for input": "echo go; read -r x; touch after",
  "a redirection that waits": "mkfifo pipe; echo go; : <pipe; touch after",
  "a redirected subshell": "(slow; touch after) >/dev/null; touch after",
  "a redirected subshell with an EXIT trap":
    "(trap : EXIT; slow; touch after) >/dev/null; touch after",
  "a redirected program beside a process substitution":
    "while read -r y; do slow >/dev/null; touch after; done < <(echo; slow 9>/dev/null)",
  "a script that unset every variable":
    "unset $(compgen -v | grep -vx -e x -e PATH -e BASH_COMMAND) 2>/dev/null; f() { slow; touch after; }; f; touch after",
  "a reader of the shell's own output": "{ echo go >&9; read -r y; } > >(read -r y; touch after)",
  "a busy subshell with an EXIT trap":
    "(trap : EXIT; echo go; while :; do :; done; touch after); touch after",
  "a stopped child": "sh -c 'echo go; kill -STOP $$'; touch after",
};

describeEachBash("stopping a command", (open, executable) => {
  for (const [name, script] of Object.entries(SCRIPTS)) {
    test(`runs no more of ${name}, and keeps the session`, async () => {
      const options = { stdin: "manual", timeouts: { softStop: 20_000 } };
      const text = `${SLOW.replace("; exec 9>&1", "")}; x=kept\n{ ${script}\n} 9>&1`;
      await runSteps(await open(), [
        { script: text, options, stopAt: "go", stdout: "go\n", forced: false },
        {
          script: 'echo "$x ${FUNCNAME-} $BASH_COMMAND"',
          absent: "after",
          stdout: 'kept  echo "$x ${FUNCNAME-} $BASH_COMMAND"\n',
          stderr: "",
        },
        { script: "trap - ERR RETURN; f() { (exit 7) || return; }; f", code: 7 },
        { script: "set -e; f() { false; }; f; echo NO", stdout: "", code: 1, absent: "after" },
      ]);
    });
  }

  const unsafe = {
    "a substitution that closed its output": 'touch "after$(exec >/dev/null; slow)"',
    "a substitution that became a program": 'touch "after$(echo go >&9; exec sleep 60 >/dev/null)"',
    "such a substitution in code that the host never saw": `tr @ e >lib <<'END'
f() { touch "after$(@x@c >/dev/null; slow)"; }
END
. ./lib; f`,
    "a function under a tiny limit on descriptors":
      "f() { echo go; sleep 60; }; ulimit -n 4; f; touch after",
    "a function with no descriptor to spare":
      'f() { echo go; sleep 60; }; for n in {3..9}; do eval "exec $n>&1"; done; ulimit -n 11; f; : >after',
    "a script that disabled eval": "enable -n eval; slow; touch after",
    "a script that ignores the stop signal": "trap '' VTALRM; slow; touch after",
    "a script that reset the stop signal": "trap - VTALRM; slow; touch after",
    "a program that replaced the shell": "echo go; exec sleep 60",
  };
  for (const [name, script] of Object.entries(unsafe)) {
    test(`gives up the session rather than run more of ${name}`, async () => {
      const step = { stopAt: "go", usable: false, absent: "after", forced: true };
      await runSteps(await open(), [{ script: `${SLOW}; ${script}`, ...step }]);
    });
  }

  test("keeps the session's DEBUG and RETURN traps, and drops a function's own", async () => {
    const stopped = { stopAt: "go", forced: false };
    await runSteps(await open(), [
      { script: "trap 'seen=$BASH_COMMAND' DEBUG; trap 'echo back' RETURN; : >lib" },
      { script: "echo go; sleep 60", ...stopped, stdout: "go\n" },
      {
        script: "f() { trap 'echo own' RETURN; echo go; sleep 60; }; f",
        ...stopped,
        stdout: "go\n",
      },
      { script: "set -e; false", code: 1 },
      { script: 'echo "$seen"; . ./lib', stdout: 'echo "$seen"\nback\n' },
      { script: "trap - DEBUG RETURN; echo go; sleep 60", ...stopped },
      { script: "trap -p DEBUG RETURN", stdout: "" },
    ]);
  });

  test("a script that sends itself the stop signal is not left waiting", async () => {
    const script = "sleep 60 & kill -VTALRM $$; touch after";
    await runSteps(await open(), [{ script, code: 130, absent: "after" }]);
  });

  test("gives the command its grace period after the host has been blocked", async () => {
    const { shell } = await open();
    const handle = shell.submit(new SessionScript("echo go; sleep 60"), {
      timeouts: { softStop: 1000 },
    });
    await handle.expect("go");
    const stopped = handle.stop();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1600);
    expect((await stopped).cleanup).toMatchObject({ forced: false, contained: true });
  });

  test("tells a plain child from a substitution", needs("linux"), async () => {
    await runSteps(await open(), [
      { script: "x=$(exec >/dev/null)" },
      {
        script: "sh -c 'trap \"sleep .2; exit 3\" INT; echo go; while :; do sleep .05; done'",
        stopAt: "go",
        code: 3,
      },
    ]);
  });

  test(
    "tells its own daemon from that of the last command, however that ended",
    needs("linux"),
    async () => {
      const session = await open();
      const daemon = (file) => `setsid -f sh -c 'echo $$ >${file}; exec sleep 60' >/dev/null 2>&1`;
      const start = (file) => `rm -f ${file}; ${daemon(file)}; until [[ -s ${file} ]]; do :; done`;
      const runs = (file) => isRunning(Number(readFileSync(join(session.cwd, file), "utf8")));
      for (const earlier of [
        { script: start("old") },
        { script: `${start("old")}; return 3`, code: 3 },
        { script: `${start("old")}; shift 1 2`, code: plainStatus(executable, "shift 1 2") },
        { argv: ["bash", "-c", start("old")], options: { env: { A: "1" } } },
        { script: `${start("old")}; eval :` },
      ]) {
        const own = { script: `${start("new")}; echo go; sleep 60`, stopAt: "go" };
        await runSteps(session, [earlier, own]);
        expect([runs("old"), runs("new")]).toEqual([true, false]);
      }
    },
  );

  test("runs a subshell's EXIT trap, and reports no code for builtins", async () => {
    await runSteps(await open(), [
      {
        script: "trap 'sleep .1; echo bye' EXIT; echo go; sleep 60; echo NO",
        options: { isolated: true },
        stopAt: "go",
        stdout: "go\nbye\n",
      },
      { script: "echo go; while :; do :; done", stopAt: "go", code: null, stderr: "" },
    ]);
  });

  test("leaves the next wait to wait, however many signals the last one got", async () => {
    const { shell, text } = await open();
    const pid = Number(await text("echo $$"));
    for (let round = 0; round < 30; round++) {
      const handle = shell.submit(new SessionScript("sleep 60 & echo go; wait"));
      await handle.expect("go");
      const stopped = handle.stop();
      for (let extra = 0; extra < 200; extra++) process.kill(pid, "SIGVTALRM");
      await stopped;
      expect(await text("sleep .01 & wait; echo $?")).toBe("0");
    }
  });

  test("sends TERM to a program that outlasts INT", async () => {
    const program =
      "trap : INT; trap 'echo term; exit 9' TERM; echo go; while :; do sleep .05; done";
    const options = { timeouts: { softStop: 3000 } };
    await runSteps(await open(), [
      {
        argv: ["sh", "-c", program],
        options,
        stopAt: "go",
        stdout: "go\nterm\n",
        code: 9,
        forced: false,
      },
    ]);
  });

  test("forces a child that ignores every request, even once the shell is free", async () => {
    const { shell, run, cwd } = await open();
    const text = `sh -c 'trap "" INT TERM; echo $$ >pid; echo go; exec sleep 60' & wait`;
    const handle = shell.submit(new SessionScript(text), { timeouts: { softStop: 200 } });
    await handle.expect("go");
    await handle.stop();
    expect((await handle.wait()).cleanup).toMatchObject({ forced: true, contained: true });
    expect(isRunning(Number(readFileSync(join(cwd, "pid"), "utf8")))).toBe(false);
    await expect(run("true")).rejects.toMatchObject({ code: "SESSION_BROKEN" });
  });

  test("runs nothing when the stop comes before the shell has been sent the command", async () => {
    const { shell, cwd, text } = await open();
    const pid = Number(await text("echo $$"));
    process.kill(pid, "SIGSTOP");
    const handle = shell.submit(new ProcessCommand("touch", ["after"]), { guarded: true });
    await expect.poll(() => handle.snapshot().state).toBe("running");
    const stopped = handle.stop();
    process.kill(pid, "SIGCONT");
    await stopped;
    expect((await handle.wait()).outcome).toBe("stopped");
    expect(existsSync(join(cwd, "after"))).toBe(false);
  });
});
