import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ProcessCommand, SessionScript } from "@shell-next/core";
import { describe, expect, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { describeEachBash, openSession, runSteps } from "../support/sessions.js";

const WAIT = "sh -c 'echo go >&9; exec sleep 60'";

/** Consumers that would make the file `after` if they saw the end of their input. */
const PIPELINES = [
  `${WAIT} | { read -r x; >after; }`,
  `${WAIT} | (while read -r x; do :; done; >after)`,
  `${WAIT} > >(read -r x; >after)`,
  `${WAIT} | cat | sh -c 'read -r x; : >after'`,
  `(set -m; ${WAIT} | { read -r x; >after; }; >after)`,
  `set -m; ${WAIT} | { read -r x; >after; }; >after`,
];

/** What a subshell may do to its signals, and whether its EXIT trap can still run. */
const TRAPS = [
  ["trap : HUP INT PIPE TERM", false],
  ["trap '>bye' EXIT; trap : HUP INT PIPE TERM USR1 USR2 ALRM", true],
  ["trap '>bye' EXIT; trap '' PIPE", true],
  ["trap '>bye' EXIT; trap '' PIPE VTALRM USR2", true],
  ["trap : PIPE VTALRM", false],
  ["trap '>bye' EXIT; trap '' PIPE FPE USR2", false],
  ["trap '>bye' EXIT; trap : {1..8} {10..16} {24..31}", false],
];

describeEachBash("a stop's signals", (open) => {
  test("reach every member of a pipeline before one sees another end", async () => {
    const session = await open();
    // A slow host gives each process time to act on the last signal before the next is sent.
    const { kill } = process;
    const slowly = vi.spyOn(process, "kill").mockImplementation((pid, signal) => {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3);
      return kill(pid, signal);
    });
    const steps = PIPELINES.flatMap((script) =>
      [true, false].map((isolated) => ({
        script: `{ ${script}; } 9>&1`,
        options: { isolated },
        stopAt: "go",
        absent: "after",
      })),
    );
    await runSteps(session, steps).finally(() => slowly.mockRestore());
  });

  test.each(TRAPS)("end a subshell after %s", async (traps, runsExitTrap) => {
    const session = await open();
    const body = `${traps}; ${WAIT}; >after`;
    for (const [script, isolated] of [
      [body, true],
      [`(${body})`, false],
      [`x=$(${body})`, false],
    ]) {
      const step = { script: `{ ${script}; } 9>&1`, options: { isolated }, stopAt: "go" };
      await runSteps(session, [{ script: "rm -f bye" }, { ...step, forced: false }]);
      expect(readdirSync(session.cwd), script).toEqual(runsExitTrap ? ["bye"] : []);
    }
  });
});

describe("a program that is asked to stop", needs("bash", "linux"), () => {
  test("gets one TERM if it ignores INT", async () => {
    const { shell, cwd } = await openSession();
    const program = `trap '' INT; trap 'echo TERM >>log' TERM; echo go; while :; do sleep .05; done`;
    const options = { timeouts: { softStop: 600 } };
    const handle = shell.submit(new ProcessCommand("sh", ["-c", program]), options);
    await handle.expect("go");
    await handle.stop();
    expect(readFileSync(join(cwd, "log"), "utf8")).toBe("TERM\n");
  });

  test("may take three seconds after INT, under the default settings", async () => {
    const program = "trap 'sleep 3; echo done; exit' INT; echo go; while :; do sleep .05; done";
    const step = { argv: ["sh", "-c", program], stopAt: "go", stdout: "go\ndone\n", forced: false };
    await runSteps(await openSession(), [step]);
  });
});

test(
  "closing 500 jobs takes a few signals each, and no force",
  needs("bash", "linux"),
  async () => {
    const { shell } = await openSession();
    for (let count = 0; count < 500; count++)
      await shell.background(new SessionScript("exec sleep 100"));
    const kill = vi.spyOn(process, "kill");
    const report = await shell.close();
    const signals = kill.mock.calls.length;
    kill.mockRestore();
    expect(report).toMatchObject({ forced: false, contained: true, errors: [] });
    expect(signals).toBeLessThan(500 * 10);
  },
);
