import { argv } from "@shell-next/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { quote } from "../../src/index.js";
import { fill, make, runAll } from "./support/templates.js";

const SEED = Number(process.env.SHELL_NEXT_SEED ?? 1);
const RUNS = 600;

const PIECES = [
  ..."'\"\\`$(){}[]<>;&|#!*?~=- \t\n\r\x01\x7faé中😀",
  ...["$(touch ran)", "`touch ran`", ";touch ran;", "\ntouch ran\n", "a[$(touch ran)]", "$HOME"],
  ...["\nEOF\n", "EOF", "EOF)", "\\\n", "\n\t", "'\\''", "$'", "\\x41", "{a,b}", "case x in x)"],
];
const value = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((list) => list.join(""));

/** Each prints its value between angle brackets. */
const PLACES = [
  "printf '<%s>' §",
  "printf %s \\<§\\>",
  "printf %s '<§>'",
  'printf %s "<§>"',
  "printf %s $'\\x3c§\\x3e'",
  'printf %s $"<§>"',
  "e=; printf %s \"<$e§>\" ''$e",
  "x=§; printf '<%s>' \"$x\"",
  "export X=§; printf '<%s>' \"$X\"",
  "a=(1 # it's\n [2]=§ ); printf '<%s>' \"¤{a[2]}\"",
  "f() { local -a a=(§); printf '<%s>' \"¤{a[0]}\"; }; f",
  "for x in §; do printf '<%s>' \"$x\"; done",
  "x=§; case $x in §) printf '<%s>' \"$x\";; esac",
  "x=§; [[ $x == § && -n x ]] && printf '<%s>' \"$x\"",
  "read -p § x; printf '<%s>' §",
  "head -c -1 <<< '<'§'>'",
  "head -c -1 <<EOF\n<§>\nEOF",
  "printf '<'; head -c -1 <<EOF; printf '>'\n§\nEOF",
  "printf '<'; head -c -1 <<-EOF; printf '>'\n\t§\n\tEOF",
  "e=; head -c -1 <<EOF\n<$e§\\\n>\nEOF",
  "tail -c +3 <<EOF | head -c -1\na\n<$(printf %s § | cat; echo '>')\nEOF",
  ": <<A; head -c -1 <<EOF\n' = §\nA\n<§>\nEOF",
  "head -c -1 <<'EOF'\n<§>\nEOF",
  "printf '<'; head -c -1 <<\\EOF; printf '>'\n§\nEOF",
  "head -c -1 <<-'EOF'\n\t<§>\n\tEOF",
];

/** Each runs the commands in the place of ¶, and prints what they do. */
const WRAPPERS = [
  "¶",
  "(\n¶\n)",
  "g() {\n¶\n}; g",
  'printf %s "$(¶\n)"',
  'out=$(¶\n); printf %s "$out"',
  "cat <(¶\n)",
  "if true; then\n¶\nfi",
];

/** Each prints nothing, and holds something that a careless reader would take for an opening. */
const DECOYS = [
  "",
  "# it's \"a ( comment",
  ": a#b \\' \\\" '\"' \"'\" $'\\'' $$ \"$\" $#",
  ": $((1 << 2)) $[1] $(( (1) + 16#f )); ((1 << 1))",
  ': "¤{x:-\'a\'}" ¤{x:-\'}\'} ¤{#x} "¤{x//\\\'/"}"}"',
  ': `: \'"\'` $(: \')\') "$(: ")")"',
  ": <<'END'\n' \" $(\nEND",
  ": <<END\n' \" \\$( \\\nEND\nEND",
  "b[(1) + 1]=2; : x[a] 2>&1 <&0 &>/dev/null \\\n a\\\nb",
  "[[ a < b && ( -n '#' || 1 -eq 1 ) ]]",
];

/** Each runs a fragment, most of them in another shell. */
const SECOND_SHELLS = ["§", 'bash -c "§"', "bash -c '§'", "bash <<END\n§\nEND", 'bash <<<"§"'];

const sample = fc.record({
  value,
  place: fc.constantFrom(...PLACES),
  wrappers: fc.array(fc.tuple(fc.constantFrom(...WRAPPERS), fc.constantFrom(...DECOYS)), {
    maxLength: 3,
  }),
});

function render({ value, place, wrappers }) {
  const code = wrappers.reduce(
    (inner, [wrapper, decoy]) => wrapper.replace("¶", () => `${decoy}\n${inner}`),
    place,
  );
  try {
    const text = (filling) => fill(code, ...Array(code.split("§").length - 1).fill(filling));
    return [{ value, text: text(value), control: text("v") }];
  } catch (error) {
    // Heredocs turn some values down, and substitutions some constructs.
    expect(error.message, code).toMatch(
      /its quoted|U\+0001|a case statement|nested heredoc|reads by context/,
    );
    return [];
  }
}

for (const name of ["bash", "bash44", "bash53"]) {
  describe(`in ${name}`, needs(name, "linux"), () => {
    test.each(["C.UTF-8", "C"])("a value stays text wherever it stands, under %s", (locale) => {
      const cases = fc.sample(sample, { seed: SEED, numRuns: RUNS }).flatMap(render);
      const texts = cases.map(({ text }) => text);
      const { outputs, files } = runAll(tools[name], texts, locale);
      const wrong = cases
        .map((item, index) => ({ ...item, output: outputs[index] }))
        .filter(({ value, output }) => output !== `<${value}>`)
        .sort((a, b) => a.text.length - b.text.length);
      // Bash 5.2 drops a ; that follows a heredoc in $(...), whatever the value is.
      const controls = runAll(
        tools[name],
        wrong.map(({ control }) => control),
      ).outputs;
      expect(wrong.filter((_, index) => controls[index] === "<v>").slice(0, 5)).toEqual([]);
      expect(files).toEqual([]);
      expect(cases.length - wrong.length).toBeGreaterThan(RUNS * 0.75);
    });

    test("a fragment's values stay text, at any depth and in any wrapper", () => {
      const texts = [];
      const expected = [];
      for (const item of fc.sample(sample, { seed: SEED + 1, numRuns: RUNS / 2 })) {
        // The same as writing it all in one template, which the test above runs.
        const [whole] = render(item);
        if (whole === undefined) continue;
        const values = Array(item.place.split("§").length - 1).fill(item.value);
        const nested = item.wrappers.reduce(
          (inner, [wrapper, decoy]) =>
            make(
              wrapper.replace("¶", () => `${decoy}\n§`),
              inner,
            ),
          make(item.place, ...values),
        );
        expect(nested.text).toBe(whole.text);
        // In quotes or a heredoc, it is text that another shell can run.
        const fragment = [make("printf '<%s>' §", item.value), argv`printf <%s> ${item.value}`];
        const code = SECOND_SHELLS[texts.length % SECOND_SHELLS.length];
        if (code.includes("<<") && ["\x01", "\x7f"].some((it) => item.value.includes(it))) continue;
        texts.push(fill(code, fragment[texts.length % 2]));
        expected.push(`<${item.value}>`);
      }
      expect(texts.length).toBeGreaterThan(RUNS / 4);
      expect(runAll(tools[name], texts)).toEqual({ outputs: expected, files: [] });
    });

    test("quote makes one exact word", () => {
      const values = fc.sample(value, { seed: SEED, numRuns: 100 });
      const texts = values.map((text) => `printf '<%s>' ${quote(text)}`);
      const outputs = values.map((text) => `<${text}>`);
      expect(runAll(tools[name], texts)).toEqual({ outputs, files: [] });
    });

    test("an array is one word for each item", () => {
      const lists = fc.sample(fc.array(value, { maxLength: 4 }), { seed: SEED, numRuns: 100 });
      const code = 'a=(§); for x in § "¤{a[@]}"; do printf \'<%s>\' "$x"; done';
      const texts = lists.map((list) => fill(code, list, list));
      expect(runAll(tools[name], texts)).toEqual({
        outputs: lists.map((list) => [...list, ...list].map((item) => `<${item}>`).join("")),
        files: [],
      });
    });

    test("a value is safe from the faults in Bash's own reading of substitutions", () => {
      const quote = "'; touch ran; '";
      const texts = [
        fill('printf %s "$(a=(§); printf %s "$a")"', quote),
        fill('printf %s "$(cat <<E\n§\nE\n)"', "a\\\nb\\"),
      ];
      expect(runAll(tools[name], texts)).toEqual({ outputs: [quote, "a\\\nb\\"], files: [] });
    });

    test("a value is no keyword, assignment, descriptor or pattern", () => {
      const texts = [
        fill("§ 2>/dev/null; echo $?", "if"),
        fill("§ 2>/dev/null; echo $? $x", "x=1"),
        fill("echo §>&1", 2),
        fill("[[ abc == § || abc =~ § ]] || echo no", "a*", "a.c"),
        fill("echo $(§ echo a) \\$§ $$§ | tr -d 0-9", [], "b", "c"),
      ];
      expect(runAll(tools[name], texts).outputs).toEqual([
        "127\n",
        "127\n",
        "2\n",
        "no\n",
        "a $b c\n",
      ]);
    });
  });
}
