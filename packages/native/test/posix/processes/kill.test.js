import { afterEach, expect, test, vi } from "vitest";
import { signal } from "../../../src/local/machine.js";
import { WATCHER_NAME } from "../../../src/posix/cleanup.js";
import { Freezer } from "../../../src/posix/processes/freezer.js";
import { killAll } from "../../../src/posix/processes/kill.js";
import { SessionProcesses } from "../../../src/posix/processes/session-processes.js";

afterEach(() => vi.restoreAllMocks());

/** Stands in for the system: no real signal is sent. `onSignal` may end processes, or refuse. */
function pretend(pids, onSignal, rows = {}) {
  const alive = new Set(pids);
  const sent = [];
  vi.spyOn(process, "kill").mockImplementation((pid, name) => {
    const code = onSignal(pid, name, alive);
    if (code) throw Object.assign(new Error(code), { code });
    sent.push(`${name.slice(3)} ${pid}`);
    return true;
  });
  const list = async () => [...alive].map((pid) => ({ pid, image: "", ...rows[pid] }));
  const processes = new SessionProcesses({ signal, guard() {} }, "777");
  return { sent, list, processes, kill: (graceMs = 0) => killAll(processes, list, graceMs) };
}

test("sudo gets TERM, and time to pass it on, before a child that may not be signalled", async () => {
  const { sent, kill } = pretend([10, 11], (pid, name, alive) => {
    if (pid === 11) return "EPERM";
    return name === "SIGTERM" ? alive.clear() : undefined;
  });
  expect(await kill()).toEqual({ contained: true, forced: false });
  expect(sent).toEqual(["STOP 10", "TERM 10", "CONT 10"]);
});

test("all are frozen, newcomers too, before any is signalled, and the interpreter never goes on", async () => {
  const { sent, kill, processes } = pretend([10, 11], (pid, name, alive) => {
    if (name === "SIGSTOP" && pid === 11) alive.add(12);
    if (name === "SIGKILL") alive.clear();
  });
  processes.adopt(10);
  expect(await kill(5000)).toEqual({ contained: true, forced: true });
  expect(sent.join()).toBe("STOP 10,STOP 11,STOP 12,TERM 11,TERM 12,CONT 12,CONT 11,KILL 10");
});

test("a process that has had TERM gets no second one", async () => {
  const { sent, kill, processes, list } = pretend([11], (_, name, alive) => {
    if (name === "SIGKILL") alive.clear();
  });
  expect(processes.termOnce((await list())[0])).toEqual([[11, "SIGTERM"]]);
  await kill(50);
  expect(sent).toEqual(["STOP 11", "CONT 11", "STOP 11", "KILL 11"]);
});

test("an inner session's watcher is hurried, and killed only if it does not finish", async () => {
  const rows = { 10: { image: WATCHER_NAME }, 11: { parent: 10 } };
  const { sent, kill } = pretend([10, 11], () => undefined, rows);
  expect((await kill()).contained).toBe(false);
  expect([...new Set(sent)]).toEqual(["CONT 10", "USR1 10", "KILL 10"]);
});

test("a process that may not be signalled is not contained", async () => {
  expect(await pretend([11], () => "EPERM").kill()).toMatchObject({
    contained: false,
    errors: [{ message: expect.stringContaining("11") }],
  });
});

test("a process that is stuck in the kernel is given up on", async () => {
  const { kill } = pretend([10], () => undefined, { 10: { state: "R" } });
  expect(await kill()).toMatchObject({ contained: false, forced: true });
});

test("a process that has just gone is no failure", async () => {
  const { kill } = pretend([10], (_, name, alive) => {
    if (name === "SIGKILL") alive.clear();
    return "ESRCH";
  });
  expect((await kill()).contained).toBe(true);
});

test("a check that fails is not containment", async () => {
  const error = new Error("no descriptors");
  const { processes } = pretend([], () => undefined);
  expect(await killAll(processes, () => Promise.reject(error), 0)).toEqual({
    contained: false,
    forced: false,
    errors: [error],
  });
});

test("a look that fails leaves no process frozen", async () => {
  const { sent, list } = pretend([10], () => undefined);
  const freezing = new Freezer({ signal }).freeze(await list(), () =>
    Promise.reject(new Error("EMFILE")),
  );
  await expect(freezing).rejects.toThrow("EMFILE");
  expect(sent).toEqual(["STOP 10", "CONT 10"]);
});
