import { readFileSync } from "node:fs";
import { SessionStateError } from "@shell-next/core";
import { expect, test } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { parseState } from "../../src/state/parse.js";
import { tempFolder } from "../support/sessions.js";
import { BASHES, describeEachShell, runBash, variablesOf, WRITE } from "./support/shells.js";

const SETUP = `mkdir a 'b c' $'d\\n'; pushd a >/dev/null; pushd ../b* >/dev/null; pushd ../d* >/dev/null
  x=1; f() { echo "$x"; }; alias -- -l="it's" q=\\'; umask 027; set -- '' 'a b' $'\\n'`;

const BUILTINS =
  "declare local printf echo set shopt trap alias ulimit umask pwd eval unset cd enable";

describeEachShell("copying settings", ({ tool, stateAfter, reloaded, outputWith, load }) => {
  test("keeps the folders, aliases, options, umask, limits, traps and parameters", () => {
    const cwd = tempFolder();
    const state = stateAfter(
      `${SETUP}; set -euE -o pipefail; shopt -s nullglob; shopt -u sourcepath; ulimit -n 200; ulimit -Sn 100
      trap "echo 'it'" USR1; trap '' HUP; trap : ERR DEBUG RETURN; trap sn_stop TERM`,
      { cwd },
    );
    expect(state).toMatchObject({
      folder: { path: `${cwd}/d\n`, stack: [`${cwd}/b c`, `${cwd}/a`, cwd] },
      aliases: [
        { name: "-l", text: "it's" },
        { name: "q", text: "'" },
      ],
      options: { errexit: true, nounset: true, pipefail: true, xtrace: false },
      shopts: { nullglob: true, sourcepath: false },
      umask: "0027",
      parameters: ["", "a b", "\n"],
    });
    expect(state.limits).toContainEqual({ letter: "n", soft: "100", hard: "200" });
    expect(state.limits.map(({ letter }) => letter)).not.toContain("x");
    expect(state.traps.map(({ signal, action }) => `${signal}=${action}`).sort()).toEqual([
      "DEBUG=:",
      "ERR=:",
      "HUP=",
      "RETURN=:",
      "USR1=echo 'it'",
    ]);
    expect(reloaded(state)).toEqual(state);
    expect(outputWith(state, "cd - >/dev/null; pwd")).toBe(`${cwd}/b c\n`);
  });

  test.each([
    "readonly IFS=e LC_ALL=C.UTF-8",
    "set -o posix",
    "set -aefkuC; shopt -s nocasematch failglob extdebug xpg_echo",
    "set -xv; PS4='$(echo trace)'",
    "shopt -s compat42",
    "BASH_COMPAT=4.2 IGNOREEOF=3",
    `for name in ${BUILTINS}; do builtin eval "$name() { builtin exit 9; }"; done`,
    "shopt -s expand_aliases; alias builtin=false for=false '{=false' 'case=false'",
    "enable -n declare printf",
    "unset DIRSTACK BASH_ALIASES FUNCNAME; PWD=/",
  ])("is not disturbed by `%s`", (hostile) => {
    const cwd = tempFolder();
    const state = stateAfter(`${SETUP}\n${hostile}`, { cwd });
    expect(state.folder.path).toBe(`${cwd}/d\n`);
    expect(variablesOf(state).x).toEqual({ attributes: "", value: "1" });
    expect(state.traps).toEqual([]);
    expect(reloaded(state)).toEqual(state);
  });

  test("changes nothing, forks nothing, and lets no trap print into the state", () => {
    const script = `${SETUP}; set -T; trap 'echo noise' DEBUG RETURN; trap 'forks+=1' CHLD
      ${WRITE} >../first; ${WRITE} >../second; declare -F >../names`;
    const cwd = tempFolder();
    runBash(tools[tool], script, { cwd });
    const [first, second] = ["first", "second"].map((name) =>
      parseState(readFileSync(`${cwd}/${name}`)),
    );
    expect(second).toEqual(first);
    expect(readFileSync(`${cwd}/names`, "utf8")).toBe("declare -f f\n");
    expect([variablesOf(second).x.value, variablesOf(second).forks]).toEqual(["1", undefined]);
  });

  test("works in a fork, which keeps the earlier state", () => {
    const script = `x=old; trap : USR1; mkfifo go; { read -r <go; ${WRITE}; } & x=new; echo >go; wait`;
    const state = parseState(runBash(tools[tool], script).stdout);
    expect(variablesOf(state).x.value).toBe("old");
    expect(state.traps).toContainEqual({ signal: "USR1", action: ":" });
  });

  test("follows a folder that was renamed, and refuses to load one that is gone", () => {
    const cwd = tempFolder();
    expect(stateAfter("mkdir a; cd a; mv ../a ../b", { cwd }).folder.path).toBe(`${cwd}/b`);
    const state = stateAfter("cd b; rmdir ../b", { cwd });
    const { status, stderr } = load(state, "");
    expect([status, `${stderr}`]).toEqual([1, expect.stringContaining(`${cwd}/b: No such file`)]);
  });

  test("leaves alone the parts that are left out", () => {
    const script = 'echo "$KEPT $-"; kept';
    const env = { KEPT: "1", "BASH_FUNC_kept%%": "() { echo 2; }" };
    expect(outputWith({ options: {}, shopts: {} }, script, { env })).toBe("1 hB\n2\n");
  });

  test.for(BASHES)("loads what %s wrote", needs(...BASHES), (other) => {
    const script = `${SETUP}; declare -A m=([k]=v); shopt -s globstar; ${WRITE}`;
    const state = parseState(runBash(tools[other], script).stdout);
    expect(outputWith(state, "f; echo ${m[k]}; shopt -p globstar")).toBe(
      "1\nv\nshopt -s globstar\n",
    );
  });
});

test("refuses output that was cut short", needs("bash"), () => {
  const { stdout } = runBash(tools.bash, WRITE);
  expect(() => parseState(stdout.subarray(0, -1))).toThrow(SessionStateError);
});
