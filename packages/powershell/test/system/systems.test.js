import { expect, test, vi } from "vitest";
import { POSIX } from "../../src/system/posix.js";
import { WINDOWS } from "../../src/system/windows.js";

test("on Windows, the real PowerShell behind a launcher is adopted too", async () => {
  const enclosure = { adoptBehind: vi.fn(), checkChildren: vi.fn() };
  const interpreter = { pid: 4, enclosure, request: async () => "ok" };
  await WINDOWS.enclose(interpreter, 4);
  await WINDOWS.enclose(interpreter, 8);
  expect(enclosure.adoptBehind.mock.calls).toEqual([[4, 8]]);
  expect(enclosure.checkChildren.mock.calls).toEqual([[4], [4]]);
});

test("where processes carry no mark, as on macOS, the host is given none to set", () => {
  const machine = { processes: { lastPid: () => 0 } };
  const enclosure = { machine, nextSerial: () => 1, watchCommand: () => ({}), markOf() {} };
  expect(POSIX.watch({ enclosure }).mark).toBe("");
});
