import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { openSession, runSteps, SLOW } from "../support/sessions.js";

/** Bash 5.3's substitutions, which run in the shell itself. */
const FORMS = {
  "${ ...; }": (code) => `\${ ${code}; }`,
  "${| ...; }": (code) => `\${| ${code}; }`,
};

/** Each would make the file `after` if any more of it ran. `code` is where it ends. */
const places = (form, code) => ({
  "an argument": `touch "after${form(code)}"`,
  "a redirection": `: >"after${form(code)}"`,
  "an assignment": `x=${form(code)}; touch after`,
  "a function": `f() { touch "after${form(code)}"; }; f`,
  "a function that it calls": `g() { ${code}; }; f() { touch "after${form("g")}"; }; f`,
  "a file that it sources": `echo '${code}' >lib; touch "after${form(". ./lib")}"`,
  "code that the host never saw": `tr @ '$' >lib <<'END'
f() { touch "after${form(code).replace("$", "@")}"; }
END
. ./lib; f`,
  "another of its kind": `touch "after${form(`: ${form(code)}; touch after`)}"`,
  "redirected output": `touch "after${form(`{ ${code}; } >/dev/null 3>/dev/null`)}"`,
  "a shell with few descriptors": `ulimit -n 100; touch "after${form(code)}"`,
  "a shell that closed its high descriptors": `exec 255>&-; touch "after${form(code)}"`,
  "a shell that holds descriptor 254": `exec 254>lock; touch "after${form(code)}"`,
  "a shell without local or read": `enable -n local read; touch "after${form(code)}"`,
});

const open = () => openSession({}, tools.bash53);

for (const [title, form] of Object.entries(FORMS)) {
  describe(title, needs("bash53"), () => {
    const ways = { "a program": "slow", builtins: "echo go >&9; while :; do :; done" };
    for (const [way, code] of Object.entries(ways)) {
      test.for(Object.entries(places(form, code)))(
        `a stop of ${way} runs no more, in %s`,
        async ([, script]) => {
          const step = { stopAt: "go", code: null, absent: "after", usable: false };
          await runSteps(await open(), [{ script: `${SLOW}\n${script}`, ...step }]);
        },
      );
    }

    test.for(Object.entries(places(form, "(exit 7); :")))(
      "a failure under set -e runs no more, in %s",
      async ([, text]) => {
        const script = `set -e; shopt -s inherit_errexit\n${text}`;
        await runSteps(await open(), [
          { script, code: 7, absent: "after", outcome: "session_lost", usable: false },
        ]);
      },
    );

    test("a stop at any moment never shows the command a value that was cut short", async () => {
      const script = `while :; do [[ ${form(":; REPLY=x; echo x")} ]] || : >after; done >/dev/null`;
      for (let timeout = 1; timeout <= 40; timeout++) {
        const { shell, run, cwd } = await open();
        const { outcome } = await run(script, { timeout: timeout / 8 });
        expect([outcome, readdirSync(cwd)]).toEqual(["timeout", []]);
        await shell.close();
      }
    });

    test("costs no session once it is over, or in a subshell", async () => {
      const inside = `touch "after${form("slow")}"`;
      const stopped = { stopAt: "go", absent: "after", forced: false };
      await runSteps(await open(), [
        { script: `f() { x=${form("echo go; REPLY=go")}; echo go; sleep 60; }; f`, ...stopped },
        { script: `${SLOW}; (${inside})`, ...stopped },
        { script: `${SLOW}; ${inside}`, options: { isolated: true }, ...stopped },
        { script: `set -e; x=${form("false; :")}; echo on`, stdout: "on\n" },
        { script: `f() { read -r <<<text; x=${form("(exit 3)")}; }; f`, code: 3 },
      ]);
    });
  });
}
