import { expect, test, vi } from "vitest";
import { Family } from "../../../src/posix/processes/family.js";

const HOUR = 3_600_000;

function familyOf(rows, marks = {}) {
  const table = { glance: () => [1, 2], list: async () => rows, markOf: (pid) => marks[pid] ?? "" };
  const family = new Family(table, "777");
  family.leader = 10;
  return family;
}

const row = (pid, parent, session, age = 0) => ({ pid, parent, session, age });
const listed = async (family) => (await family.list()).map(({ pid, serial }) => [pid, serial]);

test("members are found by session, descent and mark, and come after their parents", async () => {
  const rows = [
    row(5, 11, 5),
    row(11, 10, 10),
    row(10, 1, 10),
    row(20, 1, 20),
    row(21, 1, 21),
    row(22, 1, 22, HOUR),
    row(1, 0, 1, HOUR),
    row(0, 0, 0, HOUR),
  ];
  const marks = { 20: "777000000003", 21: "778000000003", 22: "777000000003" };
  expect(await listed(familyOf(rows, marks))).toEqual([
    [10, 0],
    [20, 3],
    [11, 0],
    [5, 0],
  ]);
});

test("a member stays one when its parent dies, but a process that gets its id does not", async () => {
  const rows = [row(10, 1, 10, HOUR), row(11, 10, 11, HOUR), row(12, 10, 12, HOUR)];
  const family = familyOf(rows);
  await family.list();
  rows.splice(0, 3, row(11, 1, 11, HOUR), row(12, 1, 12));
  expect(await listed(family)).toEqual([[11, 0]]);
});

test("strangers are passed over for a moment, and then read again", async () => {
  const now = vi.spyOn(performance, "now").mockReturnValue(0);
  const family = familyOf([row(1, 0, 1), row(10, 1, 10)]);
  const list = vi.spyOn(family.table, "list");
  for (const time of [99, 1000, 1050, 1099, 1100]) {
    now.mockReturnValue(time);
    expect(await listed(family)).toEqual([[10, 0]]);
  }
  now.mockRestore();
  expect(list.mock.calls.map(([unwanted]) => unwanted)).toEqual([[1, 2], [], [1], [1], []]);
});
