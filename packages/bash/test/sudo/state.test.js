import { randomUUID } from "node:crypto";
import { SessionScript } from "@shell-next/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { ELEVATED, NO_PASSWORD, openSandboxed } from "./support/sessions.js";

/** Opens a session, with a way to run a script in it and another to run one through sudo. */
async function open(config) {
  const shell = await openSandboxed({ rules: NO_PASSWORD, ...config });
  const run = (text, options) => shell.run(new SessionScript(text), options);
  return { shell, run, elevated: (text, options) => run(text, { ...ELEVATED, ...options }) };
}

describe.each(["bash", "bash44", "bash51", "bash53"])(
  "an elevated script in %s",
  needs("sudo", "bash", "bash44", "bash51", "bash53"),
  (name) => {
    test("does what an isolated one does, in the same Bash", async () => {
      const { run, elevated } = await open({ shell: tools[name] });
      await run(`set -euo pipefail; shopt -s nullglob; export REL=/srv/r1; readonly R=r; set -- a 'b c'
        list=(1 $'\\xff\\n'); declare -A map=([k]=v); f() { echo "f $1"; }; export -f f; alias ll='f alias'
        printf() { echo shadowed; }; source() { echo shadowed; }; where() { echo $BASH_SOURCE; }`);
      for (const text of [
        'false; echo "rm -rf $REL/tmp"',
        "echo $missing",
        "false | true; echo NO",
        'echo "$BASH_VERSION" ${-/c} "$@" /no*ne; declare -p REL R list map; ll; bash -c "f child"',
        "echo one\necho two; return 4",
        'echo "$0 $BASH_SOURCE"; missing-program 2>&1 | cut -d: -f1,3',
        'g() { dirname "${BASH_SOURCE[0]}"; }; g; where; builtin source /dev/null; env | grep -c ^BASH_SOURCE',
      ]) {
        const [expected, result] = [await run(text, { isolated: true }), await elevated(text)];
        expect([result.status.code, result.stdoutStr()], text).toEqual([
          expected.status.code,
          expected.stdoutStr(),
        ]);
      }
      expect((await elevated(":\nmissing-program")).stderrStr()).toMatch(/line 2: missing-program/);
    });
  },
);

describe("an elevated script", needs("sudo", "bash"), () => {
  test("gets from the host's environment only what sudoers passes on", async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    for (const name of ["TOKEN", "CHANGED", "KEPT"]) vi.stubEnv(name, "hôst");
    for (const name of ["old", "new"]) vi.stubEnv(`BASH_FUNC_${name}%%`, "() { echo host; }");
    const rules = `Defaults env_keep+=KEPT\n${NO_PASSWORD}`;
    const { shell, run, elevated } = await open({ rules, env: { CONFIGURED: "config" } });
    await run("CHANGED=changed HOME=/elsewhere PATH=/mine:$PATH; new() { echo new; }; A=1 B=(2)");
    await shell.setEnv("SET", "set");
    const text =
      'echo "${TOKEN-none} $CHANGED $KEPT $CONFIGURED $SET $HOME $USER $PATH ${A-none} $B"; declare -F';
    expect((await elevated(text, { env: { A: undefined, B: "own" } })).lines()).toEqual([
      "none changed hôst config set /root root /usr/sbin:/usr/bin:/sbin:/bin none own",
      "declare -f new",
    ]);
  });

  test("has the copy in no argument or file", async () => {
    const { run, elevated } = await open();
    const secret = randomUUID();
    await run("read -r secret", { input: `${secret}\n` });
    const search = `grep -rlsa --devices=skip -f <(echo $secret) /proc/[0-9]*/cmdline "$1"; echo $secret`;
    await run('set -- "$sn_private"; [[ -d $1 ]]', { check: true });
    expect((await elevated(search)).text()).toBe(secret);
  });

  test("in the background, has the state from when it began", async () => {
    const { shell, run } = await open();
    await run("x=before");
    const job = await shell.background(new SessionScript("read -r; echo $x"), {
      ...ELEVATED,
      stdin: "manual",
    });
    await run("x=after");
    await job.sendline("");
    expect((await job.wait()).text()).toBe("before");
  });
});
