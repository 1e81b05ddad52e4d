// These need a terminal or the host's own process ids. The other suites also run over SSH.
import { argv, CapabilityError, PrivilegeExecutionError, SessionScript } from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { ANYTHING, ELEVATED, NO_PASSWORD, openSandboxed, PASSWORD } from "./support/sessions.js";

for (const name of ["bash", "bash44"]) {
  const open = (config) => openSandboxed({ shell: tools[name], sudoPassword: PASSWORD, ...config });

  describe(`in ${name}`, needs("sudo", name), () => {
    test.each(["use_pty", "!use_pty"])("a terminal satisfies requiretty, with %s", async (flag) => {
      const shell = await open({
        rules: `Defaults requiretty, lecture=always, ${flag}\n${ANYTHING}`,
      });
      const text = "printf 'Name: '; read -r name </dev/tty; echo $name $(id -un); read -r name";
      const options = { ...ELEVATED, terminal: true, stdin: "manual" };
      const result = await shell.command(argv`sh -c ${text}`, options, async (handle) => {
        await handle.expect("Name: ");
        handle.resize({ columns: 90, rows: 30 });
        await handle.sendline("Ada");
        await handle.expect("root\r\n");
        await handle.send("\x03");
        await handle.wait();
      });
      expect([result.status.code, result.lines().slice(0, 2)]).toEqual([
        130,
        ["Name: Ada", "Ada root"],
      ]);
      expect(shell.isUsable).toBe(true);
    });
  });
}

describe("sudo and a terminal", needs("sudo", "bash"), () => {
  test("in a terminal, a rule that needs a password is found out unseen", async () => {
    const rules = `${ANYTHING}\ntester ALL=(root) NOPASSWD: /usr/bin/true`;
    const shell = await openSandboxed({ rules, sudoPassword: PASSWORD });
    const result = await shell.run(argv`id -un`, { ...ELEVATED, terminal: true });
    expect(result.text()).toBe("root");
  });

  test("a terminal is refused for what must go through a new Bash", async () => {
    const shell = await openSandboxed({ rules: NO_PASSWORD });
    const options = { ...ELEVATED, terminal: true };
    await expect(shell.run(new SessionScript(":"), options)).rejects.toThrow(CapabilityError);
    await expect(shell.run(argv`id`, { ...options, env: { A: "1" } })).rejects.toThrow(
      CapabilityError,
    );
  });

  test("a terminal is refused, since all of its input is the command's", async () => {
    const shell = await openSandboxed({
      rules: `Defaults timestamp_timeout=0\n${ANYTHING}`,
      sudoPassword: PASSWORD,
    });
    await expect(shell.run(argv`id -u`, { ...ELEVATED, terminal: true })).rejects.toThrow(
      /timestamp_timeout=0/,
    );
  });
});

describe("a folder that only the target user may enter", needs("sudo", "bash"), () => {
  // The sandbox's user may open any file, but may not follow another user's links in /proc.
  const cwd = `/proc/${process.pid}/root/usr`;
  const PWD = argv`pwd -P`;

  test("is entered by a Bash of that user's", async () => {
    const shell = await openSandboxed({ rules: NO_PASSWORD });
    const elevated = (text, options) =>
      shell.run(new SessionScript(text), { ...ELEVATED, ...options });
    expect((await shell.run(PWD, { cwd })).outcome).toBe("startup_failure");
    for (const options of [{}, { env: { A: "1" } }, { terminal: true }]) {
      expect((await shell.run(argv`ls -d bin`, { ...ELEVATED, cwd, ...options })).text()).toBe(
        "bin",
      );
    }
    expect((await shell.run(argv`bin/id -u`, { ...ELEVATED, cwd })).text()).toBe("0");
    expect((await elevated("pwd", { cwd })).text()).toBe(cwd);
    const missing = await elevated("echo NO", { cwd: `${cwd}/missing` });
    expect([missing.outcome, missing.stdoutStr()]).toEqual(["startup_failure", ""]);
  });

  test("is entered by sudo, where only CWD=* allows it", async () => {
    const shell = await openSandboxed({ rules: "tester ALL=(root) CWD=* NOPASSWD: /usr/bin/ls" });
    expect((await shell.run(argv`ls -d bin`, { ...ELEVATED, cwd })).text()).toBe("bin");
  });

  test("is refused where sudoers allows neither", async () => {
    const shell = await openSandboxed({ rules: "tester ALL=(root) NOPASSWD: /usr/bin/pwd" });
    const error = await shell.run(PWD, { ...ELEVATED, cwd }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(PrivilegeExecutionError);
    expect(error.message).toContain("CWD=*");
  });
});
