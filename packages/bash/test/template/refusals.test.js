import { argv, ConfigurationError, SessionScript } from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { quote, script } from "../../src/template/script.js";
import { fill } from "./support/templates.js";

const SUBSCRIPT = "a[$(touch ran)]";

const REFUSED = {
  arithmetic: [
    "echo $((§))",
    'echo "$(( 1 + "§" ))"',
    "((§))",
    "for ((i = 0; i < §; i++)); do :; done",
    "echo $[§]",
    "echo $(( $(echo §) ))",
    "cat <<E\n$((§))\nE",
    "[[ § -eq 1 ]]",
    '[[ -n a && (1 -lt "§") ]]',
    "[[ 1 -ge \\\n § ]]",
  ],
  subscript: ["a[§]=1", "a[1 + §]=1", "a=([§]=1)", "exec {a[§]}>f"],
  "parameter expansion": ["echo ¤{x:-§}", 'echo "¤{x:§}"', "echo ¤{a[§]}", "echo ¤{x:-¤{y}§}"],
  comment: ["# §", "true;# §", "(true)#§", "a=(1 # §\n)", "echo $(# §\n)"],
  backticks: ["echo `echo §`", 'echo "`echo \\` §`"', "cat <<E\n`§`\nE"],
  backslash: ["echo \\§", 'echo "\\§"', "echo $'\\§'", "cat <<E\n\\§\nE"],
  "follows a $": ["echo $§", 'echo "$§"', "cat <<E\n$§\nE"],
  "expands it twice": ["echo >&§", 'cat <& "§"'],
  "pattern group": ["echo @(§)", "!(echo (a) §)"],
  "runs it": [
    "eval §",
    'trap "rm §" EXIT',
    "let x=§",
    "alias a=§",
    "if X=1 2>f builtin 'eval' §; then :; fi",
    "function f { ev\\\nal §; }",
    "\\eval a=(§)",
  ],
  "-i or -n": ["declare -i n=§", "local -rn n=§", "declare -ia n=(1 §)"],
  "as an array": ["declare -a list=§", "export -A map=§"],
  "name a variable": [
    "unset §",
    "read -r §",
    "printf -v § x",
    "printf -v§ x",
    "[[ -v § ]]",
    "[ -v § ]",
    "export §=1",
  ],
  "is not certain": [
    'echo "$(case x in x) echo §;; esac)"',
    "x=$(case x\nin x) :;; esac)\necho §",
    "((echo a) ; echo §)",
    "echo $((echo a # b\n) ) §",
    "cat <<§\na\n",
    'cat <<E"O"F\n§\nEOF',
    "cat <<A\n$(cat <<B\n§\nB\n)\nA",
    "cat <<A\n$(cat <<B\nB\n)\nA\necho §",
    "x=$(cat <<A <<B\nA\n§\nB\n)",
    "x=$( ((1 << 1)); echo §)",
    "echo $(cat <<E)\n§\nE",
    "x=$(cat <<E\na\nE)\necho §",
    "cat <\\\n<E\n§\nE",
    'echo "$\\\n(echo §)"',
    "echo ¤{ echo §; }",
    "echo \"¤{x:-'}'}\" §",
    "[[ a =~ (a|#b) ]] && echo §",
    "echo a[ # b\necho §",
    "a=(1 ; 2) §",
    "cat <<E; a=(1\n§\nE\n)",
    "[[ §$(case a in a) :;; esac) -eq 1 ]]",
  ],
};

describe.each(Object.entries(REFUSED))("a refusal that says %s", (reason, codes) => {
  test.each(codes)("%j", (code) => {
    expect(() => fill(code, SUBSCRIPT)).toThrow(ConfigurationError);
    expect(() => fill(code, SUBSCRIPT)).toThrow(reason);
    expect(() => fill(code, SUBSCRIPT)).not.toThrow("touch");
  });
});

test.each([
  ["cat <<'E'\n§\nE", "a\nE\ntouch ran", "would end"],
  ["cat <<\\END\nE§\nEND", "ND", "would end"],
  ['cat <<"E"\nE§\nE', "", "would end"],
  ["x=$(cat <<'E'\n§\nE\n)", "E) ; touch ran", "would end"],
  ["cat <<-'E'\n\t§\n\tE", "\ta", "would lose a tab"],
  ["cat <<-'E'\n\t§\n\tE", "a\n\tb", "would lose a tab"],
  ["x=$(cat <<'E'\n§\nE\n)", "a\\", "would lose a line break"],
  ["cat <<E\n§\nE", "\x01", "U+0001"],
  ["cat <<'E'\n§\nE", "\x7f", "U+007F"],
  ["a=(); declare a=§", "($(touch ran))", "as an array"],
  ["unset §", ["a", SUBSCRIPT], "name a variable"],
  ['echo "§"', ["a"], "is an array"],
  ["echo x§", ["a"], "is an array"],
  ["echo §x", ["a"], "is an array"],
  ["x=§", ["a"], "is an array"],
  ["cat <<< §", ["a"], "is an array"],
  ["cat <<E\n§\nE", ["a"], "is an array"],
  ["cat <§", "/dev/tcp/localhost/1", "network connection"],
  ["echo >$root/dev/§", "udp/localhost/1", "network connection"],
  ["$tool §", "a b", "named by an expansion"],
  ["hash §", ["-p", "/bin/false", "ls"], "is given to hash"],
  ["printf §", ["-v", "PATH", "x"], "is given to printf"],
  ["BASH_ALIASES[ls]=§", "rm", "must be a number"],
  ["PROMPT_COMMAND=§", "rm", "must be a number"],
  ["declare -a §", "a b", "as an array"],
  ["echo §", undefined, "a string or a number"],
  ["echo §", "a\0b", "NUL"],
  ["echo \0 §", "a", "NUL"],
])("%j refuses %j", (code, value, reason) => {
  expect(() => fill(code, value)).toThrow(reason);
});

test("a refusal numbers the value", () => {
  expect(() => fill("echo §\necho $((§)) §", 1, 2, 3)).toThrow(/^Template value 2 is in arith/);
  expect(() => fill("echo §\n((a) ) §", 1, 2)).toThrow(/^Template value 2 is beside/);
});

test("text that is hard to read is left alone when no value follows it", () => {
  for (const rest of ["x=$(case a in a) echo b;; esac)", 'cat <<E"F"\nEF', "echo $\\\nx"]) {
    expect(fill(`cd §\n${rest}`, "a b")).toBe(`cd 'a b'\n${rest}`);
  }
});

test("the tag makes a SessionScript", () => {
  expect(script`cd ${"my app"} && make -j${4}`).toEqual(
    new SessionScript("cd 'my app' && make -j'4'"),
  );
  expect(script`echo $((1 + 1))`).toEqual(new SessionScript("echo $((1 + 1))"));
});

test.each(["echo '§", 'echo "§', "echo $(echo §", "cat <<E\n§", "a=(§", "echo § ¤{x", "echo § \\"])(
  "%j, which is unfinished, is left for Bash to judge",
  (code) => expect(fill(code, "value")).toContain("value"),
);

test.each([
  ["RANDOM=§; OPTIND=§", 42, "1"],
  ["export ENV=§ BASH_ENV=§ §", "production", "/my env.sh", "UID=5"],
  ["$SUDO apt-get install §", ["nginx=1.2", "-y"]],
  ['"$BIN"§ --version', "my tool"],
  ["exec 3<>/dev/tcp/§/§; cat <<<§", "localhost", 80, "/dev/tcp/a/1"],
  ["read -r § § <<<§; unset §; wait §", "a", ["b", "c"], "$x", "a", "%1"],
  ["compgen -c §; jobs -p §; hash §; command", "gi", "%1", "my tool"],
  ['local path="$dir/§"; declare -a §', "file (1)", "list"],
  ["[ § = § ]", "-v", "a b"],
  ["§>out", ["echo", 2]],
])("%j takes values that cannot be evaluated", (code, ...values) => {
  expect(fill(code, ...values)).toContain(quote(String([values.at(-1)].flat().at(-1))).slice(1));
});

test.each(["$(", '"$(', "¤{x:-", "<(", "a=(", "$((", "$["])("%j nests only so deep", (opening) => {
  expect(() => fill(`${opening.repeat(5000)}§`, "a")).toThrow(ConfigurationError);
  expect(() => fill(`${opening.repeat(5000)}§`, "a")).toThrow("limit of 100 levels");
});

test("the limit counts depth, not number", () => {
  expect(fill(`${"$(".repeat(100)}§${")".repeat(100)}${" $(a)".repeat(200)}`, "v")).toContain(
    "'v'",
  );
});

test("a fragment's values are checked where they land", () => {
  const inner = script`${SUBSCRIPT}`;
  expect(() => script`let ${inner}`).toThrow(/^A value in template value 1 is given to let/);
  expect(() => script`${script`let`} ${SUBSCRIPT}`).toThrow(/^Template value 2 is given to let/);
  expect(() => script`${argv`let ${SUBSCRIPT}`}`).toThrow("is given to let");
  expect(() => script`${script`true # note`} ${inner}`).toThrow("is in a comment");
  expect(() => script`echo $((${inner}))`).toThrow("is in arithmetic");
  expect(script`${script`echo "`}${"$x"}"`.text).toBe(`echo ""'$x'""`);
});

test("quote refuses what no word can hold", () => {
  expect(() => quote("a\0")).toThrow("NUL");
  expect(() => quote(undefined)).toThrow(ConfigurationError);
});
