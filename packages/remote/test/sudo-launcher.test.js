import { bash } from "@shell-next/bash";
import {
  argv,
  PrivilegeAuthenticationError,
  SessionScript,
  useShellSession,
} from "@shell-next/core";
import { launcher } from "@shell-next/remote";
import { describe, expect, onTestFinished, test } from "vitest";
import { needs } from "../../../scripts/test/tools.js";
import {
  ANYTHING,
  answering,
  countFailures,
  ELEVATED,
  PASSWORD,
  SANDBOX,
} from "../../bash/test/sudo/support/sessions.js";
import { isRunning } from "../../bash/test/support/sessions.js";

/** Opens a session on a machine that is the sandbox, whose user has no right but sudo's. */
async function open(rules = ANYTHING) {
  const machine = launcher([
    "env",
    "-i",
    "PATH=/usr/bin:/bin",
    "TOKEN=secret",
    `SANDBOX_RULES=${rules}`,
    SANDBOX,
  ]);
  const shell = await useShellSession({
    backend: bash({ machine }),
    cwd: "/",
    sudoPassword: PASSWORD,
  });
  onTestFinished(() => shell.close());
  return shell;
}

describe("sudo on another machine", needs("sudo", "bash"), () => {
  test("counts a wrong password once, enters /root, and copies only what the session set", async () => {
    const shell = await open();
    await expect(shell.run(argv`id`, answering(["wrong"])[0])).rejects.toThrow(
      PrivilegeAuthenticationError,
    );
    expect(await countFailures(shell)).toBe(1);
    await shell.run(new SessionScript("set -eu; export REL=/srv/r1"));
    const options = { ...ELEVATED, cwd: "/root" };
    expect((await shell.run(argv`pwd`, options)).text()).toBe("/root");
    const result = await shell.run(
      new SessionScript("echo $PWD $REL ${TOKEN-none}; false; echo NO"),
      options,
    );
    expect([result.text(), result.status.code]).toEqual(["/root /srv/r1 none", 1]);
  });

  test("keeps the password and a refusal apart from the streams, with no ticket", async () => {
    const exemption = "tester ALL=(root) NOPASSWD: /usr/bin/true";
    const shell = await open(
      `Defaults timestamp_timeout=0, lecture=always\n${ANYTHING}\n${exemption}`,
    );
    for (const command of [argv`cat`, new SessionScript("cat")]) {
      const result = await shell.run(command, { ...ELEVATED, input: "data" });
      expect([result.stdoutStr(), result.stderrStr()]).toEqual(["data", ""]);
    }
  });

  test("ends the child that a stopped program leaves", async () => {
    const shell = await open();
    const handle = shell.submit(argv`sh -c ${"sleep 60 & echo $! ready; wait"}`, ELEVATED);
    const pid = Number((await handle.expect(" ready")).before);
    expect(await handle.stop()).toMatchObject({
      sessionReusable: true,
      cleanup: { forced: false },
    });
    expect(isRunning(pid)).toBe(false);
  });
});
