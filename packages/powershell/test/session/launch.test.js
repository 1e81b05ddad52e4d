import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ConfigurationError, SessionStartupError } from "@shell-next/core";
import { powershell } from "@shell-next/powershell";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { bundleApp } from "../../../windows-job/test/support/bundle.js";
import boot from "../../src/host/boot.ps1?raw";
import { isRunning } from "../support/processes.js";
import { folder, node, open } from "../support/session.js";

/** Makes sessions use an empty temporary folder until the test ends. */
function privateTemp() {
  const path = folder();
  const cwd = folder();
  for (const name of ["TMPDIR", "TEMP", "TMP"]) vi.stubEnv(name, path);
  onTestFinished(() => vi.unstubAllEnvs());
  const own = () => readdirSync(path).filter((name) => !name.startsWith("powershell-test-"));
  return { path, cwd, own };
}

test("the options are checked, and tell two backends apart", () => {
  expect(powershell().settings).toEqual({ executable: "pwsh" });
  expect(() => powershell({ executable: "" })).toThrow(ConfigurationError);
  expect(() => powershell({ path: "pwsh" })).toThrow("path");
});

describe("starting", needs("pwsh"), () => {
  test.for(["no-such-powershell", process.execPath])(
    "fails, and leaves nothing, for a program that is not PowerShell (%#)",
    async (executable) => {
      const temp = privateTemp();
      await expect(open({ backend: powershell({ executable }) })).rejects.toThrow(
        SessionStartupError,
      );
      expect(temp.own()).toEqual([]);
    },
  );

  test("works from folders with wildcards and other scripts in their names", async () => {
    const temp = privateTemp();
    const [odd, cwd] = [join(temp.path, "é 中 [1] ["), join(temp.cwd, "é [a]")];
    for (const path of [odd, cwd]) mkdirSync(path);
    for (const name of ["TMPDIR", "TEMP", "TMP"]) vi.stubEnv(name, odd);
    const sessions = await Promise.all([open({ cwd }), open({ cwd })]);
    for (const { text } of sessions) expect(await text("$PWD.Path")).toBe(cwd);
  });

  test("refuses a first folder that PowerShell cannot enter", needs("posix"), async () => {
    const cwd = join(folder(), "a\\b");
    mkdirSync(cwd);
    await expect(open({ cwd })).rejects.toThrow("backslash");
  });

  test("names a constrained language mode, as AppLocker enforces", () => {
    const constrain = "$ExecutionContext.SessionState.LanguageMode = 'ConstrainedLanguage'";
    const args = ["-NoProfile", "-Command", `${constrain}; Invoke-Expression $env:BOOT`];
    const { status, stderr } = spawnSync(tools.pwsh, args, {
      env: { ...process.env, BOOT: boot },
      windowsHide: true,
    });
    expect([status, String(stderr)]).toEqual([1, expect.stringContaining("AppLocker")]);
  });

  /** A backend whose executable is a shell script around PowerShell. */
  function wrapped(prefix) {
    const executable = join(folder(), "wrapper");
    writeFileSync(executable, `#!/bin/sh\n${prefix} '${tools.pwsh}' "$@"\nexit\n`, { mode: 0o755 });
    return powershell({ executable });
  }

  test("works behind a launcher that does not exec", needs("posix"), async () => {
    const { shell, run, text } = await open({ backend: wrapped("") });
    const first = Number(await text("$v = 1; $PID"));
    expect((await run("sleep 600", { timeout: 200 })).cleanup).toMatchObject({
      forced: false,
      contained: true,
    });
    expect((await run("[Environment]::Exit(3)", { guarded: true })).status.code).toBe(3);
    const copy = Number(await text("$PID", { isolated: true }));
    const [value, second] = (await text("$v; $PID")).split("\n").map(Number);
    expect([value, (await shell.close()).contained]).toEqual([1, true]);
    expect([first, copy, second].filter(isRunning)).toEqual([]);
  });

  test(
    "is refused in a PID namespace, whose ids mean nothing here",
    needs("linux", "root"),
    async () => {
      const backend = wrapped("unshare --pid --fork --mount-proc --kill-child");
      await expect(open({ backend })).rejects.toThrow("PID namespace");
    },
  );

  test("leaves no trace in the environment", async () => {
    const { shell } = await open({ env: { DOTNET_EnableDiagnostics: "1", TMPDIR: undefined } });
    const env = await shell.getEnv();
    expect(env.DOTNET_EnableDiagnostics).toBe("1");
    for (const name of ["SHELL_NEXT_HOST", "TMPDIR"]) expect(env).not.toHaveProperty(name);
  });

  test("writes no script, variable or argument to the disk, and a killed PowerShell leaves no file", async () => {
    const temp = privateTemp();
    const { shell, run } = await open({ env: { AT_START: "secret" } });
    await shell.setEnv("LATER", "secret");
    await run("$kept = 'secret'", { env: { ONCE: "secret" } });
    await run(node("1", "secret"));
    await run("1", { isolated: true });
    const files = readdirSync(temp.path, { recursive: true, withFileTypes: true });
    for (const file of files.filter((each) => each.isFile())) {
      expect(readFileSync(join(file.parentPath, file.name)).includes("secret")).toBe(false);
    }
    await run("[Diagnostics.Process]::GetCurrentProcess().Kill()");
    await shell.close();
    expect(temp.own()).toEqual([]);
  });

  test.for([{}, { isolated: true }])(
    "a deleted private folder breaks the session, which names it (%j)",
    needs("posix"),
    async (options) => {
      const temp = privateTemp();
      const { shell, run } = await open();
      rmSync(join(temp.path, temp.own()[0]), { recursive: true });
      await expect(run("'ok'", { check: true, ...options })).rejects.toThrow(
        /private folder .* was removed/,
      );
      expect(shell.isUsable).toBe(false);
    },
  );

  test.for([0, 10_000])(
    "a host in a session, stopped with a grace of %i ms, leaves no process or file",
    needs("posix"),
    async (softStop) => {
      const temp = privateTemp();
      const entry = fileURLToPath(new URL("../support/abandon.js", import.meta.url));
      const outfile = await bundleApp(entry, temp.cwd, { format: "cjs" });
      const { shell, submit } = await open();
      const code = `& '${process.execPath}' '${outfile}' '${tools.pwsh}' busy`;
      const handle = submit(code, { timeouts: { softStop } });
      const pids = (await handle.expect("\n")).before.trim().split(" ").map(Number);
      expect((await handle.stop()).cleanup.contained).toBe(true);
      await shell.close();
      expect([...pids.filter(isRunning), ...temp.own()]).toEqual([]);
    },
  );

  test.for(["idle", "busy"])(
    "a host that ends while %s leaves no process or file",
    needs("posix"),
    async (mode) => {
      const temp = privateTemp();
      const entry = fileURLToPath(new URL("../support/abandon.js", import.meta.url));
      const outfile = await bundleApp(entry, temp.cwd, { format: "cjs" });
      const host = spawn(process.execPath, [outfile, tools.pwsh, mode], {
        stdio: ["ignore", "pipe", "inherit"],
      });
      onTestFinished(() => host.kill("SIGKILL"));
      const exit = once(host, "exit");
      const pids = String(await once(host.stdout, "data"))
        .trim()
        .split(" ")
        .map(Number);
      if (mode === "busy") host.kill("SIGKILL");
      await exit;
      await expect
        .poll(() => [...pids.filter(isRunning), ...temp.own()], { timeout: 30_000 })
        .toEqual([]);
    },
  );
});
