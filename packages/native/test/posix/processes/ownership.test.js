import { expect, test } from "vitest";
import { Ownership } from "../../../src/posix/processes/ownership.js";

const [SHELL, JOB, OLD] = [10, 15, -60_000];
const processes = {
  machine: { processes: { hasMarks: false, resolutionMs: 2000 } },
  guards: (id) => id === SHELL || id === JOB,
};

/** A process as `ps` shows it: its group stands for its OS session. */
const row = (pid, parent, group = SHELL, started = 0) => ({
  pid,
  parent,
  group,
  session: group,
  started,
});

function picker(origin = { lastPid: 20 }) {
  const ownership = new Ownership(processes, { interpreter: SHELL, serial: 1, ...origin });
  return (...rows) => {
    const unmarked = rows.map((top) => [top]);
    const listing = { now: 0, hostNow: performance.now(), marked: new Map(), unmarked };
    return ownership.pick(listing).map(({ pid }) => pid);
  };
}

test.each([
  ["the shell's new child, but not its last job", [row(20, SHELL), row(30, SHELL)], [30]],
  ["an orphan that came after that child", [row(30, SHELL), row(31, 1)], [30, 31]],
  ["no orphan that may have come before it", [row(29, 1), row(30, SHELL)], [30]],
  [
    "no orphan that an older process may have started",
    [row(5, 1, SHELL, OLD), row(30, SHELL), row(31, 1)],
    [30],
  ],
  [
    "an orphan in its child's group",
    [row(5, 1, SHELL, OLD), row(30, SHELL, 30), row(31, 1, 30)],
    [30, 31],
  ],
  ["nothing in a job's group, or an unknown one", [row(31, SHELL, JOB), row(32, 1, 25)], []],
])("without marks, a command has %s", (_, rows, own) => {
  expect(picker()(...rows)).toEqual(own);
});

test("the group of a member stays the command's when its leader has gone", () => {
  const pick = picker({});
  expect(pick(row(30, SHELL, 30))).toEqual([30]);
  expect(pick(row(31, 1, 30))).toEqual([31]);
  expect(pick(row(32, 1, 30))).toEqual([32]);
});
