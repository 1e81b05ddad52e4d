// Quoting keeps a value in one word. These cases check that Bash then doesn't evaluate that word.
import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { BUILTINS } from "../../src/template/checks/builtins.js";
import { quote } from "../../src/template/script.js";
import { fill, runAll, thoseThatRan, tryFill } from "./support/templates.js";

/** Makes the file `ran` as code, as arithmetic, as a variable's name, or when it is expanded. */
const CODE = "a[$(: >ran)0]";
const PAYLOADS = [CODE, `${CODE}=1`, "($(: >ran))"];

/** Gives the builtins something to work on: arrays, a history and a function's scope. */
const inFunction = (code) => `history -s :; f() { local a=(1) x=(1); ${code}\n}; f -x`;

/** What may come before a command, which stands in the place of ¶. */
const BEFORE_COMMAND = [
  ...["¶", "! ¶", "! ! ¶", "{ ¶; }", "(¶)", ": && ¶", "false || ¶", ": | ¶", ": |& ¶", "¶ & wait"],
  ...["time ¶", "time -p ¶", "time -p -- ¶", "! time ! ¶", "time { ¶; }", ": $(¶)", "cat <(¶)"],
  ...["if ¶; then :; fi", "if :; then ¶; fi", "if false; then :; elif ¶; then :; fi"],
  ...["if false; then :; else ¶; fi", "if [[ a ]] then ¶; fi", "if ((1)) then ¶; fi"],
  ...["if { :; } then ¶; fi", "if (:) then ¶; fi", "if if :; then :; fi then ¶; fi"],
  ...["if case a in esac then ¶; fi", "if for y in; do :; done then ¶; fi"],
  ...[
    "if case a in a) esac then ¶; fi",
    "if case a\nin esac then ¶; fi",
    "if [[ a &&\n (b) ]] then ¶; fi",
  ],
  ...["while ¶; false; do :; done", "until ¶; :; do :; done", "while [[ a ]] do ¶; break; done"],
  ...["for y do ¶; done", "for y\ndo ¶; done", "for y in do; do ¶; done", "for y in 1; { ¶; }"],
  ...["for y\nin 1\ndo ¶; done", "for do do ¶; done", "for in in in; do ¶; done"],
  ...["for ((i = 0; i < 1; i++)) do ¶; done", "for ((i = 0; i < 1; i++)) { ¶; }"],
  ...["select y do ¶; break; done", "select y in 1; do ¶; break; done"],
  ...["case a in a) ¶;; esac", "case a in (a) ¶;; esac", "case a in a) ;& b) ¶;; esac"],
  ...["case a in b) ;; [[|a) ¶;; esac", "case for in b) ;; for) ¶;; esac"],
  ...["function g { ¶; }; g", "function g() { ¶; }; g", "g() if ¶; then :; fi; g"],
  ...["function g if ¶; then :; fi; g", "function do { ¶; }; \\do"],
  ...["coproc ¶; wait", "coproc { ¶; }; wait", "coproc N { ¶; }; wait", "coproc N (¶); wait"],
  ...["coproc N if ¶; then :; fi; wait", "coproc y=1 ¶; wait", "coproc 2>&1 ¶; wait"],
  ...["y=1 ¶", "y+=1 z='a b' ¶", "y=$(:) ¶", ">/dev/null ¶", "2>&1 ¶", "{fd}>/dev/null ¶"],
  ...["{a[1]}>/dev/null ¶", "2\\\n>/dev/null ¶", "<<<a y=1 ¶", ">f [[ a || ¶"],
  ...["command ¶", "command -p ¶", "command -- ¶", "builtin ¶", "builtin -- command builtin ¶"],
  ...["'command' \\builtin ¶", "$e ¶", "$(:) ¶", '"¤{none[@]}" ¶', "command $e ¶", "jobs -x ¶"],
];

/** Ways to write the name `let`. */
const SPELLINGS = [
  ...["'let'", '"let"', "\\let", "l\\\net", '"l\\\net"', "l''et", "$'let'", "$'\\x6cet'", '$"let"'],
  ...["l¤{e}et", "{let,}", "{,let}", "l{e,}t", "{l..l}et", "$(echo let)", "`echo let`"],
  ...["n=let; $n", 'n=let; "$n"', ": >let; le?", ": >let; [l]et", "HOME=let; ~", 'set let; "$@"'],
];

/** Each runs its value if that is merely quoted. */
const EVALUATING = [
  ...["RANDOM=§", "OPTIND=§", "OPTIND+=§", "RANDOM[0]=§", "for OPTIND in §; do :; done"],
  ...["select OPTIND in §; do break; done", "set -- §; for OPTIND do :; done", "export OPTIND=§"],
  ...["read OPTIND <<<§", "while read -r OPTIND; do :; done <<<§", "echo § | read OPTIND"],
  ...["read OPTIND <<E\n§\nE", "printf -v OPTIND %s §", "printf -vOPTIND %s §"],
  ...["PS4=§; set -x; :", "BASH_ENV=§ $BASH -c :", "env BASH_ENV=§ $BASH -c :"],
  ...["declare -i n; n=§", "g() { n=§; }; declare -i n; g", "declare -i n; read n <<<§"],
  ...[
    "declare -n r; r=§; : $r",
    "declare -n r=OPTIND; r=§",
    "declare -n r=s s=OPTIND; r=§",
    "o=-i; declare $o n=§",
  ],
  ...["declare -i REPLY; read <<<§", "declare -i MAPFILE; mapfile <<<§", "declare -gi _; : §; :"],
  ...["declare -i OPTARG; getopts a: o -a §", "declare -n REPLY=OPTIND; read <<<§"],
  ...['n=OPTIND; declare -g "$n"=§', 'n=OPTIND; printf -v "$n" %s §', "n=OPTIND; read $n <<<§"],
  ...["compgen -W §", "compgen -C § x", "mapfile -C § -c 1", "o=-C; mapfile -c 1 $o §"],
  ...["o=-v; printf $o § x", 'o=-v; printf "$o" § x', "o=v; printf -$o § x", "printf {-v,§} x"],
  ...["printf -v $e § x", "read -p $e x §", 'o=-v; printf "$o" OPTIND §'],
  ...["o=-v; [ $o § ]", 'o=-v; test "$o" §', "[ -v $e § ]", "o='-v '; [ $o§ ]", "[ {-v,§} ]"],
  ...["[ ! -v § ]", "[[ -v § ]]", "[[ a && ! ( § -eq 1 ) ]]", "[[ 1 -eq 1 &&\n 1 -ne § ]]"],
  ...["[[ a =~ (;) || § -eq 1 ]]", "[[ a =~ ( ]] ) || § -eq 1 ]]"],
  ...["unset §", 'n="a["; unset "$n§]"', "o=' '; command declare y=$o§=1"],
].map((code) => [code, CODE]);
EVALUATING.push(
  ["printf §", ["-v", CODE, "x"]],
  ["printf § § x", "-v", CODE],
  ["[ § ]", ["-v", CODE]],
  ["[ -v § § ]", [], CODE],
  ["read -p §", ["hi", CODE]],
  ["§", ["let", CODE]],
  ["§ §", "eval", ": >ran"],
  ["§ let §", [], CODE],
  ["command §", ["builtin", "let", CODE]],
  ["export §=§", "OPTIND", CODE],
  ["export §", `OPTIND=${CODE}`],
  ["declare § n=§", "-i", CODE],
  ["e=; declare x=$e§", "($(: >ran))"],
  ["e='('; declare x=$e§", "$(: >ran))"],
  ["e=')'; declare x=§$e", "($(: >ran)"],
  ["o=-a; export $o y=§", "($(: >ran))"],
  ["PS4='$'§; set -x; :", "(: >ran)"],
  ["compgen -W §", "`: >ran`"],
);

/** Bash's own variables that a new shell does not have, and so does not list. */
const UNSET_VARIABLES =
  `BASH_COMPAT BASH_ENV BASH_REMATCH BASH_TRAPSIG BASH_XTRACEFD CDPATH CHILD_MAX
  COLUMNS COMPREPLY COMP_CWORD COMP_LINE COMP_POINT COPROC ENV EXECIGNORE FCEDIT FIGNORE FUNCNAME
  FUNCNEST GLOBIGNORE GLOBSORT HISTCONTROL HISTFILE HISTFILESIZE HISTIGNORE HISTSIZE HISTTIMEFORMAT
  HOSTFILE IGNOREEOF INPUTRC LANG LC_ALL LINES MAIL MAILCHECK MAILPATH MAPFILE OLDPWD OPTARG
  POSIXLY_CORRECT PROMPT_COMMAND PROMPT_DIRTRIM PS0 PS1 PS2 PS3 READLINE_LINE REPLY TEXTDOMAIN
  TIMEFORMAT TMOUT TMPDIR TZ histchars`.split(/\s+/);

/** Ways to store a value in the variable NAME, and then to have Bash use its variables. */
const STORES = [
  "NAME=§; set -x; time :; cd .; select y in 1; do break; done",
  "NAME+=§; : $NAME",
  "NAME=(§)",
  "NAME[1]=§",
  "NAME=§ $BASH -c :",
  "declare -g NAME=§",
  "for NAME in §; do :; done",
  "read -r NAME <<<§",
  "mapfile -t NAME <<<§",
  "printf -v NAME %s §",
];

/** Uses that scripts really make. Each prints its value. */
const ORDINARY = [
  ...["echo §", "command printf '%s\\n' §", 'f=%s; printf "$f\\n" §', "printf -- '%s\\n' §"],
  ...['printf -v y %s §; echo "$y"', 'read -r -p § y <<<§; echo "$y"', 'set -- §; echo "$1"'],
  ...[
    'mapfile -t y <<<§; echo "$y"',
    'g() { local y=§; echo "$y"; }; g',
    'g() { echo "$1"; }; g §',
  ],
  ...['readonly y=§; echo "$y"', 'declare -A m=([k]=§); echo "¤{m[k]}"', "command -v § || echo §"],
  ...[
    'PATH=/bin; export PATH=$PATH:§; echo "¤{PATH#/bin:}"',
    'export ENVIRONMENT=§; echo "$ENVIRONMENT"',
  ],
  ...["[ -n § ] && [ § = § ] && test ! -f § && echo §", 'y=§; [ "$y" = § ] && echo §'],
  ...["mkdir -- § && cd -- § && echo §", "echo 'echo \"$1\"' >s; . ./s §", "exec echo §"],
  ...[
    'd=/bin; "$d/echo" §',
    'n=echo; env "$n" §',
    "y=§; trap 'echo \"$y\"' EXIT",
    "env Y=§ echo §",
  ],
  ...[
    'getopts n: y -n §; echo "$OPTARG"',
    'declare -n r=y; r=§; echo "$y"',
    "echo eval let § | cut -c10-",
  ],
  ...['declare -i n=1; for y in §; do echo "$y"; done', "coproc echo § >out; wait; cat out"],
];

for (const name of ["bash", "bash44", "bash51", "bash53"]) {
  describe(`in ${name}`, needs(name, "linux"), () => {
    const ask = (code) =>
      execFileSync(tools[name], ["--norc", "-c", code], { env: {}, encoding: "utf8" });
    const list = (kind) => ask(`compgen ${kind}`).trim().split("\n");
    const ran = (texts) => thoseThatRan(tools[name], texts.filter(Boolean).map(inFunction));

    test("the checks know every builtin, and these cases every keyword", () => {
      expect(list("-b").filter((builtin) => !BUILTINS.has(builtin))).toEqual([]);
      const words = BEFORE_COMMAND.join(" ").split(/[\s;]/);
      expect(list("-k").filter((keyword) => !words.includes(keyword))).toEqual([]);
    });

    test("no builtin evaluates a value, after any of its options", () => {
      const texts = list("-b").flatMap((builtin) => {
        const usage = ask(`help -s '${builtin.replace("[", "test")}'`).split("\n")[0];
        const letters = usage.match(/(?<=[[|]-)[a-z]+/gi)?.join("") ?? "";
        // The test itself must not be suspended.
        const options = builtin === "suspend" ? [] : [...new Set(letters)].map((it) => `-${it}`);
        const end = builtin === "[" ? " ]" : "";
        return PAYLOADS.flatMap((value) =>
          [...options, ...(/^(test|\[)$/.test(builtin) ? ["-v", "-R", "-t"] : []), "x"].flatMap(
            (option) => [
              tryFill(`${builtin} ${option} §${end}`, value),
              tryFill(`${builtin} ${option}§ x${end}`, value),
              tryFill(`${builtin} ${option} x=§${end}`, value),
              tryFill(`${builtin} §${end}`, [value, option]),
              tryFill(`${builtin} § x${end}`, [option, value]),
              tryFill(`o=${option}; ${builtin} $o x §${end}`, value),
              tryFill(`o=${option}; ${builtin} "$o" § x${end}`, value),
            ],
          ),
        );
      });
      expect(texts.filter(Boolean).length).toBeGreaterThan(1500);
      expect(ran(texts)).toEqual([]);
    });

    test("no keyword evaluates a value", () => {
      const rests = [
        "§",
        "§ { :; }",
        "§ (:)",
        "§ in 1; do break; done",
        "§ in §) esac",
        "§ -eq § ]]",
      ];
      const texts = list("-k").flatMap((keyword) =>
        rests.map((rest) => {
          const values = Array(rest.split("§").length - 1).fill(CODE);
          return tryFill(`${keyword} ${rest}; wait`, ...values);
        }),
      );
      expect(ran(texts)).toEqual([]);
    });

    test("none of Bash's own variables evaluates a value", () => {
      const texts = [...list("-v"), ...UNSET_VARIABLES].flatMap((variable) =>
        STORES.map((store) => tryFill(store.replaceAll("NAME", variable), CODE)),
      );
      expect(texts.filter(Boolean).length).toBeGreaterThan(500);
      expect(ran(texts)).toEqual([]);
    });

    test("ordinary uses work, whatever the value holds", () => {
      const value = `it's "a" ${CODE} *`;
      const texts = ORDINARY.map((code) =>
        fill(code, ...Array(code.split("§").length - 1).fill(value)),
      );
      const { outputs, files } = runAll(tools[name], texts);
      expect(ORDINARY.filter((_, index) => outputs[index] !== `${value}\n`)).toEqual([]);
      expect(files).not.toContain("ran");
    });
  });
}

describe("what would run if it were merely quoted", needs("bash", "linux"), () => {
  const cases = [
    ...BEFORE_COMMAND.map((code) => [code.replace("¶", "let §"), CODE]),
    ...SPELLINGS.map((spelling) => [`${spelling} §`, CODE]),
    ...EVALUATING,
  ];

  test("does run", () => {
    const texts = cases.map(([code, ...values]) =>
      inFunction(
        code
          .replaceAll("¤", "$")
          .replaceAll("§", () => [values.shift()].flat().map(quote).join(" ")),
      ),
    );
    const ran = thoseThatRan(tools.bash, texts);
    expect(texts.filter((text) => !ran.includes(text))).toEqual([]);
  });

  test("is refused", () => {
    expect(cases.filter((item) => tryFill(...item) !== undefined)).toEqual([]);
  });

  test("is accepted when the command only prints it", () => {
    const codes = BEFORE_COMMAND.map((code) => code.replace("¶", "echo §"));
    const refused = codes.filter((code) => tryFill(code, CODE) === undefined);
    expect(refused.filter((code) => !/\$e|\$\(:\) echo|none|jobs/.test(code))).toEqual([]);
  });
});
