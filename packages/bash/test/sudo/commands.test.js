import { chmodSync, mkdirSync } from "node:fs";
import { argv, ProcessCommand, SessionScript } from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { ELEVATED, NO_PASSWORD, openSandboxed, PASSWORD } from "./support/sessions.js";

const AS_OTHER = { privilege: { requirement: "elevated", targetIdentity: "other" } };

for (const name of ["bash", "bash44"]) {
  const open = (config) => openSandboxed({ shell: tools[name], sudoPassword: PASSWORD, ...config });

  describe(`in ${name}`, needs("sudo", name), () => {
    test("a command runs in the session's folder, as the target user", async () => {
      const shell = await open();
      await shell.chdir("/usr");
      const script = new SessionScript("pwd; id -un");
      expect((await shell.run(script, ELEVATED)).lines()).toEqual(["/usr", "root"]);
      const result = await shell.run(script, AS_OTHER);
      expect(result.lines()).toEqual(["/usr", "other"]);
      expect(result.privilege.targetIdentity).toBe("other");
      expect((await shell.run(argv`id -un`, AS_OTHER)).text()).toBe("other");
    });

    test("arguments and status are exact", async () => {
      const shell = await open();
      const args = ["", "a b", "$HOME", "*", "it's", "a\nb", "-n", "é\\", "A=b"];
      for (const env of [{}, { X: "1" }]) {
        const result = await shell.run(argv`printf %s| ${args}`, { ...ELEVATED, env });
        expect(result.stdoutStr()).toBe(`${args.join("|")}|`);
        for (const [code, status] of [
          ["exit 1", 1],
          ["exit 127", 127],
          ["kill $$", 143],
        ]) {
          const ended = await shell.run(argv`sh -c ${code}`, { ...ELEVATED, env });
          expect([ended.outcome, ended.status.code, ended.stderrStr()]).toEqual([
            "exited",
            status,
            "",
          ]);
        }
      }
    });

    test("a script's changes end with it", async () => {
      const shell = await open();
      await shell.run(new SessionScript("a=1; export B=2; f() { :; }; set -u"));
      const text = 'echo "$a$B$#$(type -t f)"; compgen -v sn_; a=9; cd /; exit 3; echo NO';
      const result = await shell.run(new SessionScript(text), { ...ELEVATED, isolated: true });
      expect(result).toMatchObject({ outcome: "exited", status: { code: 3 } });
      expect(result.stdoutStr()).toBe("120function\n");
      const returned = await shell.run(new SessionScript("return 4; echo NO"), ELEVATED);
      expect([returned.status.code, returned.stdoutStr()]).toEqual([4, ""]);
      expect((await shell.run(new SessionScript("echo $a; ls"))).text()).toBe("1");
    });

    test("options cwd, env and mergeStderr apply, and share the session's ticket", async () => {
      const shell = await open({ env: { TERM: "kept" } });
      const folder = `${await shell.getCwd()}/a b`;
      mkdirSync(folder);
      await shell.run(argv`true`, ELEVATED);
      const text =
        'pwd; echo "$A|$TMPDIR|$(printenv TERM)" >&2; cat /proc/$PPID/cmdline | grep -c "secre[t]"';
      const env = { A: "it's\na secret", TMPDIR: "/t", TERM: undefined };
      for (const command of [new SessionScript(text), argv`sh -c ${text}`]) {
        const result = await shell.run(command, {
          ...ELEVATED,
          cwd: "a b",
          env,
          mergeStderr: true,
        });
        expect(result.text()).toBe(`${folder}\nit's\na secret|/t|\n0`);
        expect(result.privilege.attempts).toBe(0);
      }
      expect((await shell.run(argv`pwd`, { ...ELEVATED, cwd: "a b" })).text()).toBe(folder);
      expect(`${await shell.getCwd()}/a b`).toBe(folder);
      const missing = await shell.run(argv`pwd`, { ...ELEVATED, cwd: "missing" });
      expect(missing.outcome).toBe("startup_failure");
    });
  });
}

describe("an elevated command", needs("sudo", "bash"), () => {
  test("a large script runs as a user who cannot enter the private folder", async () => {
    const shell = await openSandboxed({ rules: NO_PASSWORD });
    chmodSync(await shell.getCwd(), 0o755);
    const script = new SessionScript(`x='${"é".repeat(2_000_000)}'; printf %s "$x" | wc -c; cat`);
    expect((await shell.run(script, { ...AS_OTHER, input: "rest" })).text()).toBe("4000000\nrest");
  });

  test("a missing program is a startup failure, and an unknown user an error", async () => {
    const shell = await openSandboxed({ rules: NO_PASSWORD });
    for (const env of [{}, { A: "1" }]) {
      const result = await shell.run(new ProcessCommand("no-such-program"), { ...ELEVATED, env });
      expect([result.outcome, result.stderrStr()]).toEqual(["startup_failure", ""]);
    }
    const privilege = { requirement: "elevated", targetIdentity: "-nobody here" };
    await expect(shell.run(argv`id`, { privilege })).rejects.toThrow(
      /: there is no such user \(.*(unknown user|user .* not found)/s,
    );
  });

  test("a program is found on the PATH that option env gives", async () => {
    const shell = await openSandboxed({ rules: NO_PASSWORD });
    await shell.run(new SessionScript("echo 'echo mine' >tool; chmod +x tool"));
    const env = { PATH: await shell.getCwd() };
    expect((await shell.run(argv`tool`, { ...ELEVATED, env })).text()).toBe("mine");
  });

  test("elevated defaults leave state operations alone", async () => {
    const shell = await openSandboxed({ rules: NO_PASSWORD, defaults: ELEVATED });
    await shell.chdir("/usr");
    await shell.setEnv("A", "1");
    expect([await shell.getCwd(), await shell.getEnv("A")]).toEqual(["/usr", "1"]);
    expect((await shell.run(argv`id -u`)).text()).toBe("0");
  });

  test("output that outruns its file is held back, and none is lost", async () => {
    const shell = await openSandboxed({ rules: NO_PASSWORD });
    const capture = { directory: await shell.getCwd() };
    const { stdout } = await shell.run(argv`head -c 64M /dev/zero`, { ...ELEVATED, capture });
    expect(stdout).toMatchObject({ committed: 64 * 1024 * 1024, complete: true });
  });
});
