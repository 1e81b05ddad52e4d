import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ProcessCommand, SessionScript, SessionStartupError } from "@shell-next/core";
import { launcher } from "@shell-next/remote";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { startRelay } from "../support/relay.js";
import { expectClean, openOn, sharedFolder, useSshd } from "../support/sessions.js";
import { makeKey } from "../support/targets.js";

describe("ssh()", needs("sshd"), () => {
  const target = useSshd();
  async function expectRefusal(options, words, config) {
    const error = await openOn(target.machine(options), config).catch((reason) => reason);
    expect(error).toBeInstanceOf(SessionStartupError);
    expect(error.message).toMatch(words);
    await expectClean(target);
  }

  test("runs where the host's process ids and temporary files mean nothing", async () => {
    const { text } = await openOn(target.machine());
    expect(await text("tr '\\0' ' ' </proc/1/cmdline")).toContain("sshd.bash");
    expect(await text("echo /tmp/shell-next-*")).toMatch(/^\/tmp\/shell-next-\w+$/);
  });

  test.each(["guest", "noisy", "csh"])(
    "banners and the login shell of %s disturb nothing",
    async (user) => {
      const { run, shell } = await openOn(target.machine({ user }));
      const result = await run("id -un");
      expect([result.stdoutStr(), result.stderrStr()]).toEqual([`${user}\n`, ""]);
      expect((await shell.close()).contained).toBe(true);
      await expectClean(target);
    },
  );

  test("a request for a terminal or a command in the user's options is overruled", async () => {
    const args = ["-tt", "-o", "RequestTTY=force", "-o", "RemoteCommand=tmux"];
    const { text } = await openOn(target.machine({ args }));
    expect(await text("echo hi")).toBe("hi");
  });

  test("the host's variables stay at home, even those that a stock config sends", async () => {
    for (const name of ["HOST_ONLY", "LANG", "LC_PAPER"]) vi.stubEnv(name, "C");
    const { text } = await openOn(target.machine());
    expect(await text('echo "${HOST_ONLY-}${LANG-}${LC_PAPER-}${LC_ALL-}|$USER"')).toBe("|root");
  });

  test("no value is in the arguments of any process on either side", async () => {
    const { shell } = await openOn(target.machine(), { env: { FIRST: "hunter2-a" } });
    await shell.setEnv("SECOND", "hunter2-b");
    const script = new SessionScript('echo "$FIRST $SECOND $THIRD"; read -r');
    await shell.command(
      script,
      { env: { THIRD: "hunter2-c" }, stdin: "manual" },
      async (handle) => {
        await handle.expect("hunter2-a hunter2-b hunter2-c");
        expect(target.commandLines().join()).not.toContain("hunter2");
        await handle.sendline("");
      },
    );
  });

  test("more jobs run at once than sshd allows sessions", async () => {
    const { shell, text } = await openOn(target.machine());
    const jobs = [];
    for (let index = 0; index < 30; index++) {
      jobs.push(
        await shell.background(new ProcessCommand("head", ["-n", "1"]), { stdin: "manual" }),
      );
    }
    expect(await text("echo free")).toBe("free");
    await Promise.all(jobs.map((job, index) => job.sendline(`job ${index}`)));
    const results = await Promise.all(jobs.map((job) => job.wait()));
    expect(results.map((result) => result.text())).toEqual(jobs.map((_, index) => `job ${index}`));
  });

  test("goes through a jump host", async () => {
    const { text } = await openOn(target.machine({ args: ["-J", "guest@jump"] }));
    expect(await text("id -un")).toBe("root");
  });

  test("a launcher may be ssh too", async () => {
    const { text } = await openOn(launcher(["ssh", ...target.args, "guest@target"]));
    expect(await text("id -un")).toBe("guest");
  });

  test("a launcher that makes a terminal is refused", async () => {
    const opening = openOn(launcher(["ssh", "-tt", ...target.args, "guest@target"]));
    await expect(opening).rejects.toThrow("terminal");
    await expectClean(target);
  });

  test("a refused login fails without asking for a password", () =>
    expectRefusal(
      { user: "stranger" },
      /could not connect to ssh stranger@target.*Permission denied/s,
    ));

  test("an unknown host key fails without asking", () =>
    expectRefusal(
      { args: ["-o", "UserKnownHostsFile=/dev/null"] },
      "Host key verification failed",
    ));

  test("a changed host key fails", () => {
    const file = join(sharedFolder(target), "known_hosts");
    writeFileSync(file, `target ${makeKey(`${file}-key`)}`);
    return expectRefusal(
      { args: ["-o", `UserKnownHostsFile=${file}`] },
      "IDENTIFICATION HAS CHANGED",
    );
  });

  test("a missing Bash is named", () =>
    expectRefusal({}, /\/no\/bash: No such file/, { executable: "/no/bash" }));

  test("a missing folder is named", () =>
    expectRefusal({}, 'cwd "/no/folder" is not a folder', { cwd: "/no/folder" }));

  test("a server that never answers meets the startup timeout", async () => {
    const relay = await startRelay(target.port);
    onTestFinished(relay.stop);
    relay.stall();
    const machine = target.machine({ args: ["-p", `${relay.port}`] });
    await expect(openOn(machine, { startupTimeout: 300 })).rejects.toThrow(SessionStartupError);
  });
});
