import {
  argv,
  PrivilegeAuthenticationError,
  PrivilegeExecutionError,
  SessionScript,
} from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import {
  ANYTHING,
  answering,
  countFailures,
  ELEVATED,
  openSandboxed,
  PASSWORD,
} from "./support/sessions.js";

const ID = argv`id -u`;
const NO_TICKET = "Defaults timestamp_timeout=0";
const exempting = (commands) => `${ANYTHING}\ntester ALL=(root) NOPASSWD: ${commands}`;

describe.each([
  ["by default", ANYTHING],
  ["with a NOPASSWD rule", exempting("/usr/bin/true")],
  ["under noninteractive_auth", `Defaults noninteractive_auth\n${ANYTHING}`],
  ["with both", `Defaults noninteractive_auth\n${exempting("/usr/bin/true")}`],
])("the failed logins that PAM counts, %s", needs("sudo", "bash"), (_, rules) => {
  test("are the wrong passwords, and nothing else", async () => {
    const shell = await openSandboxed({ rules });
    const refused = (command, options) =>
      expect(shell.run(command, options)).rejects.toThrow(PrivilegeAuthenticationError);
    const asking = (passwordProvider) => ({ requirement: "elevated", passwordProvider });
    await refused(ID, ELEVATED);
    await refused(new SessionScript("id -u"), ELEVATED);
    await refused(ID, { privilege: asking(() => Promise.reject(new Error("no vault"))) });
    const handle = shell.submit(ID, {
      privilege: asking(() => new Promise(() => void handle.stop())),
    });
    expect((await handle.wait()).outcome).toBe("stopped");
    expect(await countFailures(shell)).toBe(0);

    await refused(ID, answering(["wrong"])[0]);
    expect(await countFailures(shell)).toBe(1);
    const [options] = answering(["wrong", PASSWORD], { attempts: 2 });
    expect((await shell.run(ID, options)).text()).toBe("0");
    expect(await countFailures(shell)).toBe(2);
  });
});

describe("under noninteractive_auth", needs("sudo", "bash"), () => {
  test.each([
    exempting("/usr/bin/id"),
    exempting("/usr/bin/i?"),
    exempting("/usr/bin/"),
    `Defaults!/usr/bin/id !authenticate\n${exempting("/usr/bin/true")}`,
  ])("a program that needs no password gets none (%#)", async (rules) => {
    const shell = await openSandboxed({ rules: `Defaults noninteractive_auth\n${rules}` });
    expect((await shell.run(ID, ELEVATED)).text()).toBe("0");
  });
});

describe("where sudo keeps no ticket", needs("sudo", "bash"), () => {
  test("each command asks once, and nothing that sudo says is captured", async () => {
    const rules = `${NO_TICKET}, noninteractive_auth, lecture=always\ntester ALL=(root) /usr/bin/cat`;
    const shell = await openSandboxed({ rules, env: { LC_ALL: "C.UTF-8", LANGUAGE: "de" } });
    const [options, calls] = answering([PASSWORD]);
    for (const more of [{}, { input: "data" }, { input: "data", mergeStderr: true }]) {
      const result = await shell.run(argv`cat`, { ...options, ...more, check: true });
      expect([result.stdoutStr(), result.stderrStr()]).toEqual([more.input ?? "", ""]);
    }
    expect([calls, await countFailures(shell)]).toEqual([[1, 1, 1], 0]);
  });

  test("a command that leaves its input open still ends", async () => {
    const shell = await openSandboxed({
      rules: `${NO_TICKET}\n${ANYTHING}`,
      sudoPassword: PASSWORD,
    });
    const result = await shell.submit(ID, { ...ELEVATED, stdin: "manual" }).wait();
    expect([result.text(), result.stdout.complete]).toEqual(["0", true]);
  });

  test("a NOPASSWD program never reads the password that listing it took", async () => {
    const rules = `${NO_TICKET}, listpw=always\n${exempting("/usr/bin/cat")}`;
    const shell = await openSandboxed({ rules, sudoPassword: PASSWORD });
    expect((await shell.run(argv`cat`, { ...ELEVATED, input: "data" })).text()).toBe("data");
  });

  test("a script is refused if `sudo -v` will not take the password", async () => {
    const rules = `Defaults verifypw=never\n${ANYTHING}`;
    const shell = await openSandboxed({ rules, sudoPassword: PASSWORD });
    await expect(shell.run(new SessionScript(":"), ELEVATED)).rejects.toThrow(/password again/);
  });

  test.each([ANYTHING, exempting("/usr/bin/true")])(
    "a password that works only once is not given to the command (%#)",
    async (rules) => {
      const shell = await openSandboxed({
        rules: `${NO_TICKET}\n${rules}`,
        sudoPassword: PASSWORD,
        env: { SANDBOX_AUTH: "auth requisite pam_exec.so quiet seteuid /usr/bin/mkdir /run/used" },
      });
      const error = await shell
        .run(argv`cat`, { ...ELEVATED, input: "data" })
        .catch((thrown) => thrown);
      expect(error).toBeInstanceOf(PrivilegeExecutionError);
    },
  );
});
