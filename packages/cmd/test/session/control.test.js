import { setTimeout as sleep } from "node:timers/promises";
import { SessionBrokenError, SessionScript, SessionStateError } from "@shell-next/core";
import { expect, test, vi } from "vitest";
import { ScriptCommand } from "../../src/session/script.js";
import { scriptedShell } from "../support/scripted-shell.js";

async function runScript(shell) {
  const command = new ScriptCommand(shell, { command: new SessionScript("if x") });
  await command.prepare();
  return command.execute({ stdout: "OUT", stderr: "ERR" });
}

test("the status has its own line, and no line holds a whole token", async () => {
  const { shell, lines } = scriptedShell(["read", "returned", "equal"]);
  expect(await runScript(shell)).toEqual({ status: { code: 0 } });
  expect(lines[0]).toContain('(call )& "%sn_folder%\\1.cmd" >OUT 2>ERR <NUL& echo');
  expect(lines[1]).toMatch(/^if errorlevel 1 .*\r\n$/);
  expect(lines.join()).not.toContain("TOKEN");
});

test("a script that cmd abandoned is a failure, even at ERRORLEVEL 0", async () => {
  const { shell } = scriptedShell(["read", "equal"], ["!sn_folder:~0,0!"]);
  expect(await runScript(shell)).toEqual({ status: { code: 255 } });
});

test("one that left delayed expansion on keeps its code, and loses the session", async () => {
  const { shell } = scriptedShell(["read", "above"], ["equal"], [""]);
  expect(await runScript(shell)).toEqual({
    status: { code: 1 },
    sessionLost: expect.any(SessionBrokenError),
  });
});

test("a script that ends just as it is stopped is reported only with its shell's end", async () => {
  const { shell } = scriptedShell();
  const command = new ScriptCommand(shell, { command: new SessionScript("rem") });
  const remove = vi.fn();
  shell.interpreter.abandon = vi.fn();
  shell.interpreter.writeScript = async () => ({ path: "1.cmd", remove });
  shell.control.run = async () => {
    command.softStop();
    return { code: 0, returned: true };
  };
  await command.prepare();
  const executing = command.execute({ stdout: "OUT" });
  expect(await Promise.race([executing, sleep(20, "pending")])).toBe("pending");
  expect(shell.interpreter.abandon).toHaveBeenCalledOnce();
  // Until then cmd may be reading the file.
  await command.release();
  expect(remove).not.toHaveBeenCalled();
});

test("a code page that cannot be set is an error", async () => {
  const { shell } = scriptedShell(["read", "returned", "above"], ["equal"]);
  await expect(shell.useUtf8()).rejects.toThrow(/chcp 65001 failed/);
});

test("a policy that blocks batch files in the temp folder is named", async () => {
  const { shell } = scriptedShell(["read", "returned", "above"], ["equal"]);
  await expect(shell.checkBatchFiles()).rejects.toThrow(/AppLocker.*TEMP/);
});

test("a variable that cmd did not take is an error", async () => {
  const { shell, lines } = scriptedShell(["read", "returned", "equal"]);
  await expect(shell.setEnv("V", "a&%\n")).rejects.toBeInstanceOf(SessionStateError);
  expect(lines[0]).toContain('perform.cmd" set ^^^"V=a^^^&%~G%~L^^^"& echo');
});
