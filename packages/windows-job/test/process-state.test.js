import { spawn } from "node:child_process";
import { once } from "node:events";
import { loadStateReader } from "@shell-next/windows-job";
import { describe, expect, onTestFinished, test } from "vitest";
import { needs } from "../../../scripts/test/tools.js";
import { readProcessState } from "../src/process-state.js";

describe("reading a process's state", needs("windows"), () => {
  test("sees what the process changed after it started, over many pages", async () => {
    const value = `a=b\r\nC=é 中😀${"x".repeat(20_000)}`;
    const code = `process.chdir("C:\\\\"); process.env.LATE = process.env.EARLY; delete process.env.EARLY;
      console.log(); process.stdin.resume()`;
    const child = spawn(process.execPath, ["-e", code], { env: { ...process.env, EARLY: value } });
    onTestFinished(() => child.kill());
    await once(child.stdout, "data");
    const { cwd, variables } = (await loadStateReader())(child.pid);
    const env = Object.fromEntries(variables);
    expect([cwd, env.LATE, env.EARLY, env["=C:"]]).toEqual(["C:\\", value, undefined, "C:\\"]);
  });

  test("gives a folder without its final backslash", async () => {
    expect((await loadStateReader())(process.pid).cwd).toBe(process.cwd());
  });

  test("fails for a process that does not exist", async () => {
    const read = await loadStateReader();
    expect(() => read(0)).toThrow(/OpenProcess/);
  });
});

test("refuses a 32-bit process, and closes its handle", () => {
  const calls = [];
  const win32 = {
    call: () => 44,
    attempt: (name, handle, _, answer) => {
      calls.push([name, handle]);
      answer?.fill(1);
    },
  };
  expect(() => readProcessState(win32, 8)).toThrow(/32-bit/);
  expect(calls.at(-1)).toEqual(["CloseHandle", 44]);
});
