import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ProcessCommand } from "@shell-next/core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { bundleApp } from "../../../windows-job/test/support/bundle.js";
import { isRunning, openSession, tempFolder } from "../support/sessions.js";

const WAIT = "sh -c ': >ready; exec sleep 60'";
const until = (check) => expect.poll(check, { timeout: 30_000 });
let app;

beforeAll(async () => {
  const source = fileURLToPath(new URL("support/dying-host.js", import.meta.url));
  app = await bundleApp(source, mkdtempSync(join(tmpdir(), "dying-host-")));
});
afterAll(() => rmSync(join(app, ".."), { recursive: true }));

/** Starts the app, and gives a way to end it that resolves once its session's folder has gone. */
function start(script, cwd = tempFolder()) {
  const TMPDIR = tempFolder();
  const host = spawn(process.execPath, [app, script], { cwd, env: { ...process.env, TMPDIR } });
  onTestFinished(() => host.kill("SIGKILL"));
  const end = async (signal) => {
    host.kill(signal);
    await until(() => readdirSync(TMPDIR)).toEqual([]);
    return readdirSync(cwd).filter((name) => name !== "ready");
  };
  return { host, end, ready: () => until(() => existsSync(join(cwd, "ready"))).toBe(true) };
}

describe("when the host dies", needs("bash", "linux", "git"), () => {
  test.each(["SIGINT", "SIGKILL"])("of %s, git removes its lock", async (signal) => {
    const cwd = tempFolder();
    execFileSync("sh", ["-c", "git init -q . && echo a >a && git add a"], { cwd });
    writeFileSync(join(cwd, ".git/hooks/pre-commit"), `#!/bin/sh\n${WAIT}\n`, { mode: 0o755 });
    const { end, ready } = start("git -c user.name=a -c user.email=a@b commit -am a; >after", cwd);
    await ready();
    expect(existsSync(join(cwd, ".git/index.lock"))).toBe(true);
    expect(await end(signal)).toEqual([".git", "a"]);
    expect(existsSync(join(cwd, ".git/index.lock"))).toBe(false);
  });

  test.each([
    [`trap 'echo bye; sleep .3; >shell' EXIT; trap : TERM HUP; ${WAIT}; >after`, ["shell"]],
    [`(trap '>sub' EXIT; trap : PIPE TERM; ${WAIT}; >after); >after`, ["sub"]],
    [`trap : TERM USR2; ${WAIT} | { read -r x; >after; }; >after`, []],
    [`: "$(${WAIT})" >after`, []],
  ])("EXIT traps run, and no more of %s", async (script, files) => {
    const { end, ready } = start(script);
    await ready();
    expect(await end("SIGKILL")).toEqual(files);
  });

  test("an idle shell finishes its EXIT trap", async () => {
    const { end, host } = start("trap 'sleep .3 && >bye' EXIT");
    await once(host.stdout, "data");
    expect(await end("SIGKILL")).toEqual(["bye"]);
  });
});

describe("a program that itself uses shell-next", needs("bash", "linux"), () => {
  const DAEMON = `setsid -f sh -c 'trap "" TERM; echo $$ >pid; exec sleep 60' >/dev/null 2>&1
    until [[ -s pid ]]; do sleep .01; done`;

  test.each(["exit", "force"])("leaves nothing when the outer session ends by %s", async (how) => {
    const TMPDIR = tempFolder();
    const { shell, cwd, run } = await openSession({
      env: { TMPDIR, NODE: process.execPath, APP: app, DAEMON },
    });
    if (how === "exit") {
      await run('"$NODE" "$APP" "$DAEMON" >out & until [[ -s out ]]; do sleep .01; done; exit');
    } else {
      const command = new ProcessCommand(process.execPath, [app, DAEMON]);
      const handle = shell.submit(command, { timeouts: { softStop: 1 } });
      await handle.expect("idle");
      await handle.stop();
    }
    const { contained } = await shell.close();
    const daemon = Number(readFileSync(join(cwd, "pid"), "utf8"));
    expect([contained, isRunning(daemon), readdirSync(TMPDIR)]).toEqual([true, false, []]);
  });
});
