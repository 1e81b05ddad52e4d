import { readFileSync } from "node:fs";
import { join } from "node:path";
import { argv, SessionScript } from "@shell-next/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { Guard } from "../../src/guard/guard.js";
import { describeEachBash, isRunning, runSteps } from "../support/sessions.js";

const GUARDED = { guarded: true };
const guarded = (script, step) => ({ script, options: GUARDED, ...step });

/** Prints every option and trap. */
const SETTINGS = "set +o; shopt -p; trap -p";

const CASES = {
  "exit keeps the changes, from any depth, and runs nothing after it": [
    { script: "x=0; die() { local x=local; exit $1; }" },
    guarded("x=1; cd /usr; f() { die 3; echo NO; }; f || echo NO; echo NO", {
      code: 3,
      stdout: "",
      kept: true,
    }),
    guarded("echo 'y=2; (exit 4); exit' >$OLDPWD/lib; . $OLDPWD/lib; echo NO", {
      code: 4,
      stdout: "",
      kept: true,
    }),
    guarded("trap 'exit 5' ERR; z=3; false; echo NO", { code: 5, stdout: "", kept: true }),
    guarded("exit 257", { code: 1, kept: true }),
    { script: 'echo "$? $x $y $z $PWD"; type -t exit', stdout: "1 1 2 3 /usr\nbuiltin\n" },
  ],
  "exit is Bash's own in a subshell and a child": [
    guarded(
      `(trap 'true; exit' EXIT; exit 3); a=$?; b=$(false; exit); b=$?; bash -c "$(declare -f); exit 4"; echo $a $b $?`,
      {
        stdout: "3 1 4\n",
        kept: true,
      },
    ),
  ],
  "exit traces and complains as the builtin does": [
    guarded("set -x; (exit 2); exit 3", { code: 3, stderr: "+++ exit 2\n+++ exit 3\n" }),
    guarded("exit abc", { code: 2, stderrHas: "numeric argument required", kept: true }),
  ],
  "a function named exit is the user's": [
    guarded("exit() { echo mine; }"),
    guarded("exit; echo on", { stdout: "mine\non\n" }),
    { script: "exit", stdout: "mine\n" },
  ],
  "the EXIT trap runs once, with the status, the streams and the local variables": [
    { script: `trap 'echo session' EXIT; bye() { trap 'echo "bye $? $v $1"' EXIT; }; set -- one` },
    guarded("bye; (exit 2)", { code: 2, stdout: "bye 2  one\n", kept: true }),
    guarded("bye; return 3", { code: 3, stdout: "bye 3  one\n", kept: true }),
    guarded("bye; f() { local v=in; exit 4; }; f two", {
      code: 4,
      stdout: "bye 4 in two\n",
      kept: true,
    }),
    guarded("bye; set -e; f() { local v=in; (exit 5); }; f", {
      code: 5,
      stdout: "bye 5 in \n",
      kept: true,
    }),
    guarded("bye; : ${NOPE:?}", { code: "nonzero", kept: false }),
    guarded("trap 'x=1; exit 6; echo NO' EXIT; exit 1", { code: 6, stdout: "", kept: true }),
    guarded("trap 'true; exit' EXIT; (exit 7)", { code: 7, kept: true }),
    guarded("set -e; trap '(exit 8); echo NO' EXIT", { code: 8, stdout: "", kept: true }),
    { script: "echo $x; exit", stdout: "1\nsession\n", outcome: "session_lost", usable: false },
  ],
  "a stop lets the EXIT trap finish, and keeps the changes": [
    guarded(
      "x=1; f() { local v=in; trap 'sleep .3; echo bye $v' EXIT; echo go; sleep 60; echo NO; }; f; echo NO",
      {
        stopAt: "go",
        stdout: "go\nbye in\n",
        forced: false,
        kept: true,
      },
    ),
    { script: "echo $x", stdout: "1\n" },
  ],
  "a stop asks a program that replaced the shell": [
    guarded(`x=1; exec sh -c 'trap "echo bye; exit" TERM; echo go; while :; do sleep .05; done'`, {
      stopAt: "go",
      stdout: "go\nbye\n",
      kept: false,
    }),
    guarded("echo go; exec sleep 60", { stopAt: "go", forced: false, kept: false }),
    { script: "echo ${x-unset}", stdout: "unset\n" },
  ],
  "what would break an unguarded session is undone": [
    { script: "x=0" },
    ...["set -n", "set -r", "builtin() { :; }", "ulimit -n 5", "set -o posix; exit 1"].map((text) =>
      guarded(`x=1; ${text}`, { code: "any", kept: false }),
    ),
    guarded("x=1; trap '' VTALRM; echo go; sleep 60; touch after", {
      stopAt: "go",
      absent: "after",
      kept: false,
    }),
    { script: "echo $x", stdout: "0\n" },
  ],
  "a script that unsets every variable ends normally": [
    { script: "set -u; trap 'echo usr1' USR1" },
    guarded("set +u; trap - USR1; unset $(compgen -v) 2>/dev/null; x=1", { kept: true }),
    { script: "kill -USR1 $$; [[ -o nounset ]]; echo $? $x", stdout: "usr1\n0 1\n" },
  ],
  "options that variables set come back too": [
    { script: "GLOBIGNORE=x" },
    guarded("kill -9 $$", { code: 137 }),
    { script: "shopt -q dotglob" },
  ],
  "the earlier folder comes back even if the command deleted it": [
    { script: "mkdir -p a/b; cd a/b; here=$PWD" },
    guarded("cd ../..; rm -r a; kill -9 $$", { code: 137, kept: false }),
    { script: '[[ $PWD == "$here" && $(pwd) == "$here" && ! -e $here ]]' },
  ],
  "the command's own folder and variables are not part of either state": [
    { script: "A=old; here=$PWD" },
    ...["exit", "kill -9 $$"].map((text) => ({
      script: `[[ $A$PWD == new/ ]] && ${text}`,
      options: { guarded: true, cwd: "/", env: { A: "new" } },
      code: "any",
    })),
    { script: ":", options: { guarded: true, cwd: "missing" }, outcome: "startup_failure" },
    { script: '[[ $A == old && $PWD == "$here" ]]' },
  ],
  "a program or an isolated script cannot kill the session either": [
    { script: "x=1" },
    { argv: ["sh", "-c", "kill -9 0"], options: GUARDED, code: 137 },
    { script: "kill -9 $$", options: { guarded: true, isolated: true }, code: 137 },
    { script: "echo $x", stdout: "1\n" },
  ],
  "the standby holds no descriptor, and is none of the shell's jobs": [
    { script: "exec 7> >(cat >/dev/null; : >closed); p=$!; set -f" },
    guarded('exec 7>&-; until [[ -e closed ]]; do sleep .01; done; wait; jobs; [[ $! == "$p" ]]', {
      stdout: "",
    }),
    guarded("kill -9 $$", { code: 137 }),
    { script: "echo *", stdout: "*\n" },
  ],
};

describeEachBash("guarded commands", (open) => {
  for (const [name, steps] of Object.entries(CASES)) {
    test(name, async () => runSteps(await open(), steps));
  }

  test.each([":", "exit", "kill -9 $$"])(
    "options and traps end with a script that ends in %s",
    async (last) => {
      const { run, text } = await open();
      await text(
        `set -u -o pipefail; shopt -s nullglob; trap $'echo \\xe9\\n' USR1; trap 'd=1' DEBUG; trap '' PIPE`,
      );
      await text("function trap { touch evil; }");
      const settings = async () =>
        (await run(SETTINGS.replace("trap", "builtin trap"))).stdout.tail;
      const before = await settings();
      const traps =
        "for s in DEBUG RETURN ERR EXIT USR1 USR2 TERM PIPE; do builtin trap : $s; done";
      await run(
        `set +u +o pipefail -efCET; shopt -u nullglob; shopt -s extglob extdebug; ${traps}; ${last}`,
        GUARDED,
      );
      expect(await settings()).toEqual(before);
      expect(await text("ls")).toBe("");
    },
  );

  test("force ends the command alone, even when the shell has left the script", async () => {
    const { shell, text, cwd } = await open();
    await text("x=0; sleep 60 >&- 2>&- & echo $! >earlier");
    const script = `x=1; sh -c 'trap "" INT TERM; echo $$ >own; echo go; exec sleep 60' & wait`;
    const handle = shell.submit(new SessionScript(script), {
      guarded: true,
      timeouts: { softStop: 200 },
    });
    await handle.expect("go");
    expect(await handle.stop()).toMatchObject({
      stateKept: false,
      cleanup: { forced: true, contained: true },
    });
    const runs = (file) => isRunning(Number(readFileSync(join(cwd, file), "utf8")));
    expect([runs("own"), runs("earlier"), await text("echo $x")]).toEqual([false, true, "0"]);
  });

  test(
    "a command that also kills the standby loses the session, and says why",
    needs("linux"),
    async () => {
      const { shell, run } = await open();
      const result = await run("kill -9 $(</proc/$$/task/$$/children) $$", GUARDED);
      expect([result.outcome, shell.isUsable]).toEqual(["session_lost", false]);
      expect(result.error.message).toContain("the state from before the command was lost");
    },
  );

  test("a signal reaches a program that replaced the shell, and never the shell", async () => {
    const { shell } = await open();
    for (const start of ["exec", "cd .;"]) {
      const script = `${start} sh -c 'trap "exit 4" USR1; echo go; while :; do :; done'`;
      const handle = shell.submit(new SessionScript(script), GUARDED);
      await handle.expect("go");
      handle.signal("SIGUSR1");
      expect(await handle.wait()).toMatchObject({
        status: { code: 4 },
        stateKept: start !== "exec",
      });
    }
  });

  test("a stop that comes as the script ends forces its processes, and keeps its changes", async () => {
    const { shell, text } = await open();
    const { disarm } = Guard.prototype;
    const spy = vi.spyOn(Guard.prototype, "disarm").mockImplementation(function () {
      void handle.stop();
      return disarm.call(this);
    });
    onTestFinished(() => spy.mockRestore());
    const script = `x=1; trap '' INT TERM; sh -c ': >up; exec sleep 60' >&- 2>&- & until [[ -e up ]]; do :; done`;
    const handle = shell.submit(new SessionScript(script), {
      guarded: true,
      timeouts: { softStop: 300 },
    });
    expect(await handle.wait()).toMatchObject({
      stateKept: true,
      cleanup: { forced: true, contained: true },
    });
    expect(await text("echo $x")).toBe("1");
  });

  test.for([{}, { terminal: true }])(
    "with %j, a shell that never begins the command is given up",
    async (options) => {
      const { shell, text } = await open();
      process.kill(Number(await text("echo $$")), "SIGSTOP");
      const timeouts = { softStop: 50, forceStop: 1000 };
      const handle = shell.submit(argv`true`, { ...options, guarded: true, timeouts });
      await expect.poll(() => handle.signal("SIGUSR1")).toBe(true);
      expect(await handle.stop()).toMatchObject({ outcome: "stopped", sessionReusable: false });
    },
  );

  test("a shell that is dead before the command is a loss", async () => {
    const { shell, text } = await open();
    process.kill(Number(await text("echo $$")), "SIGKILL");
    const handle = shell.submit(argv`true`, GUARDED);
    await handle.detach();
    expect((await handle.wait()).outcome).toBe("session_lost");
  });
});

describeEachBash("detaching", (open) => {
  test.for([{ guarded: true }, { isolated: true }])(
    "with %j frees the session, and loses no byte",
    async (options) => {
      const { shell, text } = await open();
      await text("x=old; set -u; trap 'touch session' EXIT");
      const script = "x=new; trap 'echo bye' EXIT; echo a; read -r line; echo $x $line; exit 3";
      const handle = shell.submit(new SessionScript(script), { ...options, stdin: "manual" });
      await handle.expect("a\n");
      await handle.detach();
      expect(await text("echo $x $-; x=later")).toMatch(/^old \w*u/);
      await handle.sendline("typed");
      const result = await handle.wait();
      expect([result.stdoutStr(), result.status.code, result.stateKept]).toEqual([
        "a\nnew typed\nbye\n",
        3,
        false,
      ]);
      expect(await text("echo $x $?; ls")).toBe("later 0");
    },
  );

  test("a detached command can be stopped or forced, and the next is untouched", async () => {
    const { shell, text } = await open();
    for (const [traps, forced] of [
      [":", false],
      ["trap '' INT TERM", true],
    ]) {
      const options = { guarded: true, timeouts: { softStop: forced ? 200 : 20_000 } };
      const handle = shell.submit(
        new SessionScript(`${traps}; echo go; sleep 60; touch after`),
        options,
      );
      await handle.detach();
      await handle.expect("go");
      const next = shell.submit(argv`cat`, { stdin: "manual" });
      expect((await handle.stop()).cleanup).toMatchObject({ forced, contained: true });
      await next.closeStdin();
      expect([(await next.wait()).success, await text("ls")]).toEqual([true, ""]);
    }
  });

  test("force keeps the session of an isolated script only once that is detached", async () => {
    const { shell } = await open();
    const script = new SessionScript(`sh -c "trap '' INT TERM; echo go; exec sleep 60"`);
    for (const detaches of [true, false]) {
      const handle = shell.submit(script, { isolated: true, timeouts: { softStop: 200 } });
      await handle.expect("go");
      if (detaches) await handle.detach();
      expect(await handle.stop()).toMatchObject({
        sessionReusable: detaches,
        cleanup: { forced: true },
      });
    }
  });

  test("closing the session ends a detached command", async () => {
    const { shell } = await open();
    const handle = shell.submit(new SessionScript("echo $$; sleep 60"), GUARDED);
    const { before } = await handle.expect("\n");
    await handle.detach();
    expect(await shell.close()).toMatchObject({ stopped: 1, forced: false, contained: true });
    expect(isRunning(Number(before))).toBe(false);
  });
});
