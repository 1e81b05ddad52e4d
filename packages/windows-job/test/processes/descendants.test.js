import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { findDescendants, listProcesses } from "../../src/processes/descendants.js";
import { loadWin32 } from "../../src/win32/api.js";
import { breakCall } from "../support/rig.js";

test("a process whose parent's id has passed to one of ours is a stranger", () => {
  const rows = [
    { pid: 16, parent: 12, created: 7n },
    { pid: 8, parent: 4, created: 1n },
    { pid: 12, parent: 4, created: 6n },
    { pid: 20, parent: 8, created: 9n },
  ];
  expect(findDescendants(rows, new Map([[4, 5n]])).map(({ pid }) => pid)).toEqual([12, 16]);
});

describe("the system's list of processes", needs("windows"), () => {
  test("is read whole, however small the first buffer", async () => {
    const own = listProcesses(await loadWin32(), 256).find(({ pid }) => pid === process.pid);
    expect(own).toMatchObject({ parent: process.ppid });
  });

  test("is not taken for empty when Windows refuses", async () => {
    const win32 = await loadWin32();
    breakCall("NtQuerySystemInformation", { value: -1 });
    expect(() => listProcesses(win32)).toThrow("would not list");
  });
});
