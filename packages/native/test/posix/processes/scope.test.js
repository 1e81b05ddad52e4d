import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { needs } from "../../../../../scripts/test/tools.js";
import { psTable } from "../../../src/local/ps-table.js";
import { membersOf, openShell, runs, sleeper } from "../../support/enclosed-shell.js";

const untilEmpty = (scope) =>
  vi.waitFor(async () => expect(await membersOf(scope)).toEqual([]), 30_000);

describe("a command's scope", needs("linux", "bash"), () => {
  test("holds a daemon by its mark, and spares what an earlier command left", async () => {
    const { enclosure, ask } = await openShell();
    const mark = (scope) => `ulimit -Sx ${enclosure.markOf(scope)}`;
    const earlier = await ask(`${mark(enclosure.watchCommand())}; ${sleeper()} &`);
    const scope = enclosure.watchCommand();
    const daemon = await ask(`${mark(scope)}; (setsid ${sleeper()} &)`);
    expect(await membersOf(scope)).toContain(daemon);
    expect(await scope.kill()).toMatchObject({ contained: true });
    scope.release();
    expect([await runs(daemon), await runs(earlier), await scope.isEmpty()]).toEqual([
      false,
      true,
      true,
    ]);
  });

  test.each([
    ["/proc", undefined],
    ["ps", psTable],
  ])("without marks, goes by start time and descent in %s", async (_, table) => {
    const { enclosure, shell, ask } = await openShell({ table });
    const old = await ask(`${sleeper()} &`);
    await sleep(enclosure.machine.processes.resolutionMs + 1100);
    const recent = await ask(`${sleeper()} &`);
    const scope = enclosure.watchCommand({ interpreter: shell.pid, serial: 1, lastPid: recent });
    const own = await ask(`(setsid ${sleeper()}; :) &`);
    const members = await membersOf(scope);
    expect([old, recent, own].map((pid) => members.includes(pid))).toEqual([false, false, true]);
    expect(enclosure.markOf(scope) === undefined).toBe(table === psTable);
    await scope.signal("SIGTERM");
    await untilEmpty(scope);
    expect([await runs(own), await runs(recent)]).toEqual([false, true]);
  });

  test("holds its members still from a freeze until its next signal", async () => {
    const { enclosure, ask } = await openShell();
    const scope = enclosure.watchCommand();
    await ask(`${sleeper()} &`);
    await scope.freeze();
    await expect
      .poll(async () => (await scope.look()).members.map(({ state }) => state))
      .toEqual(["T"]);
    await scope.signal("SIGTERM");
    await untilEmpty(scope);
  });

  test("signals its programs alone when asked to", async () => {
    const { enclosure, ask, next } = await openShell();
    const scope = enclosure.watchCommand();
    await ask(`(${sleeper()}; echo $?) &`);
    await scope.signalPrograms("SIGHUP");
    expect(await next()).toBe("129");
  });

  test("a repeated signal reaches newcomers, but not a cleanup that is under way", async () => {
    const { enclosure, ask, next } = await openShell();
    const scope = enclosure.watchCommand();
    const cleaning =
      'trap "sh -c \\"echo 1; sleep .5; echo 2\\"; exit" TERM; echo 0; while :; do sleep .01; done';
    await ask(`sh -c '${cleaning}' &`);
    await scope.signal("SIGTERM");
    expect(await next()).toBe("1");
    const newcomer = await ask(`${sleeper()} &`);
    await scope.signal("SIGTERM");
    await untilEmpty(scope);
    expect(await ask("echo 3")).toBe(2);
    expect(newcomer).toBeGreaterThan(2);
  });

  test("a fork that starts a program after its signal is signalled again", async () => {
    const { enclosure, ask, next } = await openShell();
    const scope = enclosure.watchCommand();
    const gate = join(enclosure.folder, "gate");
    await ask(
      `(echo 0; until [[ -e ${gate} ]]; do :; done; exec ${sleeper().replace("$$", "1")}) &`,
    );
    // The fork loses its signal, as one does that has noted it just before it starts its program.
    const lost = vi.spyOn(enclosure.machine, "signal").mockReturnValue([]);
    await scope.signal("SIGTERM");
    lost.mockRestore();
    writeFileSync(gate, "");
    expect(await next()).toBe("1");
    await scope.signal("SIGTERM");
    await untilEmpty(scope);
  });

  test.each([
    ["a program that ignores INT", `${sleeper('trap "" INT')} &`],
    ["a stopped program", `sh -c 'echo $$; kill -STOP $$' &`],
    ["a subshell, which would go on after INT", "(echo 1; while :; do sleep 60; done) &"],
    ["a subshell that ignores PIPE", "(trap '' PIPE; echo 1; while :; do sleep 60; done) &"],
  ])("INT ends %s", async (_, code) => {
    const { enclosure, ask } = await openShell();
    const scope = enclosure.watchCommand();
    await ask(code);
    await vi.waitFor(async () => {
      await scope.signal("SIGINT");
      expect(await scope.isEmpty()).toBe(true);
    }, 30_000);
    expect(await ask("echo 7")).toBe(7);
  });
});

test("a member that may not be signalled is passed over", needs("linux", "bash"), async () => {
  const { enclosure, ask } = await openShell();
  const scope = enclosure.watchCommand();
  const pid = await ask(`${sleeper()} &`);
  const kill = vi.spyOn(process, "kill").mockImplementation(() => {
    throw Object.assign(new Error("not permitted"), { code: "EPERM" });
  });
  await scope.signal("SIGTERM");
  const calls = [...kill.mock.calls];
  kill.mockRestore();
  expect([...new Set(calls.map(([target]) => target)), await membersOf(scope)]).toEqual([
    pid,
    [pid],
  ]);
});

describe("a job's scope", needs("linux", "bash"), () => {
  test("lets its supervisor report, and its shell trap TERM", async () => {
    const { enclosure, ask, next } = await openShell();
    const job = "(trap 'exit 9' TERM; echo $root; while :; do sleep .01; done)";
    const scope = enclosure.watchJob(await ask(`{ root=$BASHPID; ${job}; echo $?; } &`));
    await scope.signal("SIGINT");
    expect(await next()).toBe("9");
  });

  test("still spares its supervisor once its interpreter has gone", async () => {
    const { enclosure, shell, ask, next } = await openShell();
    const scope = enclosure.watchJob(
      await ask("{ sh -c 'echo $PPID; exec sleep 60'; echo $?; } &"),
    );
    shell.kill("SIGKILL");
    await vi.waitFor(() => expect(shell.signalCode).toBe("SIGKILL"), 30_000);
    enclosure.retire(shell.pid);
    await scope.signal("SIGTERM");
    expect(await next()).toBe("143");
  });

  test("does not let its supervisor exit while a member is frozen, which would hang that up", async () => {
    const { enclosure, ask } = await openShell();
    const gate = join(enclosure.folder, "gate");
    const job = `${sleeper('trap "" TERM')} & until [[ -e ${gate} ]]; do :; done`;
    const member = await ask(`set -m; { set +m; ${job}; } &`);
    const scope = enclosure.watchJob(await ask("set +m; echo $!"));
    const { signal } = enclosure.machine;
    vi.spyOn(enclosure.machine, "signal").mockImplementationOnce(async (batch) => {
      const denied = signal(batch);
      await sleep(50);
      writeFileSync(gate, "");
      await sleep(200);
      return denied;
    });
    await scope.signal("SIGTERM");
    await expect.poll(() => membersOf(scope), { timeout: 30_000 }).toEqual([member]);
  });

  test("is not contained until a child that outlives its killed parent has gone", async () => {
    const { enclosure, ask } = await openShell();
    const child = await ask(`(${sleeper()}; :) &`);
    const scope = enclosure.watchJob(await ask("echo $!"));
    const { kill } = process;
    let missed = 0;
    const spy = vi
      .spyOn(process, "kill")
      .mockImplementation((pid, signal) => (pid === child && missed++ < 4) || kill(pid, signal));
    const report = await scope.kill().finally(() => spy.mockRestore());
    expect([report.contained, await runs(child)]).toEqual([true, false]);
  });

  test("holds the orphans in its own OS session, and nothing else", async () => {
    const { enclosure, ask, next } = await openShell();
    const other = await ask(`ulimit -Sx ${enclosure.mark}; ${sleeper()} &`);
    const root = await ask(`setsid sh -c 'echo $$; (sleep 60 & echo $!); exec sleep 60' &`);
    const orphan = Number(await next());
    const scope = enclosure.watchJob(root, enclosure.watchCommand());
    await enclosure.watchJob(root).kill();
    await untilEmpty(scope);
    expect(await Promise.all([root, orphan, other].map(runs))).toEqual([false, false, true]);
  });
});
