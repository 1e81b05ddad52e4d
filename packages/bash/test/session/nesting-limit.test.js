import { expect, test } from "vitest";
import { describeEachBash, runSteps } from "../support/sessions.js";

/** Runs `code` under `depth` calls, and would make the file `after` if any more ran. */
const nested = (depth, code) =>
  `f() { if (($1 > 1)); then f $(($1 - 1)); else ${code}; fi; touch after; }; f ${depth}\ntouch after`;

const STOPPED = { stopAt: "go", absent: "after" };

describeEachBash("FUNCNEST", (open) => {
  test.for([1, 5])(
    "at a limit of %i, a stop runs no more, and keeps the session",
    async (limit) => {
      const script = `FUNCNEST=${limit}; ${nested(limit, "echo go; sleep 60")}`;
      await runSteps(await open(), [{ script, ...STOPPED }]);
    },
  );

  test("at the limit, a failure under set -e ends only the script", async () => {
    const script = `FUNCNEST=5; set -e; ${nested(5, "(exit 7)")}`;
    await runSteps(await open(), [{ script, code: 7, absent: "after" }]);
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

  test("the lowest limit leaves every request working", async () => {
    const session = await open({ env: { A: "1" } });
    await runSteps(session, [
      { script: "FUNCNEST=1; return 3", code: 3 },
      { script: "echo $? $PWD", options: { cwd: "/" }, stdout: "3 /\n" },
    ]);
    expect(await session.shell.getEnv("A")).toBe("1");
  });
});
