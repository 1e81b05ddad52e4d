import { SessionBrokenError } from "@shell-next/core";
import { expect, test } from "vitest";
import { describeEachBash, runSteps } from "../support/sessions.js";

/** Runs `code` under `depth` calls, and would make the file `after` if any more ran. */
const nested = (depth, code) =>
  `f() { if (($1 > 1)); then f $(($1 - 1)); else ${code}; fi; touch after; }; f ${depth}\ntouch after`;

const STOPPED = { stopAt: "go", absent: "after" };
const LOST = { outcome: "session_lost", usable: false };

describeEachBash("FUNCNEST", (open) => {
  test.for([1, 5])("at a limit of %i, a stop runs no more", async (limit) => {
    const script = `FUNCNEST=${limit}; ${nested(limit, "echo go; sleep 60")}`;
    await runSteps(await open(), [{ script, ...STOPPED, usable: false }]);
  });

  test("at the limit, a failure under set -e ends the shell with its status", async () => {
    const script = `FUNCNEST=5; set -e; ${nested(5, "(exit 7)")}`;
    await runSteps(await open(), [{ script, code: 7, absent: "after", ...LOST }]);
  });

  test("below the limit, the session and the limit last", async () => {
    await runSteps(await open(), [
      { script: "set -u; readonly FUNCNEST=8" },
      { script: nested(5, "echo go; sleep 60"), ...STOPPED },
      { script: `set -e; ${nested(5, "(exit 7)")}`, code: 7, absent: "after" },
      { argv: ["pwd"], options: { cwd: "/", env: { A: "1" } }, stdout: "/\n" },
      { script: "set +e; eval :; echo $FUNCNEST", stdout: "8\n" },
    ]);
  });

  test("a request that the shell drops breaks the session, and does not hang", async () => {
    const { shell, run } = await open();
    await run("FUNCNEST=1");
    await expect(shell.getEnv("HOME")).rejects.toThrow(SessionBrokenError);
    expect(shell.isUsable).toBe(false);
  });

  test("a shell that cannot tidy after a script is not used again", async () => {
    await runSteps(await open(), [{ script: "FUNCNEST=1; return 3", ...LOST }]);
  });
});
