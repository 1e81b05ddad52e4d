import { expect, test, vi } from "vitest";
import { psTable } from "../../src/local/ps-table.js";

vi.mock("node:child_process", () => ({
  execFile: (...args) => args.at(-1)(null, { stdout: "  9  1  9 S 441077234-00:18:40 sleep 1\n" }),
}));

test("a process that procps dates a million years back has only just started", async () => {
  const { now, rows } = await psTable.list();
  expect(rows).toMatchObject([{ pid: 9, started: now, image: "sleep 1" }]);
});
