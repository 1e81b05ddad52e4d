import { expect, onTestFinished, test, vi } from "vitest";
import { SessionProcesses } from "../../../src/posix/processes/session-processes.js";

function sessionOf(rows) {
  const list = vi.fn(async () => ({ now: 0, rows: [...rows] }));
  const machine = { processes: { list, resolutionMs: 30 }, guard() {}, unguard: vi.fn() };
  const processes = new SessionProcesses(machine, "777");
  processes.adopt(10);
  return { processes, list, unguard: machine.unguard };
}

const row = (pid, parent, session, more) => ({
  pid,
  parent,
  session,
  started: 0,
  image: "",
  mark: "",
  ...more,
});
const pidsOf = (rows) => rows.map(({ pid }) => pid);
const listed = async (processes) => [...(await processes.list()).members.keys()];

test("members are found by session, descent and mark, and come after their parents", async () => {
  const { processes } = sessionOf([
    row(5, 11, 5),
    row(11, 10, 10),
    row(10, 1, 10),
    row(23, 20, 20),
    row(20, 1, 20, { mark: "777000000003" }),
    row(21, 1, 21, { mark: "778000000003" }),
    row(1, 0, 1),
    row(0, 0, 0),
  ]);
  const { members, marked, unmarked } = await processes.list();
  expect([...members.keys()]).toEqual([10, 20, 11, 23, 5]);
  expect([pidsOf(marked.get(3)), unmarked.map(pidsOf)]).toEqual([[20, 23], [[11, 5]]]);
});

test("a member stays one when its parent dies, but a process that gets its id does not", async () => {
  const rows = [row(10, 1, 10), row(11, 10, 11), row(12, 10, 12)];
  const { processes } = sessionOf(rows);
  await processes.list();
  rows.splice(0, 3, row(11, 1, 11), row(12, 1, 12, { started: 5000 }));
  expect(await listed(processes)).toEqual([11]);
});

test("an OS session or a job's group is watched until it is empty, and then forgotten", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const rows = [row(11, 1, 10), row(21, 1, 1, { group: 20 })];
  const { processes, unguard } = sessionOf(rows);
  processes.retire(10);
  processes.guardGroup(20);
  expect([await listed(processes), unguard.mock.calls]).toEqual([[11, 21], []]);
  rows.length = 0;
  await vi.advanceTimersByTimeAsync(2000);
  await vi.waitFor(() => expect(unguard.mock.calls).toEqual([[10], [20]]));
  expect(vi.getTimerCount()).toBe(0);
});

test("where no start is told, an id that runs another program is not the member that had it", async () => {
  const rows = [row(10, 1, 10), row(11, 10, 11, { image: "a" }), row(12, 10, 12, { image: "a" })];
  const { processes } = sessionOf(rows);
  processes.machine.processes.resolutionMs = Infinity;
  await processes.list();
  rows.splice(0, 3, row(11, 1, 11, { image: "a" }), row(12, 1, 12, { image: "b" }));
  expect(await listed(processes)).toEqual([11]);
});

test("callers share a scan, but never one that began before they asked", async () => {
  const { processes, list } = sessionOf([]);
  let late;
  list.mockImplementationOnce(async () => {
    late = processes.list();
    return { now: 1, rows: [] };
  });
  const listings = await Promise.all(Array.from({ length: 500 }, () => processes.list()));
  expect([new Set(listings).size, listings[0].now, (await late).now]).toEqual([1, 1, 0]);
  expect(list).toHaveBeenCalledTimes(2);
});
