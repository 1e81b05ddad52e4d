import { setImmediate } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { shareScan } from "../../src/local/shared-scan.js";

const ROWS = [10, 20, 30].map((started) => ({ started }));

const scanner = (born) => ({
  born,
  scan: vi.fn(async () => ({ now: 40, rows: ROWS.filter((row) => row.started >= born) })),
});

test("sessions that ask together get their own rows from the oldest one's scan", async () => {
  const scanners = [20, 10, 30].map(scanner);
  expect(await Promise.all(scanners.map(shareScan))).toEqual(
    [1, 0, 2].map((start) => ({ now: 40, rows: ROWS.slice(start) })),
  );
  expect(scanners.map(({ scan }) => scan.mock.calls.length)).toEqual([0, 1, 0]);
});

test("one that asks during a scan gets the next, even if that scan fails", async () => {
  let fail;
  const slow = { born: 0, scan: () => new Promise((_, reject) => (fail = reject)) };
  const first = shareScan(slow).catch((error) => error.message);
  await setImmediate();
  const later = scanner(30);
  const second = shareScan(later);
  await setImmediate();
  expect(later.scan).not.toHaveBeenCalled();
  fail(new Error("EMFILE"));
  expect([await first, (await second).rows]).toEqual(["EMFILE", [{ started: 30 }]]);
});
