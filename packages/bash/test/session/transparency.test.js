import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeEachBash, openSession, runSteps, tempFolder } from "../support/sessions.js";

const OK = { script: "echo ok", stdout: "ok\n", stderr: "" };

/** A child Bash whose ERR trap fires once, or twice under `errtrace`. */
const CHILD = `echo "trap 'echo E' ERR; f() { false; }; f; :" >child`;

/** Scripts that must not see, or trip over, what the session keeps in the shell. */
const CASES = {
  "a script is called bash, so its own folder is the current one": [
    {
      script:
        'mkdir sub; cd sub; cd "$(dirname "$0")"; cd "$(dirname "${BASH_SOURCE[0]}")"; : >made',
    },
    { script: "ls ../sub", stdout: "made\n" },
    ...[{}, { isolated: true }, { guarded: true }].map((options) => ({
      script: 'f() { echo "${BASH_SOURCE[0]}"; }; echo "$0"; f\nno-such-command',
      options,
      stdout: "bash\nbash\n",
      stderr: "bash: line 2: no-such-command: command not found\n",
      code: 127,
    })),
  ],
  "a sourced file and a child Bash know their own names": [
    {
      script: `echo 'echo "$BASH_SOURCE"' >lib; set -a; . ./lib; bash lib`,
      stdout: "./lib\nlib\n",
    },
    { argv: ["bash", "lib"], stdout: "lib\n" },
  ],
  "only the user's functions are listed": [
    {
      script: 'f() { echo f; }; eval "$(declare -f)"; compgen -A function; f',
      stdout: "f\nf\n",
      stderr: "",
    },
    { script: "unset -f $(compgen -A function); declare -F", stdout: "", stderr: "" },
    { script: "false", code: 1, options: { guarded: true } },
    { script: "declare -F", stdout: "" },
  ],
  "variables can be saved, and restored by a later command": [
    { script: "x=1; declare -p >saved" },
    { script: "x=2; . ./saved 2>/dev/null; echo $x", stdout: "1\n" },
    { script: ". ./saved 2>/dev/null; echo go; sleep 60; echo NO", stopAt: "go", stdout: "go\n" },
    OK,
  ],
  "traps can be saved and restored": [
    {
      script: `saved=$(trap -p); trap 'echo E' ERR; trap '' INT TERM; trap - ERR INT TERM; eval "$saved"`,
      stderr: "",
    },
    { script: "set -e; f() { false; }; f; echo NO", stdout: "", code: 1 },
    { script: "echo go; sleep 60; echo NO", stopAt: "go", stdout: "go\n" },
    { script: 'bash -c "$saved; false; echo on"', stdout: "on\n", stderr: "" },
  ],
  "an exported SHELLOPTS hands down only the user's options": [
    { script: `${CHILD}; export SHELLOPTS; bash child`, stdout: "E\n" },
    { script: "bash child", stdout: "E\n" },
    { argv: ["bash", "child"], stdout: "E\n" },
    { script: "set -u" },
    { argv: ["bash", "-c", "[[ -o nounset && -o hashall ]]"] },
    { script: "set -E; bash child", stdout: "E\nE\n" },
    { script: "set +E; export -n SHELLOPTS" },
    { script: "set -e; f() { false; }; f", code: 1 },
  ],
  "SHELLOPTS that a sourced file exported is noticed": [
    { script: `${CHILD}; tr @ S >lib <<<'export @HELLOPT@'` },
    { script: "s=source; $s ./lib" },
    { script: "bash child; export -n SHELLOPTS", stdout: "E\n" },
    { script: ". ./lib; bash child", stdout: "E\n" },
  ],
  "an ERR trap that a sourced file sets reaches functions only under its own errtrace": [
    {
      script: `tr a-z A-Z <<<err | sed "s/.*/trap 'echo E' &/" >lib; sed 's/^/set -@; /' lib | tr @ E >strict; d=$PWD`,
    },
    { script: 'f() { false; :; }; source "$d"/lib; f', stdout: "" },
    { script: "f; trap - ERR", stdout: "" },
    { script: ". ./strict; f", stdout: "E\n" },
    { script: "f", stdout: "E\n" },
  ],
  "nor does one that an earlier function sets": [
    { script: "f() { false; :; }; arm() { trap 'echo E' ERR; }" },
    { script: "set -e; g() { false; }; g", code: 1 },
    { script: "set +e; arm; f", stdout: "" },
    { script: "f; trap - ERR", stdout: "" },
    { script: "arm() { false; }; set -e; arm", code: 1 },
  ],
  "traps and builtins that unseen code changed are noticed": [
    {
      script:
        "tr @ a >lib <<<'tr@p - VTALRM ERR TERM; en@ble -n ulimit; tr@p \"n=1\" DEBUG'; f=./lib; s=source; $s $f",
    },
    { script: "n=0; echo $n; trap - DEBUG", stdout: "1\n" },
    { script: "echo go; sleep 60; echo NO", stopAt: "go", stdout: "go\n", forced: false },
    { script: "set -e; sh -c 'kill 0'; echo NO", stdout: "", code: 143 },
    { script: "f() { false; }; f", code: 1 },
  ],
  "a child that signals its process group ends only its command": [
    { script: `x=1; echo "trap 'kill 0' EXIT" >child` },
    { argv: ["bash", "child"], code: "any" },
    { script: "bash child; echo NO", stdout: "", code: 143, options: { isolated: true } },
    { script: "f() { bash child; echo NO; }; f; echo NO", stdout: "", code: 143 },
    { script: "y=$(bash child); touch after", code: 143, absent: "after" },
    { script: "sh -c 'kill -HUP 0'; echo NO", stdout: "", code: 129 },
    { argv: ["sh", "-c", "kill -INT 0"], code: 130 },
    { script: "{ sleep .05; bash child; } >&- 2>&- & p=$!" },
    { argv: ["sleep", "60"], code: 143 },
    { script: "echo $x", stdout: "1\n" },
  ],
  "INT ends the shell under a script, as it ends a file": [
    {
      script: "kill -INT $$; echo NO",
      stdout: "",
      code: 130,
      outcome: "session_lost",
      usable: false,
    },
  ],
  "a script's own TERM trap is its own": [
    { script: "trap 'echo term' TERM; kill $$; echo on", stdout: "term\non\n" },
    OK,
  ],
  "the last status survives suspended options and traps": [
    { script: "set -u; trap : DEBUG; (exit 3)", code: 3 },
    { script: "echo $?", stdout: "3\n" },
  ],
};

describeEachBash("what a script sees of the session", (open, executable) => {
  for (const [name, steps] of Object.entries(CASES)) {
    test(name, async () => runSteps(await open({ env: { LC_ALL: "C" } }), steps));
  }

  test.each([
    ["finds Bash by its own path", 'exec "${BASH_SOURCE%/*}/real" "$@"'],
    ["clears the environment", 'exec env -i PATH="$PATH" OLDPWD=/usr "${0%/*}/real" "$@"'],
  ])("is the same behind a wrapper that %s", async (_, line) => {
    const folder = tempFolder();
    writeFileSync(join(folder, "real"), `#!/bin/sh\nexec '${executable}' "$@"\n`, { mode: 0o755 });
    writeFileSync(join(folder, "wrapper"), `#!/bin/bash\n${line}\n`, { mode: 0o755 });
    const { text, cwd } = await openSession({}, join(folder, "wrapper"));
    expect(await text('echo "$0 $BASH_SOURCE $# $PWD"; pwd -P')).toBe(`bash bash 0 ${cwd}\n${cwd}`);
  });

  test("a wrapper that ignores the stop signal is refused", async () => {
    const wrapper = join(tempFolder(), "wrapper");
    writeFileSync(wrapper, `#!/bin/sh\ntrap '' VTALRM; exec '${executable}' "$@"\n`, {
      mode: 0o755,
    });
    await expect(openSession({}, wrapper)).rejects.toThrow(/SIGVTALRM ignored/);
  });

  test("a wrapper that stays as the shell's parent is refused", async () => {
    const wrapper = join(tempFolder(), "wrapper");
    writeFileSync(wrapper, `#!/bin/sh\n'${executable}' "$@"\nexit\n`, { mode: 0o755 });
    await expect(openSession({}, wrapper)).rejects.toThrow(/a wrapper must `exec` the shell/);
  });
});
