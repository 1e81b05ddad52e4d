import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { bash } from "@shell-next/bash";
import {
  ConfigurationError,
  SessionScript,
  SessionStartupError,
  useShellSession,
} from "@shell-next/core";
import { describe, expect, onTestFinished, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { describeEachBash, isRunning, tempFolder } from "../support/sessions.js";

/** How Debian's and most other stock .bashrc files begin. */
const GUARD = "case $- in *i*) ;; *) return;; esac\n";

function homeWith(files) {
  const home = tempFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(`${home}/${name}`, text);
  return home;
}

async function open(home, { executable, env, ...config } = {}) {
  const cwd = tempFolder();
  const backend = bash({ executable, profile: true });
  const shell = await useShellSession({ backend, cwd, env: { HOME: home, ...env }, ...config });
  onTestFinished(() => shell.close());
  return { shell, cwd, run: (text) => shell.run(new SessionScript(text)) };
}

describeEachBash("the profile", (_, executable) => {
  test.each([
    [
      "reads .bashrc itself",
      { ".bash_profile": "ORDER+=p; . ~/.bashrc; ORDER+=q", ".profile": "ORDER+=NO" },
      "prq",
    ],
    ["does not", { ".profile": "ORDER+=p" }, "pr"],
    ["is missing", {}, "r"],
  ])("gives what .bashrc sets up, once, where the login file %s", async (_, files, order) => {
    const history = "old command\n".repeat(3000);
    const home = homeWith({
      ...files,
      ".bash_history": history,
      ".bashrc": `${GUARD}ORDER+=r; HISTFILESIZE=10; PS1='> '; PROMPT_COMMAND=date; TMOUT=1; umask 027
        shopt -s globstar; export NVM_DIR=~/.nvm; . ~/nvm.sh; alias ll='nvm alias'; cd /; set -eC`,
      "nvm.sh":
        'declare -A NVM=([v]=22); nvm() { echo "nvm $1 ${NVM[v]}"; }; PATH=$NVM_DIR/bin:$PATH',
    });
    const { run, cwd } = await open(home, { executable });
    const result =
      await run(`nvm use; ll; echo $ORDER \${PATH%%:*} $PWD $SHLVL $#; umask; shopt -p globstar
      echo "\${PS1-}\${PROMPT_COMMAND-}\${TMOUT-}\${HISTFILE-}\${-//[^ieCmHT]}"; declare -F exit exec`);
    expect([result.lines(), result.stderrStr()]).toEqual([
      [
        "nvm use 22",
        "nvm alias 22",
        `${order} ${home}/.nvm/bin ${cwd} ${Number(process.env.SHLVL ?? 0) + 1} 0`,
        "0027",
        "shopt -s globstar",
        "",
      ],
      "",
    ]);
    expect(readFileSync(`${home}/.bash_history`, "utf8")).toBe(history);
  });

  test.each([
    ["prints", "echo out; echo err >&2; printf 'sn_state_start\\0'; set -xv", "ab"],
    ["asks", "read -p 'Update? ' answer; read answer </dev/tty; select x in 1; do :; done", "ab"],
    [
      "becomes tmux",
      "exec tmux; exec sleep 60; [[ $(exec echo real; echo NO) == real ]] || A=NO",
      "ab",
    ],
    ["moves its streams", "exec >~/log 2>&1 3>&- 9>&-", "ab"],
    ["has a syntax error", "if", "a"],
    ["exits", "(exit 3) || f() { local A=local; exit 1; }; f", "a"],
    ["logs out", "logout", "a"],
    ["fails under set -e", "set -e; false", "a"],
    ["fails after it set an EXIT trap", "set -e; trap ': >~/ran' EXIT; f() { false; }; f", "a"],
    ["sets traps", "trap ': >~/ran' EXIT; trap 'echo noise' DEBUG ERR", "ab"],
    ["shadows commands", "alias exit=: builtin=: ; trap() { :; }; printf() { :; }", "ab"],
  ])("is not disturbed by a file that %s", async (_, text, expected) => {
    const home = homeWith({ ".bashrc": `A=a\n${text}\nB=b\n` });
    const result = await (await open(home, { executable })).run("echo $A$B");
    expect([result.stdoutStr(), result.stderrStr()]).toEqual([`${expected}\n`, ""]);
    expect(existsSync(`${home}/ran`)).toBe(false);
  });
});

describe("the profile", needs("bash"), () => {
  test("gives way to `env`, but builds on its PATH", async () => {
    const home = homeWith({ ".bashrc": "export A=rc B=rc; readonly R=rc; PATH=/rc:$PATH" });
    const env = {
      A: "config",
      B: undefined,
      C: "config",
      R: "config",
      PATH: "/usr/bin:/bin",
      "a.b": "1",
    };
    const { run } = await open(home, { env });
    expect((await run("echo $A ${B-none} $C $R ${PATH%%:*}")).text()).toBe(
      "config none config rc /rc",
    );
  });

  test("may start an agent, which lives as long as the session", async () => {
    const { shell, run } = await open(homeWith({ ".bashrc": "sleep 60 & export AGENT=$!" }));
    const pid = Number((await run("echo $AGENT")).text());
    expect(isRunning(pid)).toBe(true);
    await shell.close();
    expect(isRunning(pid)).toBe(false);
  });

  test("is not read again by a fork", async () => {
    const home = homeWith({ ".bashrc": "echo >>~/runs; f() { echo kept; }" });
    const fork = await (await open(home)).shell.fork();
    expect((await fork.run(new SessionScript("f"))).text()).toBe("kept");
    expect(readFileSync(`${home}/runs`, "utf8")).toBe("\n");
  });

  test("that never ends fails at startupTimeout, and leaves nothing", async () => {
    const home = homeWith({ ".bashrc": "echo $$ >~/pid; until read -r answer; do sleep 1; done" });
    await expect(open(home, { startupTimeout: 2000 })).rejects.toThrow(SessionStartupError);
    await expect.poll(() => isRunning(Number(readFileSync(`${home}/pid`, "utf8")))).toBe(false);
  });

  test.each(["builtin exec true", "kill -9 $$", "kill -9 $PPID"])(
    "that runs `%s` is an error",
    async (text) => {
      await expect(open(homeWith({ ".bashrc": text }))).rejects.toThrow(SessionStartupError);
    },
  );

  test("is off by default, and part of the backend's settings", () => {
    expect([bash().settings.profile, bash({ profile: true }).settings.profile]).toEqual([
      undefined,
      true,
    ]);
    expect(() => bash({ profile: "yes" })).toThrow(ConfigurationError);
  });
});
