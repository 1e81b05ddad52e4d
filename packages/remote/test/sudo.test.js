// Bash's own sudo suites, with every sandboxed session opened over SSH.
import { argv, SessionScript } from "@shell-next/core";
import { describe, expect, test, vi } from "vitest";
import { needs } from "../../../scripts/test/tools.js";
import {
  ANYTHING,
  ELEVATED,
  openSandboxed,
  PASSWORD,
} from "../../bash/test/sudo/support/sessions.js";
import { expectClean, useSshd } from "./support/sessions.js";

const rig = vi.hoisted(() => ({ target: undefined }));

vi.mock("../../bash/test/sudo/support/sessions.js", async (importOriginal) => {
  const original = await importOriginal();
  const { quote } = await import("@shell-next/bash");
  const { defineMachine } = await import("../src/machine/machine.js");
  const { tools } = await import("../../../scripts/test/tools.js");
  const { openOn, sharedFolder } = await import("./support/sessions.js");

  const before = { ...process.env };

  /** The login enters the sandbox, so the agent is its unprivileged user too. */
  async function openOverSsh({ rules = original.ANYTHING, shell = tools.bash, ...config } = {}) {
    const all = Object.entries({ SANDBOX_RULES: rules, SANDBOX_ACCESS: "1", ...config.env });
    const isSetting = ([name]) => name.startsWith("SANDBOX_");
    const settings = all.filter(isSetting).map((entry) => quote(entry.join("=")));
    // What a test has put in the host's environment goes in the login's.
    const stubs = Object.entries(process.env).filter(
      ([name, value]) => value !== before[name] && name !== "TMPDIR",
    );
    const enter = [
      "env",
      ...stubs.map((entry) => quote(entry.join("="))),
      ...settings,
      quote(original.SANDBOX),
    ];
    const ssh = (mode) => (command) => ({
      argv: ["ssh", mode, ...rig.target.args, "target", "exec", ...enter, ...command.map(quote)],
    });
    const session = await openOn(defineMachine("sandbox", {}, ssh("-T"), ssh("-tt")), {
      executable: shell,
      cwd: sharedFolder(rig.target),
      defaults: { timeout: 30_000 },
      ...config,
      env: Object.fromEntries(all.filter((entry) => !isSetting(entry))),
    });
    return session.shell;
  }
  return { ...original, openSandboxed: openOverSsh };
});

/** The two that are left out use the host's process ids. */
const suites = import.meta.glob(["../../bash/test/sudo/*.test.js", "!**/{local,stopping}.test.js"]);

describe("sudo over SSH", needs("sshd", "sudo"), async () => {
  const target = useSshd();
  rig.target = target;
  for (const load of Object.values(suites)) await load();

  test.each(["use_pty", "!use_pty"])("a terminal satisfies requiretty, with %s", async (flag) => {
    const rules = `Defaults requiretty, lecture=always, ${flag}\n${ANYTHING}`;
    const shell = await openSandboxed({ rules, sudoPassword: PASSWORD });
    const text = "printf 'Name: '; read -r name </dev/tty; echo $name $(id -un); read -r name";
    const options = { ...ELEVATED, terminal: true, stdin: "manual" };
    const result = await shell.command(argv`sh -c ${text}`, options, async (handle) => {
      await handle.expect("Name: ");
      await handle.sendline("Ada");
      await handle.expect("root\r\n");
      await handle.send("\x03");
      await handle.wait();
    });
    expect(result.lines().slice(0, 2)).toEqual(["Name: Ada", "Ada root"]);
    expect([result.status.code, shell.isUsable]).toEqual([130, true]);
  });

  describe("stopping", () => {
    const WORK = "sleep 600 & echo ready; wait";
    const sleepers = () => target.commandLines().filter((line) => line.includes("sleep\x00600"));
    const start = async (command, options) => {
      const shell = await openSandboxed({ sudoPassword: PASSWORD });
      const handle = shell.submit(command, { ...ELEVATED, ...options });
      await handle.expect("ready");
      return { shell, handle };
    };

    test.each([
      ["a program", argv`sh -c ${WORK}`],
      ["a script", new SessionScript(WORK)],
    ])("ends %s and root's child, and keeps the session", async (_, command) => {
      const { shell, handle } = await start(command);
      expect((await handle.stop()).cleanup).toMatchObject({ forced: false, contained: true });
      expect(sleepers()).toEqual([]);
      expect((await shell.run(argv`id -un`)).text()).toBe("tester");
    });

    test("kills a guarded command that ignores it", async () => {
      const options = { guarded: true, timeouts: { softStop: 200 } };
      const { shell, handle } = await start(argv`sh -c ${`trap '' INT TERM; ${WORK}`}`, options);
      expect((await handle.stop()).cleanup).toMatchObject({ forced: true, contained: true });
      expect([sleepers(), shell.isUsable]).toEqual([[], true]);
    });

    test("nothing is left there after all of this", () => expectClean(target));
  });
});
