import { expect, test } from "vitest";
import { describeEachShell } from "./support/shells.js";

const LOOKALIKE = "}\nb () \n{ \n    echo fake\n}\ndeclare -fx b\nc () \n{ \n";

describeEachShell("copying functions", ({ tool, stateAfter, reloaded, outputWith, load }) => {
  test("keeps attributes and odd names, and leaves the session's own out", () => {
    const state = stateAfter(`a() { echo a; }; export -f a; b-c.d() ( echo b ); readonly -f b-c.d
      function if { echo if; }; function x=y { echo x; }; \xc3\xa9() { :; }; declare -ft \xc3\xa9
      sn_ours() { :; }; z() { cat; } <<E\nz\nE`);
    expect(state.functions.map(({ name, attributes }) => `${name} ${attributes}`).sort()).toEqual([
      "a x",
      "b-c.d r",
      "if ",
      "x=y ",
      "z ",
      "\xc3\xa9 t",
    ]);
    expect(reloaded(state).functions).toEqual(state.functions);
    expect(outputWith(state, '"$BASH" -c a; b-c.d; \\if; "x=y"; z')).toBe("a\nb\nif\nx\nz\n");
  });

  test("reads extglob patterns back with the option off, and expands no alias twice", () => {
    const state = stateAfter(`shopt -s extglob expand_aliases; alias echo='echo again'
      f() { case $1 in @(a|b)) echo yes;; esac; }
      shopt -u extglob`);
    expect(outputWith(state, "shopt -q extglob || \\echo off; shopt -s extglob; f a")).toBe(
      "off\nagain yes\n",
    );
  });

  test("tells a function's start from the same text in a here-document", () => {
    const text = `cat <<'E'\n${LOOKALIKE}E\n`;
    const state = stateAfter(`a() { ${text}}; b() { echo b; }; c() { echo c; }; d() { ${text}}`);
    expect(outputWith(state, "a; b; c; d")).toBe(`${LOOKALIKE}b\nc\n${LOOKALIKE}`);
  });

  test("keeps here-documents in lists, pipelines, loops and substitutions", () => {
    const script = `f() {
true | cat <<A && echo and
a $((1<<2))
A
true && ! cat <<-"B" || echo or
\tb
\tB
cat <<C | cat - /dev/fd/3 3<<D
c
C
d
D
while cat <<E; do break; done
e
E
echo "$(cat <<F
f
F
)" $((1<<x))
}`;
    expect(outputWith(stateAfter(script), "f")).toBe("a 4\nand\nb\nor\nc\nd\ne\nf 1\n");
  });

  test.each([
    ['echo "1 $#"; echo 2', ["bash44"]],
    ["echo '1 0' && echo 2", ["bash44"]],
    ['echo "1 0\n2"', ["bash44", "bash51", "bash"]],
    ["for n in '1 0' 2; do echo $n; done", ["bash44", "bash51", "bash"]],
  ])("copies `if cat <<E; then %s`, or else fails when it is called", (commands, unable) => {
    const state = stateAfter(`a() { :; if cat <<E\nx\nE\nthen ${commands}; fi; }; b() { echo b; }`);
    const { stdout, stderr } = load(state, "a; echo $?; b");
    const isCopied = !unable.includes(tool);
    expect(stdout.toString()).toBe(isCopied ? "x\n1 0\n2\n0\nb\n" : "1\nb\n");
    expect(stderr.toString()).toMatch(isCopied ? /^$/ : /^a: this function was not copied/);
  });

  test("a function that this Bash cannot read fails when it is called", () => {
    const functions = [{ name: "a", attributes: "", body: "{ fi; }" }];
    const { stdout, stderr } = load({ options: {}, shopts: {}, functions }, "a; echo $?");
    expect([`${stdout}`, `${stderr}`]).toEqual(["1\n", expect.stringMatching(/^a: .*not copied/)]);
  });
});
