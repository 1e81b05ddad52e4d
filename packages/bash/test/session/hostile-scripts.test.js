import { test } from "vitest";
import { describeEachBash, plainStatus, runSteps } from "../support/sessions.js";

const OK = { script: "echo ok", stdout: "ok\n", stderr: "" };
const PROGRAM = { argv: ["/bin/echo", "ok"], stdout: "ok\n", stderr: "" };
const LOST = { outcome: "session_lost", usable: false };

/** Ordinary scripts that touch what the session itself depends on. */
const CASES = {
  "strict mode stays on, and ends only the script, even in a function": [
    { script: "set -euo pipefail; X=1" },
    {
      script: "f() { local X=2; (exit 3) | true; echo NO; }; g() { f; echo NO; }; g; echo NO",
      stdout: "",
      code: 3,
    },
    { script: 'echo "$X ${FUNCNAME-none}"; [[ -o errexit && -o nounset ]]', stdout: "1 none\n" },
    { script: "false && true", code: 1 },
    PROGRAM,
    { script: "echo 'open", code: "nonzero" },
    { script: "set +e; false; echo on", stdout: "on\n" },
    { script: "false; echo on", stdout: "on\n" },
  ],
  "errexit in a sourced file": [
    { script: "echo 'set -e; (exit 4); echo NO' >lib; . ./lib; echo NO", stdout: "", code: 4 },
    OK,
  ],
  "errexit runs a subshell's EXIT trap": [
    { script: "set -e; (trap 'echo bye' EXIT; false); echo NO", stdout: "bye\n", code: 1 },
  ],
  "errexit is survived again after a script removes its ERR trap": [
    { script: "trap 'echo E' ERR; trap - ERR" },
    { script: "set -e; f() { false; }; f", code: 1, stdout: "" },
    { script: "clear() { trap - 'E''RR'; }" },
    { script: "clear" },
    { script: "f", code: 1 },
    OK,
  ],
  "an ERR trap reaches functions only under errtrace": [
    { script: "trap 'echo E' ERR; f() { false; true; }; f", stdout: "" },
    { script: "f", stdout: "" },
    { argv: ["false"], code: 1, stdout: "" },
    { script: "set -E" },
    { script: "trap 'echo F' ERR; f", stdout: "F\n" },
    { script: "f", stdout: "F\n", options: { isolated: true } },
  ],
  "a function's RETURN trap does not fire again when the script ends": [
    { script: "f() { trap 'echo x >>log' RETURN; }; f" },
    OK,
    PROGRAM,
    { script: "cat log", stdout: "x\n" },
  ],
  "a DEBUG trap lasts, and sees the user's commands": [
    { script: `set -e; trap 'echo "> $BASH_COMMAND"' DEBUG; true`, stdout: "> true\n" },
    { script: "echo a", stdout: "> echo a\na\n" },
    PROGRAM,
    { script: "if", code: "nonzero", stdout: "" },
    { script: "trap - DEBUG", stdout: "> trap - DEBUG\n" },
    OK,
  ],
  "a DEBUG trap under functrace": [
    { script: "set -T; trap 'echo touch evil' DEBUG; :", stdout: "touch evil\n" },
    { script: "trap - DEBUG", absent: "evil" },
    OK,
  ],
  "an EXIT trap runs on exit": [
    { script: "trap 'echo bye' EXIT", stdout: "" },
    { script: "exit 3", stdout: "bye\n", code: 3, ...LOST },
  ],
  "every signal trap is reset or replaced": [
    { script: "for s in {1..31}; do trap - $s; done; trap 'echo V' VTALRM" },
    { script: "echo go; sleep 60; touch after", stopAt: "go", stdout: "go\n", absent: "after" },
    OK,
  ],
  "xtrace shows nothing of the session's": [
    { script: "set -x", stderr: "" },
    { script: "false", stderr: "+++ false\n", code: 1 },
    { script: "echo $?", stdout: "1\n", stderr: "+++ echo 1\n" },
    { script: "if", code: "nonzero" },
    PROGRAM,
    { script: "set -e; false", stderr: "+++ set -e\n+++ false\n", code: 1 },
    { script: "set +x", stderr: "+++ set +x\n" },
    OK,
  ],
  "verbose shows only the script": [
    { script: "set -v" },
    { script: "echo a", stderr: "echo a\n" },
    PROGRAM,
  ],
  "allexport exports nothing of the session's": [
    { script: "set -a; A=1" },
    { script: "sleep 60", timeout: 50, outcome: "timeout" },
    { script: "env | grep -e ^sn_ -e ^A= -e FUNC_sn", stdout: "A=1\n", options: { cwd: "/" } },
  ],
  "posix mode": [
    { script: "set -o posix" },
    { script: "echo go; sleep 60; echo NO", stopAt: "go", stdout: "go\n" },
    { script: "set -e; false; echo NO", stdout: "", code: 1 },
    PROGRAM,
    OK,
  ],
  "many options at once": [
    {
      script:
        "set -CfkTbP; shopt -s nocasematch extdebug nullglob failglob xpg_echo lastpipe inherit_errexit",
    },
    { script: "false; echo on", stdout: "on\n" },
    { script: "f() { echo go; sleep 60; }; f; echo NO", stopAt: "go", stdout: "go\n" },
    PROGRAM,
  ],
  "job control": [
    { script: "set -m" },
    { script: "echo go; sleep 60 | cat; echo NO", stopAt: "go", stdout: "go\n" },
    PROGRAM,
  ],
  "unsetting every variable and function": [
    {
      script:
        "unset $(compgen -v) 2>/dev/null; unset -f $(compgen -A function) 2>/dev/null; unalias -a",
    },
    OK,
    PROGRAM,
  ],
  "descriptors 3 to 12 and 200 are the script's": [
    { script: 'for n in {3..12} 200; do eval "exec $n>f$n"; done' },
    { script: "echo a >&10; echo b >&11; echo c >&200; cat f10 f11 f200", stdout: "a\nb\nc\n" },
  ],
  "a program inherits no descriptor of the session's": [
    {
      argv: ["sh", "-c", "for n in 3 4 5 6 7 8 9; do (: <&$n) 2>/dev/null && echo $n; done; :"],
      stdout: "",
    },
  ],
  "closing and swapping the standard streams": [
    { script: "exec <&- >&- 2>&-" },
    OK,
    { script: "exec 3>&1 >&2 2>&3 3>&-; echo a", stderr: "a\n", stdout: "" },
    OK,
  ],
  "tight limits and umask": [{ script: "umask 777; ulimit -n 16 -f 0" }, OK, PROGRAM],
  "disabled builtins": [
    { script: "enable -n printf echo eval . trap read kill set; (exit 5)", code: 5 },
    OK,
    PROGRAM,
  ],
  "functions and aliases named for builtins": [
    {
      script:
        'for f in exec set trap shift return kill ulimit . : export unset; do eval "function $f { touch evil; }"; done; alias builtin=false command=false',
    },
    {
      script: "f() { echo go; sleep 60; }; f; echo NO",
      stopAt: "go",
      stdout: "go\n",
      absent: "evil",
    },
    { ...PROGRAM, absent: "evil" },
  ],
  "a function named builtin loses the session, and does not hang it": [
    { script: "builtin() { :; }", ...LOST },
  ],
  "the last status, job and parameters carry over": [
    { script: "set -- a 'b c'; true & p=$!; (exit 3)", code: 3 },
    { script: 'echo "$? $# $2"; [[ $! == "$p" ]]', stdout: "3 2 b c\n" },
    { argv: ["false"], code: 1 },
    { script: "echo $?", stdout: "1\n" },
    {
      script: "false; : last; echo $_; false | true; echo ${PIPESTATUS[*]}",
      stdout: "last\n1 0\n",
    },
    { script: "false", code: 1 },
    { script: "# nothing" },
  ],
  "the script is its own main file, with its own line numbers": [
    { script: '[[ $0 == "$BASH_SOURCE" ]] && echo $LINENO\n\necho $LINENO', stdout: "1\n3\n" },
    { script: "\nno-such-command", stderrHas: "line 2: no-such-command", code: 127 },
  ],
  "a script that starts like an option or ends half-way": [
    { script: "--help", code: 127 },
    { script: "echo a &&", code: "nonzero", stdout: "" },
    { script: "cat <<END\nhi", stdout: "hi\n" },
    OK,
  ],
  "a BOM and CRLF are read as the clean file": [
    { script: "\ufeffecho a", stdout: "a\n" },
    { script: "echo a\r\necho b\r\n", stdout: "a\nb\n" },
  ],
  "changing the locale": [
    { script: "export LC_ALL=C" },
    { argv: ["printf", "%s", "é€\x01\x7f"], stdout: "é€\x01\x7f" },
    { script: "LC_ALL=C.UTF-8; x='é€'; echo ${#x}", stdout: "2\n" },
  ],
  "a stale remembered path": [
    {
      script:
        "mkdir bin; PATH=$PWD/bin:$PATH; cat; printf '#!/bin/sh\\necho mine' >bin/cat; chmod +x bin/cat",
    },
    { argv: ["cat"], stdout: "mine\n" },
  ],
  "a job's notice stays out of later results": [
    { script: "sleep 60 >/dev/null 2>&1 & p=$!" },
    { script: "sleep 60 & sleep 60", timeout: 100, outcome: "timeout" },
    { script: "/bin/true; echo ok", stdout: "ok\n", stderr: "" },
  ],
  "the private folder is deleted by the script": [{ script: 'rm -r "$sn_private"', ...LOST }],
  "the private files are deleted by the script": [{ script: 'rm "$sn_private"/*', ...LOST }],
  "the script file is deleted": [{ script: 'rm "$sn_file"' }, { ...PROGRAM, stdout: "", ...LOST }],
  "a request that gets no reply": [{ script: "sn_replied[sn_id]=; return", ...LOST }],
  "a restricted shell": [{ script: "set -r", ...LOST }],
  "aliases named for reserved words": [{ script: "alias '{'=x '!'=y" }, OK, PROGRAM],
  "a script that ends in a backslash": [{ script: "echo a \\" }, OK],
  "the history holds no request": [
    { script: "set -o history -H" },
    OK,
    { script: "history", stdout: "" },
  ],
  noexec: [{ script: "echo a; set -n", stdout: "a\n", ...LOST }],
};

describeEachBash("scripts that meddle with the shell", (open, executable) => {
  for (const [name, steps] of Object.entries(CASES)) {
    test(name, async () => runSteps(await open(), steps));
  }

  test("a builtin given too many arguments ends the script", async () => {
    const code = plainStatus(executable, "shift 1 2");
    await runSteps(await open(), [
      { script: "true; shift 1 2; echo NO", code, stdout: "" },
      { script: "eval true; shift 1 2; echo NO", code, stdout: "" },
      OK,
    ]);
  });
});
