import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ProcessCommand } from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { isWine, needs } from "../../../../scripts/test/tools.js";
import { folder, shared } from "../support/session.js";

/** Gives a folder that has a UNC path. Under Wine, a share is a folder in the throwaway prefix. */
function uncFolder() {
  if (!isWine) return folder().replace(/^(.):/, "\\\\localhost\\$1$$");
  const prefix = process.env.WINECONFIGDIR.replace("\\??\\", "");
  mkdirSync(join(prefix, "dosdevices/unc/localhost/share/work"), { recursive: true });
  return "\\\\localhost\\share\\work";
}

describe("on Windows", needs("pwsh", "windows"), () => {
  const session = shared();

  test("a batch file is refused in a UNC folder, as a program and in a script", async () => {
    const shim = join(session.cwd, "shim.cmd");
    writeFileSync(shim, "@echo ran\r\n");
    const cwd = uncFolder();
    for (const command of [new ProcessCommand(shim), `& '${shim}'`, "cmd /c echo ran"]) {
      const result = await session.run(command, { cwd });
      expect(result.stdoutStr()).toBe("");
      expect(result.error.message).toContain("UNC folder");
      expect(await session.text(command)).toBe("ran");
    }
  });

  test("Windows PowerShell gets the module path that it gets from a script", async () => {
    // Any program of that name will do.
    const program = join(session.cwd, "powershell.exe");
    copyFileSync(process.execPath, program);
    await session.text("$env:PSModulePath += ';C:\\own'");
    const path = await session.text(
      new ProcessCommand(program, ["-p", "process.env.PSModulePath"]),
    );
    expect(path).toBe(await session.text(`& '${program}' -p process.env.PSModulePath`));
    expect(path).toContain("C:\\own");
    expect(path.toLowerCase()).not.toContain(await session.text("$PSHOME.ToLower()"));
  });

  test("a host that ends has a signed exit code", async () => {
    const result = await session.run("[Environment]::Exit(-1)", { isolated: true });
    expect(result.status.code).toBe(-1);
  });

  test("a deleted private folder is made again for a copy", async () => {
    rmSync(await session.text("$env:sn_folder"), { recursive: true });
    expect(await session.text("'ok'", { isolated: true })).toBe("ok");
  });

  test("programs know their session's folder, which is no part of the state", async () => {
    expect(await session.text("Test-Path $env:sn_folder/host.cs")).toBe("True");
    expect(await session.shell.getEnv()).not.toHaveProperty("sn_folder");
  });
});
