import { readdirSync, readFileSync } from "node:fs";
import { inspect } from "node:util";
import {
  argv,
  CapabilityError,
  PrivilegeAuthenticationError,
  PrivilegeCleanupError,
  PrivilegeExecutionError,
  PrivilegeUnsupportedError,
  SessionScript,
} from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import {
  ANYTHING,
  answering,
  ELEVATED,
  NO_PASSWORD,
  openSandboxed,
  PASSWORD,
} from "./support/sessions.js";

const ID = argv`id -u`;
const GERMAN = { LC_ALL: "C.UTF-8", LANGUAGE: "de" };
const MIXED = `${ANYTHING}\ntester ALL=(root) NOPASSWD: /usr/bin/id, /usr/bin/tac, /usr/bin/sh`;

async function expectUsable(shell) {
  expect((await shell.run(argv`id -un`)).text()).toBe("tester");
}

for (const name of ["bash", "bash44"]) {
  const open = (config) => openSandboxed({ shell: tools[name], ...config });

  describe(`in ${name}`, needs("sudo", name), () => {
    test("the provider is called once for two commands", async () => {
      const shell = await open();
      const [options, calls] = answering([PASSWORD]);
      const first = await shell.run(ID, options);
      const second = await shell.run(new SessionScript("id -u"), options);
      expect([first.text(), second.text(), calls]).toEqual(["0", "0", [1]]);
      expect(first.privilege).toMatchObject({ authenticated: true, attempts: 1 });
      expect(second.privilege).toMatchObject({ authenticated: true, attempts: 0 });
      await expectUsable(shell);
    });

    test.each([
      ["a cold cache", ANYTHING, ":"],
      ["a warm cache", ANYTHING, `sudo -S -v <<<'${PASSWORD}' 2>/dev/null`],
      ["NOPASSWD", NO_PASSWORD, ":"],
      ["no ticket", `Defaults timestamp_timeout=0, lecture=always\n${ANYTHING}`, ":"],
      ["no ticket, after a try without one", `Defaults timestamp_timeout=0\n${MIXED}`, ":"],
      ["a rule that turns out to need a password", MIXED, ":"],
      ["set -x and strict options", ANYTHING, "set -Ceuxv; IFS=1; trap 'echo failed' ERR"],
      ["shadowed commands", ANYTHING, "sudo() { :; }; read() { :; }; alias sudo=: printf=:"],
    ])("exactly the input comes back, with %s", async (_, rules, setup) => {
      const input = Buffer.from(Array.from({ length: 200_000 }, (_, index) => index % 251));
      for (const command of [argv`cat`, new SessionScript("cat")]) {
        const shell = await open({ rules, sudoPassword: PASSWORD, capture: { tailBytes: 1e6 } });
        await shell.run(new SessionScript(setup));
        const result = await shell.run(command, { ...ELEVATED, input });
        const isTraced = command.kind === "script" && setup.includes("-Ceuxv");
        expect(result.status.code).toBe(0);
        expect(result.stderrStr()).toMatch(isTraced ? /^\++ cat\n$/ : /^$/);
        expect(input.equals(result.stdout.tail)).toBe(true);
        expect(inspect(result, { depth: 9 })).not.toContain("sesame");
      }
    });

    test("a timeout while the provider thinks keeps the session", async () => {
      const shell = await open();
      const privilege = { requirement: "elevated", passwordProvider: () => new Promise(() => {}) };
      const result = await shell.run(argv`touch ran`, { privilege, timeout: 500 });
      expect(result).toMatchObject({ outcome: "timeout", privilege: { authenticated: false } });
      expect((await shell.run(argv`ls`)).text()).toBe("");
      expect((await shell.run(ID, answering([PASSWORD])[0])).text()).toBe("0");
    });
  });
}

describe("authentication", needs("sudo", "bash"), () => {
  test("nothing that sudo says while it authenticates is captured", async () => {
    const rules = `Defaults lecture=always, insults, passprompt="[%u] %p? ", pwfeedback\n${ANYTHING}`;
    const shell = await openSandboxed({ rules, env: GERMAN });
    const [options, calls] = answering(["wrong", PASSWORD], { attempts: 2 });
    const result = await shell.run(ID, options);
    expect([result.stdoutStr(), result.stderrStr(), calls]).toEqual(["0\n", "", [1, 2]]);
  });

  test("the password is in no argument, variable, file or trace", async () => {
    const shell = await openSandboxed({ sudoPassword: PASSWORD });
    await shell.run(new SessionScript("exec 3>trace; BASH_XTRACEFD=3; set -x"));
    const search = 'cat /proc/{$$,$PPID,"$1"}/{cmdline,environ} trace';
    const pid = (await shell.run(new SessionScript("echo $$"))).text();
    const seen = await shell.run(argv`bash -c ${search} bash ${pid}`, { ...ELEVATED, check: true });
    const state = await shell.run(new SessionScript("set; cat trace"));
    expect(seen.text() + state.text()).not.toContain("sesame");
    const folder = await shell.getCwd();
    for (const file of readdirSync(folder)) {
      expect(readFileSync(`${folder}/${file}`, "utf8")).not.toContain("sesame");
    }
  });

  test("the session's password elevates nothing by itself, and a provider comes first", async () => {
    const shell = await openSandboxed({ sudoPassword: "wrong" });
    await expectUsable(shell);
    await expect(shell.run(ID, ELEVATED)).rejects.toThrow(PrivilegeAuthenticationError);
    expect((await shell.run(ID, answering([Buffer.from(PASSWORD)])[0])).text()).toBe("0");
    expect((await shell.run(ID, ELEVATED)).privilege.attempts).toBe(0);
  });

  test("a ticket that was dropped is asked for again", async () => {
    const shell = await openSandboxed();
    const [options, calls] = answering([PASSWORD]);
    await shell.run(ID, options);
    await shell.run(new SessionScript("sudo -k"));
    expect((await shell.run(ID, options)).text()).toBe("0");
    expect(calls).toEqual([1, 1]);
  });

  test.each([1, 3, 5])("%i wrong passwords spend that many attempts", async (attempts) => {
    const shell = await openSandboxed();
    const [options, calls] = answering(["wrong secret"], { attempts });
    const error = await shell.run(ID, options).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(PrivilegeAuthenticationError);
    expect(error.result.privilege).toMatchObject({ authenticated: false, attempts });
    expect(inspect(error, { depth: 9 })).not.toContain("wrong secret");
    expect(calls).toHaveLength(attempts);
    await expectUsable(shell);
  });

  test("there can be more attempts than sudo allows in one run", async () => {
    const shell = await openSandboxed({ rules: `Defaults passwd_tries=1\n${ANYTHING}` });
    const [options] = answering(["", "wrong", PASSWORD], { attempts: 3 });
    expect((await shell.run(ID, options)).text()).toBe("0");
  });

  test("a provider that throws is an authentication error", async () => {
    const shell = await openSandboxed();
    const passwordProvider = () => Promise.reject(new Error("no vault"));
    await expect(
      shell.run(ID, { privilege: { requirement: "elevated", passwordProvider } }),
    ).rejects.toThrow(PrivilegeAuthenticationError);
    await expectUsable(shell);
  });

  test("one NOPASSWD command among others runs without a password", async () => {
    const shell = await openSandboxed({ rules: MIXED, env: GERMAN });
    const [options, calls] = answering([PASSWORD]);
    const result = await shell.run(argv`tac`, { ...options, input: "a\nb\n" });
    expect([result.text(), result.privilege.authenticated, calls]).toEqual(["b\na", true, []]);
    expect((await shell.run(ID, ELEVATED)).text()).toBe("0");
    await expect(shell.run(argv`whoami`, ELEVATED)).rejects.toThrow(PrivilegeAuthenticationError);
    const other = await shell.run(argv`whoami`, options);
    expect([other.text(), other.stderrStr(), calls]).toEqual(["root", "", [1]]);
  });

  test.each([1, 60])("a password is tried after %i warnings about sudoers", async (count) => {
    const rules = `${"Defaults no_such_setting\n".repeat(count)}${MIXED}`;
    const shell = await openSandboxed({ rules, sudoPassword: PASSWORD });
    const result = await shell.run(argv`cat`, { ...ELEVATED, input: "data" });
    expect([result.status.code, result.text(), result.privilege.attempts]).toEqual([0, "data", 1]);
    expect(result.stderrStr()).not.toContain("is required");
  });

  test.each([
    [MIXED, ""],
    [MIXED, "sudo: "],
    [MIXED, "sudo: something else\n"],
    [MIXED, `sudo: ${"long ".repeat(10_000)}`],
    [NO_PASSWORD, "sudo: a password is required\n"],
  ])("a command's own failure is not taken for sudo's (%#)", async (rules, text) => {
    const shell = await openSandboxed({ rules, sudoPassword: PASSWORD });
    const code = 'echo >>runs; printf %s "$0" >&2; exit 1';
    const result = await shell.run(argv`sh -c ${code} ${text}`, ELEVATED);
    expect([result.status.code, result.stderrStr()]).toEqual([1, text]);
    expect((await shell.run(argv`cat runs`)).stdoutStr()).toBe("\n");
  });

  test("a script that fails in sudo's own words runs once", async () => {
    const rules = `${ANYTHING}\ntester ALL=(root) NOPASSWD: /usr/bin/bash`;
    const shell = await openSandboxed({ rules, sudoPassword: PASSWORD });
    const script = new SessionScript(
      "echo >>runs; echo 'sudo: a password is required' >&2; exit 1",
    );
    const result = await shell.run(script, { ...ELEVATED, input: "9\ntouch ran" });
    expect([result.status.code, result.privilege.attempts]).toEqual([1, 0]);
    expect((await shell.run(new SessionScript("wc -l *"))).text()).toBe("1 runs");
  });

  test.each([
    ["requiretty", `Defaults requiretty\n${ANYTHING}`, PrivilegeExecutionError],
    ["not in sudoers", "", PrivilegeExecutionError],
    ["sudoers does not allow", "tester ALL=(root) /usr/bin/id", PrivilegeExecutionError],
    ["sudo is not installed", ANYTHING, PrivilegeUnsupportedError],
  ])("a refusal says %s, and leaves the input unread", async (cause, rules, kind) => {
    const shell = await openSandboxed({ rules, sudoPassword: PASSWORD, env: GERMAN });
    if (kind === PrivilegeUnsupportedError) await shell.setEnv("PATH", "/nowhere");
    for (const command of [argv`cat`, new SessionScript("cat")]) {
      const error = await shell
        .run(command, { ...ELEVATED, input: "data" })
        .catch((thrown) => thrown);
      expect(error).toBeInstanceOf(kind);
      expect(error.message).toContain(cause);
      expect(error.result).toMatchObject({ input: { submitted: 0 }, stderr: { received: 0 } });
    }
    expect((await shell.run(new SessionScript("echo ok"))).text()).toBe("ok");
  });

  test.each([
    ["on a cold cache", ":"],
    ["on a warm cache", `sudo -S -v <<<'${PASSWORD}'`],
  ])("a password that is wanted again for the command is an error, %s", async (_, setup) => {
    const rules = `Defaults!/usr/bin/cat timestamp_timeout=0\n${ANYTHING}`;
    const shell = await openSandboxed({ rules, sudoPassword: PASSWORD });
    await shell.run(new SessionScript(setup));
    await expect(shell.run(argv`cat`, ELEVATED)).rejects.toThrow(PrivilegeExecutionError);
    await expectUsable(shell);
  });

  test.each([
    [ANYTHING, PrivilegeAuthenticationError, "needs a password"],
    ["", PrivilegeExecutionError, "not in sudoers"],
  ])("without a source of passwords, %j is refused", async (rules, kind, cause) => {
    const shell = await openSandboxed({ rules });
    const error = await shell.run(ID, ELEVATED).catch((thrown) => thrown);
    expect([error instanceof kind, error.message]).toEqual([true, expect.stringContaining(cause)]);
  });

  test("strict cleanup is refused before anything starts", async () => {
    const shell = await openSandboxed();
    const [options, calls] = answering([PASSWORD], { strictCleanup: true });
    const error = await shell.run(ID, options).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(PrivilegeCleanupError);
    expect(error).toBeInstanceOf(CapabilityError);
    expect(calls).toEqual([]);
  });
});
