// Every test that leaves a daemon or claims containment is in this file, so that none runs beside
// another: a session cannot tell another session's elevated daemon from its own.
import { argv, PrivilegeAuthenticationError, SessionScript } from "@shell-next/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { ElevatedStop } from "../../src/sudo/stop.js";
import { StraySearch } from "../../src/sudo/strays.js";
import { isRunning } from "../support/sessions.js";
import { bundleHost, startHost } from "../terminal/support/hosts.js";
import {
  ANYTHING,
  answering,
  denySignalsToRoot,
  ELEVATED,
  NO_PASSWORD,
  openSandboxed,
  PASSWORD,
  SANDBOX,
} from "./support/sessions.js";

const PROGRAM = { program: true, text: "echo $$ ready; exec sleep 60" };
const SCRIPT = { text: 'sleep 60 & sh -c "echo $! \\$\\$ ready; exec sleep 60"; echo NO' };
const PARENT = {
  program: true,
  text: "(sleep 60 & printf '%s ' $!); sleep 60 & echo $! ready; wait",
};
const STUBBORN = "trap '' INT TERM; exec sh -c 'echo $$ ready; exec sleep 60'";
const DAEMON = "(setsid sh -c 'echo $$ ready; exec sleep 60 >&- 2>&-' &)";
const ONLY_SH = "tester ALL=(root) NOPASSWD: /usr/bin/sh";
const ONLY_BASH = "tester ALL=(root) NOPASSWD: /usr/bin/bash";
const TRAPS = "trap 'echo trapped' HUP INT PIPE TERM";
const WAIT = "sh -c 'echo $$ ready; exec sleep 60'";

/** Kills these processes of the test's own, if they outlive it. */
function endWithTest(pids, kill = process.kill) {
  onTestFinished(async () => {
    for (const pid of pids.filter(isRunning)) kill(pid, "SIGKILL");
    await vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), 30_000);
  });
}

/** Runs a host that really is unprivileged, and returns what it reports. */
async function runHost(plan, { flag = "!use_pty", rules = NO_PASSWORD, proc = "" } = {}) {
  const bundle = await bundleHost(new URL("support/stopping-host.js", import.meta.url));
  const env = {
    PATH: "/usr/bin:/bin",
    SANDBOX_RULES: `Defaults ${flag}\n${rules}`,
    SANDBOX_ACCESS: "1",
    SANDBOX_PROC: proc,
  };
  const args = [process.execPath, bundle, JSON.stringify({ password: PASSWORD, ...plan })];
  const { host, line } = await startHost(SANDBOX, args, { env, cwd: "/" });
  const report = JSON.parse(line);
  endWithTest(report.pids);
  return { host, ...report, running: report.pids.filter(isRunning) };
}

describe("under a host that may not signal root's processes", needs("sudo", "bash"), () => {
  test.each([
    ["a program", PROGRAM, { flag: "use_pty" }],
    ["a script and its children", SCRIPT, { flag: "use_pty" }],
    ["a script and its children, with no pty", SCRIPT, {}],
    ["the children that a program leaves", PARENT, { rules: ANYTHING }],
  ])("a soft stop ends %s", async (_, plan, settings) => {
    const report = await runHost(plan, settings);
    expect(report).toMatchObject({
      forced: false,
      contained: true,
      sessionReusable: true,
      running: [],
    });
    expect(report.output).not.toContain("NO");
  });

  test.each([true, false])("force ends one that ignores it (program: %s)", async (program) => {
    const report = await runHost({ program, text: STUBBORN, softStop: 300 });
    expect(report).toMatchObject({
      forced: true,
      contained: true,
      sessionReusable: false,
      running: [],
    });
  });

  test("one that sudoers gives no way to kill is not contained", async () => {
    const report = await runHost(
      { program: true, text: STUBBORN, softStop: 300 },
      { rules: ONLY_SH },
    );
    expect(report).toMatchObject({ outcome: "stopped", contained: false, sessionReusable: false });
    expect(report.running).toEqual(report.pids);
  });

  test("a script's child gets its grace, and the rest of the script does not run", async () => {
    const child =
      "trap 'sleep .2; echo cleaned; exit 1' INT; echo $$ ready; while :; do sleep .05; done";
    const report = await runHost({ text: `sh -c "${child.replaceAll("$", "\\$")}"; echo NO` });
    expect(report).toMatchObject({ contained: true, output: `${report.pids} ready\ncleaned\n` });
  });

  test.each([
    `${TRAPS}; ${WAIT}; echo NO`,
    `(${TRAPS}; ${WAIT}; echo NO); echo NO`,
    `exec 3>&1; echo NO$(${TRAPS}; ${WAIT} >&3; echo NO >&3)`,
    `(trap : EXIT; ${TRAPS}; ${WAIT}; echo NO) & wait`,
    `exec 3>&1; ${WAIT} 4>&1 >&3 | { trap '' INT TERM; read -r; echo NO; }`,
    `timeout 60 ${WAIT}; echo NO`,
    `set -m; (${WAIT}; echo NO); echo NO`,
    `setsid -f ${WAIT}; sleep 60; echo NO`,
  ])("a stop runs no more of %s", async (text) => {
    const report = await runHost({ text }, { rules: ONLY_BASH });
    expect(report).toMatchObject({ forced: false, sessionReusable: true, running: [] });
    expect(report.output).toBe(`${report.pids} ready\n`);
  });

  test("a script's EXIT trap runs, and a program that ignores INT gets one TERM", async () => {
    const server = `trap "echo term" TERM; echo $$ ready; for i in 1 2 3 4 5 6; do sleep .4; done`;
    const text = `trap 'echo cleaned' EXIT; sh -c '${server}' & wait`;
    const { output } = await runHost({ text, softStop: 3000 });
    expect(output.split("\n").slice(1).sort()).toEqual(["", "cleaned", "term"]);
  });

  test.each([
    ["a program", PROGRAM],
    ["a script", SCRIPT],
  ])("%s does not outlive a killed host", async (_, plan) => {
    const { host, pids, running } = await runHost({ ...plan, ending: "killed" });
    expect(running).toEqual(pids);
    host.kill("SIGKILL");
    await vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), 30_000);
  });

  test.each([true, false])("close does not claim a daemon (program: %s)", async (program) => {
    const report = await runHost({ program, text: DAEMON, ending: "closed" });
    expect(report).toMatchObject({ contained: false, running: report.pids });
  });

  test.each([PROGRAM, SCRIPT])(
    "under hidepid, a stop ends it and claims nothing (%#)",
    async (plan) => {
      const report = await runHost(plan, { proc: "hidepid=2" });
      expect(report).toMatchObject({ forced: false, contained: false, running: [] });
    },
  );
});

describe("what sudo leaves behind", needs("sudo", "bash"), () => {
  const start = async (shell, text, options) => {
    const command = typeof text === "string" ? argv`sh -c ${text}` : text;
    const handle = options?.background
      ? await shell.background(command, ELEVATED)
      : shell.submit(command, { ...ELEVATED, ...options });
    return { handle, pids: (await handle.expect(" ready")).before.split(" ").map(Number) };
  };

  test.each([
    ["with a ticket", ANYTHING, {}],
    ["with no ticket", `Defaults timestamp_timeout=0\n${ANYTHING}`, {}],
    ["through Bash", `${ONLY_SH}, /usr/bin/bash`, {}],
    ["in a job", ANYTHING, { background: true }],
  ])("is ended through sudo, %s, and another job is left alone", async (_, rules, options) => {
    const kill = denySignalsToRoot();
    const shell = await openSandboxed({ rules, sudoPassword: PASSWORD });
    const other = await start(shell, PROGRAM.text, { background: true });
    const { handle, pids } = await start(shell, PARENT.text, options);
    endWithTest(pids, kill);
    const { cleanup } = await handle.stop();
    expect(cleanup).toMatchObject({ forced: false, contained: true });
    expect([...pids, ...other.pids].filter(isRunning)).toEqual(other.pids);
    expect(await shell.close()).toMatchObject({ contained: true });
  });

  test("is killed when a guarded command is forced, and the session goes on", async () => {
    const kill = denySignalsToRoot();
    const shell = await openSandboxed({ sudoPassword: PASSWORD });
    await shell.run(new SessionScript("x=kept; unset BASHPID; BASHPID=none BASH=/nowhere"));
    for (const command of [STUBBORN, new SessionScript(STUBBORN)]) {
      const { handle, pids } = await start(shell, command, {
        guarded: true,
        timeouts: { softStop: 200 },
      });
      endWithTest(pids, kill);
      expect((await handle.stop()).cleanup).toMatchObject({ forced: true, contained: true });
      expect(pids.filter(isRunning)).toEqual([]);
      expect((await shell.run(new SessionScript("echo $x"), ELEVATED)).text()).toBe("kept");
    }
  });

  test("is stopped after the command has been signalled and detached", async () => {
    const kill = denySignalsToRoot();
    const shell = await openSandboxed({ sudoPassword: PASSWORD });
    const text = "trap 'echo reloaded' USR1; sleep 60 & echo $! ready; wait; wait";
    const { handle, pids } = await start(shell, text, { guarded: true });
    endWithTest(pids, kill);
    await handle.signal("SIGUSR1");
    await handle.expect("reloaded");
    await handle.detach();
    expect((await shell.run(argv`id -un`)).text()).toBe("tester");
    expect((await handle.stop()).cleanup).toMatchObject({ forced: false, contained: true });
    expect(pids.filter(isRunning)).toEqual([]);
  });

  test("is not claimed when the shell dies during the stop", async () => {
    const kill = denySignalsToRoot();
    const shell = await openSandboxed({ rules: NO_PASSWORD });
    const pid = (await shell.run(new SessionScript("echo $$"))).text();
    const text = `trap 'kill -9 ${pid}; exec sleep 60' INT; echo $$ ready; while :; do sleep .05; done`;
    const { handle, pids } = await start(shell, text);
    endWithTest(pids, kill);
    expect(await handle.stop()).toMatchObject({
      sessionReusable: false,
      cleanup: { contained: false },
    });
  });

  test("may write after the command has ended", async () => {
    const shell = await openSandboxed({ rules: NO_PASSWORD });
    const late = argv`sh -c ${"(until [ -e go ]; do sleep .02; done; echo late) &"}`;
    await shell.run(late, { ...ELEVATED, timeouts: { drain: 0 } });
    await shell.run(argv`touch go`);
    await expect.poll(() => shell.lateOutput()[0]?.text, { timeout: 30_000 }).toBe("late\n");
  });

  test("is not claimed where sudoers allows no kill", async () => {
    const kill = denySignalsToRoot();
    const shell = await openSandboxed({ rules: ONLY_SH });
    const { handle, pids } = await start(shell, PARENT.text, { timeouts: { softStop: 200 } });
    endWithTest(pids, kill);
    expect((await handle.stop()).cleanup).toMatchObject({ forced: true, contained: false });
  });

  test("a script's daemon keeps its mark, so a host that may ends it", async () => {
    const shell = await openSandboxed({ rules: NO_PASSWORD });
    const { handle, pids } = await start(shell, new SessionScript(DAEMON));
    endWithTest(pids);
    await handle.wait();
    expect(await shell.close()).toMatchObject({ contained: true });
    expect(pids.filter(isRunning)).toEqual([]);
  });

  test("a program's daemon has lost its mark, and only later commands' stops are contained", async () => {
    const shell = await openSandboxed({ rules: NO_PASSWORD });
    const { handle, pids } = await start(shell, `${DAEMON}; exec sleep 60`);
    endWithTest(pids);
    const { cleanup } = await handle.stop();
    expect([cleanup.contained, String(cleanup.errors)]).toEqual([
      false,
      expect.stringContaining("daemon"),
    ]);
    const later = await start(shell, PROGRAM.text);
    expect((await later.handle.stop()).cleanup.contained).toBe(true);
    expect(await shell.close()).toMatchObject({ contained: false });
  });

  test("is not guessed at when sudo has ended before the first look", async () => {
    const row = { pid: 8, parent: 1, group: 1, session: 1, started: 0, mark: "" };
    const machine = { processes: { list: async () => ({ rows: [row] }) }, signal: vi.fn(() => []) };
    const sudo = { pid: Promise.resolve(7), ended: Promise.resolve() };
    expect(await new ElevatedStop(machine, sudo, undefined, vi.fn()).run(1000)).toBe(true);
    expect(machine.signal.mock.calls.flat(3)).not.toContain(8);
  });

  test("nothing is claimed where it cannot be searched for", async () => {
    const spawn = () => Promise.reject(new Error("no fork"));
    for (const [hidesOthers, words] of [
      [true, "hidepid"],
      [false, "no fork"],
    ]) {
      const enclosure = { machine: { processes: { hidesOthers }, environment: {}, spawn } };
      StraySearch.of(enclosure, 0);
      expect(String(await enclosure.lastCheck())).toContain(words);
    }
  });
});

describe.each(["bash", "bash44"])("in %s", needs("sudo", "bash", "bash44"), (name) => {
  const open = () => openSandboxed({ shell: tools[name], sudoPassword: PASSWORD });

  test("a background job authenticates first, and can be stopped", async () => {
    const shell = await open();
    const text = "id -un; read -r line; echo $line; sleep 60";
    const job = await shell.background(new SessionScript(text), { ...ELEVATED, stdin: "manual" });
    expect((await shell.run(argv`id -un`)).text()).toBe("tester");
    await job.sendline("hello");
    await job.expect("hello\n");
    expect(await job.stop()).toMatchObject({ outcome: "stopped", cleanup: { contained: true } });
    expect((await job.wait()).lines()).toEqual(["root", "hello"]);
    const trapping = new SessionScript(`trap 'echo bye; exit' TERM; ${WAIT} & wait`);
    const server = await shell.background(trapping, ELEVATED);
    await server.expect("ready");
    expect((await server.stop()).lines().at(-1)).toBe("bye");
    const brief = await shell.background(argv`sh -c ${"exit 5"}`, ELEVATED);
    expect((await brief.wait()).status.code).toBe(5);
    await expect(shell.background(argv`true`, answering(["wrong"])[0])).rejects.toThrow(
      PrivilegeAuthenticationError,
    );
    expect(shell.isUsable).toBe(true);
  });
});

describe("an elevated command", needs("sudo", "bash"), () => {
  test("a job that ignores the stop is killed by a host that may, and the session goes on", async () => {
    const shell = await openSandboxed({ rules: NO_PASSWORD });
    const stubborn = argv`sh -c ${"trap '' INT TERM; echo ready; exec sleep 60"}`;
    const job = await shell.background(stubborn, { ...ELEVATED, timeouts: { softStop: 200 } });
    await job.expect("ready");
    await job.stop();
    expect((await shell.run(argv`id -u`, ELEVATED)).text()).toBe("0");
    expect((await job.wait()).cleanup).toMatchObject({ forced: true, contained: true });
  });

  test("the shell's death ends the command", async () => {
    const shell = await openSandboxed({ rules: NO_PASSWORD });
    const pid = (await shell.run(new SessionScript("echo $$"))).text();
    const result = await shell.run(new SessionScript(`kill -KILL ${pid}; sleep 60`), ELEVATED);
    expect(result).toMatchObject({ outcome: "session_lost", cleanup: { contained: true } });
  });

  test.each([0, 3, 8, 15, 30, 60])("a stop after %i ms keeps the session", async (timeout) => {
    const shell = await openSandboxed({ sudoPassword: PASSWORD });
    const script = new SessionScript("sleep 60; touch ran");
    const result = await shell.run(script, { ...ELEVATED, timeout: timeout || 0.01 });
    expect(result).toMatchObject({ outcome: "timeout", sessionReusable: true });
    expect((await shell.run(argv`ls`, ELEVATED)).text()).toBe("");
  });
});
