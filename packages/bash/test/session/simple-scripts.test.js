import { describe, expect, test } from "vitest";
import { SimpleScripts } from "../../src/session/simple-scripts.js";
import { describeEachBash, runSteps } from "../support/sessions.js";

describe("recognizing simple scripts", () => {
  test.each([
    ["git status --short", ["git"]],
    [
      "cd 'a b' && A=$B ./make \"-j$N\" 2>&1 | tee log; x=1\n[ -f x ] || ls",
      ["cd", "./make", "tee", "[", "ls"],
    ],
    ["echo 'a; trap x' \"b | set -e\" c\\;eval", ["echo"]],
  ])("%j depends on its commands' names", (text, unknown) => {
    expect(new SimpleScripts().examine(text)).toMatchObject({ isSimple: false, unknown });
  });

  test.each([
    "$cmd",
    "'trap' - ERR",
    "t\\rap - ERR",
    'a=b "set" -e',
    ">file set -e",
    "2>&1 set -e",
    "tra? - ERR",
    "echo a &",
    "echo $(a)",
    'echo "${ set -e; }"',
    "f() { :; }",
    "cat <<END\nls\nEND",
    "echo # '\nset -e # '",
    "echo $'\\''; set -e; echo ''",
    "export SHELLOPTS",
    "echo $BASH_SOURCE",
    `echo ${"x".repeat(2000)}`,
  ])("%j is not one", (text) => {
    expect(new SimpleScripts().examine(text)).toEqual({ isSimple: false });
  });

  test("a name is trusted once the shell has told its kind, until other code runs", () => {
    const scripts = new SimpleScripts();
    const isSimpleAfter = (text, kinds) => {
      scripts.learn(scripts.examine(text), kinds);
      return scripts.examine(text).isSimple;
    };
    expect(isSimpleAfter("echo; git; missing", "builtin\nfile\n")).toBe(true);
    for (const kinds of ["function\n", "alias\n", "keyword\n", "builtin\n"]) {
      expect([isSimpleAfter("other", kinds), scripts.examine("git").isSimple]).toEqual([
        false,
        false,
      ]);
    }
    const learnt = Array.from({ length: 1002 }, (_, index) => isSimpleAfter(`p${index}`, ""));
    expect([learnt.indexOf(false), scripts.examine("p0").isSimple]).toEqual([1001, false]);
  });
});

describeEachBash("a script that has run before", (open) => {
  const twice = (step) => [step, step];

  test("keeps the status, options, names and stops of any other", async () => {
    await runSteps(await open({ env: { LC_ALL: "C" } }), [
      { script: "set -eu" },
      ...twice({ script: "false; echo NO", code: 1, stdout: "" }),
      ...twice({
        script: "echo; missing",
        code: 127,
        stderr: "bash: line 1: missing: command not found\n",
      }),
      { script: "echo $?", stdout: "127\n" },
      ...twice({
        script: "echo go; sleep 60; echo NO",
        stopAt: "go",
        stdout: "go\n",
        forced: false,
      }),
      ...twice({ script: "echo a &&", code: "nonzero", stdout: "" }),
      ...twice({ script: "echo $A $PWD", options: { cwd: "/", env: { A: "1" } }, stdout: "1 /\n" }),
      { script: "echo a", options: { cwd: "missing" }, outcome: "startup_failure" },
      { script: "[[ -o errexit && -o nounset ]]" },
    ]);
  });

  test.each(["ls() { set -u; }", "alias ls='set -u'"])(
    "is checked again after %s",
    async (definition) => {
      await runSteps(await open(), [
        ...twice({ script: "ls" }),
        { script: definition },
        { script: "ls" },
        { script: "[[ -o nounset ]]; set +u" },
        { script: "ls" },
        { script: "[[ -o nounset ]]" },
      ]);
    },
  );

  test("gives an EXIT trap its streams", async () => {
    await runSteps(await open(), [
      { script: "set -u; trap 'echo bye' EXIT" },
      ...twice({ script: "echo a", stdout: "a\n" }),
      { script: "echo $NOPE", stdout: "bye\n", outcome: "session_lost", usable: false },
    ]);
  });
});
