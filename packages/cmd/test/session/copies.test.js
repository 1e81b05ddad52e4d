import { CommandStartupError, ProcessCommand } from "@shell-next/core";
import { describe, expect, test, vi } from "vitest";
import { needs, windowsOnly } from "../../../../scripts/test/tools.js";
import { listDescendants } from "../../../windows-job/test/support/handles.js";
import { breakCall } from "../../../windows-job/test/support/rig.js";
import {
  batch,
  isRunning,
  LEAVE_SERVER,
  makeFolder,
  node,
  openShell,
  WINE_CRASH,
} from "../support/session.js";

/** Counts the shells that run. */
const running = () => listDescendants().filter(({ name }) => name === "cmd.exe").length;

describe("a copy of the shell", needs("windows"), () => {
  test("has the session's exact state, and the command's own options", async () => {
    const [cwd, value] = [makeFolder({}, "é 中"), "a\r\nb%OS%"];
    const shell = await openShell({ env: { EXACT: value } });
    await shell.chdir(cwd);
    const program = node(
      "const { EXACT, OWN } = process.env; console.log(JSON.stringify([process.cwd(), EXACT, OWN]))",
    );
    const job = await shell.background(program, { env: { OWN: "1" } });
    expect((await job.wait()).json()).toEqual([cwd, value, "1"]);
  });

  test("gives a true ERRORLEVEL, takes input, and leaves nothing", async () => {
    const shell = await openShell();
    const before = running();
    const copyInput = `"${process.execPath}" -e "process.stdin.pipe(process.stdout); process.exitCode = 3"`;
    const options = { isolated: true, input: "text" };
    const result = await shell.run(batch(copyInput, "goto :eof"), options);
    expect([result.text(), result.status.code, running()]).toEqual(["text", 3, before]);
  });

  test("a program is isolated already", async () => {
    const shell = await openShell();
    const parent = async (options) =>
      (await shell.run(node("console.log(process.ppid)"), options)).text();
    expect(await parent({ isolated: true })).toBe(await parent());
  });

  test("a missing program or folder, or a copy that cannot start, spares the session", async () => {
    const shell = await openShell();
    await expect(shell.background(new ProcessCommand("no-such-program"))).rejects.toThrow(
      /not found/,
    );
    await expect(shell.background(batch("rem"), { cwd: "missing" })).rejects.toThrow(
      /not a folder/,
    );
    await shell.ping();
    breakCall("ReadProcessMemory");
    const result = await shell.run(batch("echo"), { isolated: true });
    expect(result.error).toBeInstanceOf(CommandStartupError);
    expect(result.error.message).toMatch(/a second shell did not start/);
    vi.restoreAllMocks();
    await shell.ping();
  });

  async function giveUpAfter(limits) {
    const shell = await openShell();
    const before = running();
    for (const prepare of limits) {
      const result = await shell.run(batch("rem"), { isolated: true, timeouts: { prepare } });
      expect([result.sessionReusable, running()]).toEqual([true, before]);
    }
  }

  test("one that is given up at once is still closed", () => giveUpAfter([0]));

  test("so is one given up at any moment", windowsOnly(WINE_CRASH), () =>
    giveUpAfter(Array.from({ length: 40 }, (_, step) => step * 5)),
  );

  test("what a job leaves running ends with it", async () => {
    const shell = await openShell();
    const job = await shell.background(node(LEAVE_SERVER));
    const pid = Number((await job.expect("\n")).before);
    await job.stop();
    expect(isRunning(pid)).toBe(false);
  });

  test("a job ends when its session breaks", async () => {
    const shell = await openShell();
    const job = await shell.background(node("console.log(process.pid); setInterval(Date, 1000)"));
    const pid = Number((await job.expect("\n")).before);
    await shell.run(batch("exit 1"));
    expect([(await job.wait()).success, isRunning(pid)]).toEqual([false, false]);
  });
});
