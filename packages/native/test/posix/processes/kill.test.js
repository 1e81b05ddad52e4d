import { afterEach, expect, test, vi } from "vitest";
import { signal } from "../../../src/local/machine.js";
import { killAll } from "../../../src/posix/processes/kill.js";

afterEach(() => vi.restoreAllMocks());

/** Stands in for the system: no real signal is sent. `onSignal` may end processes, or refuse. */
function pretend(pids, onSignal) {
  const alive = new Set(pids);
  const sent = [];
  vi.spyOn(process, "kill").mockImplementation((pid, signal) => {
    const code = onSignal(pid, signal, alive);
    if (code) throw Object.assign(new Error(code), { code });
    if (signal !== 0) sent.push(`${signal} ${pid}`);
    return true;
  });
  return { sent, list: async () => [...alive] };
}

test("sudo gets TERM, and time to pass it on, before a child that may not be signalled", async () => {
  const { sent, list } = pretend([10, 11], (pid, signal, alive) => {
    if (pid === 11) return "EPERM";
    return signal === "SIGTERM" ? alive.clear() : undefined;
  });
  expect(await killAll({ signal }, list, 0)).toEqual({ contained: true, forced: false });
  expect(sent).toEqual(["SIGTERM 10"]);
});

test("a process that may not be signalled is not contained", async () => {
  const report = await killAll({ signal }, pretend([11], () => "EPERM").list, 0);
  expect(report).toMatchObject({
    contained: false,
    errors: [{ message: expect.stringContaining("11") }],
  });
});

test("a process that is stuck in the kernel is given up on", async () => {
  const { list } = pretend([10], () => undefined);
  expect(await killAll({ signal }, list, 0)).toMatchObject({ contained: false, forced: true });
});

test("a process that has just gone is no failure", async () => {
  const { list } = pretend([10], (_, signal, alive) => {
    if (signal !== 0) alive.clear();
    return "ESRCH";
  });
  expect((await killAll({ signal }, list, 0)).contained).toBe(true);
});

test("a check that fails is not containment", async () => {
  const error = new Error("no descriptors");
  expect(await killAll({ signal }, () => Promise.reject(error), 0)).toEqual({
    contained: false,
    forced: false,
    errors: [error],
  });
});
