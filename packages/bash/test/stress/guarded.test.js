import { readdirSync } from "node:fs";
import { inspect } from "node:util";
import { argv, SessionScript } from "@shell-next/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { openSession, tempFolder } from "../support/sessions.js";
import { marked } from "./support/processes.js";

const SEED = Number(process.env.SHELL_NEXT_SEED ?? 1);
const RUNS = Number(process.env.SHELL_NEXT_RUNS ?? 5000);

/** Each way to end, and whether the changes then persist. Those with `go` wait for the host. */
const ENDINGS = [
  [":", true],
  ["false", true],
  ["exit", true],
  ["exit 3", true],
  ["test -f missing || exit 1", true],
  ["trap 'exit 4' ERR; set -E; false", true],
  ["set -e; false", true],
  ["kill 0", true],
  ["sh -c 'kill 0'", true],
  ["echo go; sleep 600", true, "stop"],
  ["builtin exit 5", false],
  ["exec true", false],
  ["exec no-such-program", false],
  ["set -u; echo $TYPO", false],
  [": ${MISSING:?}", false],
  ["set -e; . ./missing", false],
  ["set -o posix; readonly r=1; r=2", false],
  ["trap : ERR; set -e; false", false],
  ["trap - TERM; kill 0", false],
  ["kill -9 0", false],
  ["kill -9 $$", false],
  ["ulimit -c 0; kill -SEGV $$", false],
  // The kernel's out-of-memory killer sends KILL from outside, as the host does here.
  ["echo $$ go; while :; do :; done", false, "kill"],
  ["trap '' INT TERM; echo go; sleep 600", false, "force"],
];

const PLACES = [
  (code) => code,
  (code) => `end() { local v=shadow; ${code}; }; end`,
  (code) => `eval '${code.replaceAll("'", "'\\''")}'`,
  (code) => `for i in 1; do ${code}; done`,
];

const plan = fc.record({
  ending: fc.constantFrom(...ENDINGS),
  place: fc.constantFrom(...PLACES),
  settings: fc.subarray([
    "set -f -o pipefail",
    "shopt -s nullglob",
    "trap : EXIT",
    "trap : USR1 DEBUG",
  ]),
});

/** Changes each part of the state that persists, to something that names `n`. */
const change = (n) =>
  `v=${n}; list=(a ${n}); declare -gA map=([k]=${n}); export E=${n}; f() { echo ${n}; }; alias a='echo ${n}'; cd ../d${n % 7}`;
const expected = (n) => `${n} ${n} ${n} ${n} d${n % 7}\n${n}\n${n}\n`;
const SHOW =
  '[[ ${E@a} == x ]] && echo "$v ${list[1]} ${map[k]} $E ${PWD##*/}"; f; a; set +o; shopt -p; trap -p';

async function runPlan(shell, text, action) {
  const timeouts = { softStop: action === "force" ? 1 : 30_000 };
  const handle = shell.submit(new SessionScript(text), {
    guarded: true,
    timeout: 60_000,
    timeouts,
  });
  if (!action) return handle.wait();
  const { before } = await handle.expect("go");
  if (action !== "kill") return handle.stop();
  process.kill(Number(before), "SIGKILL");
  return handle.wait();
}

for (const [name, runs] of [
  ["bash", RUNS],
  ["bash44", RUNS / 20],
  ["bash51", RUNS / 20],
  ["bash53", RUNS / 20],
]) {
  describe(`in ${name}`, needs(name, "linux"), () => {
    test("a guarded script leaves exactly the new state or the old one", {
      timeout: 900_000,
    }, async () => {
      const mark = tempFolder();
      const { shell, run, text } = await openSession({ env: { GUARD_MARK: mark } }, tools[name]);
      const folder = await text(
        `echo $sn_private; mkdir d{0..6}; cd d0; trap 'echo usr2' USR2; ${change(0)}`,
      );
      const job = await shell.background(argv`cat`, { stdin: "manual" });
      const settings = (await run(SHOW)).stdoutStr().slice(expected(0).length);
      const usage = () => ({
        processes: marked(mark).length,
        descriptors: readdirSync("/proc/self/fd").length,
        files: readdirSync(folder).length,
      });
      const atStart = usage();
      let current = 0;
      for (const [index, next] of fc
        .sample(plan, { seed: SEED, numRuns: runs, unbiased: true })
        .entries()) {
        const [ending, isKept, action] = next.ending;
        const script = [change(index + 1), ...next.settings, next.place(ending)].join("\n");
        const result = await runPlan(shell, script, action);
        const about = inspect({ script, result, stderr: result.stderrStr() });
        expect([result.outcome, result.stateKept], about).toEqual([
          /stop|force/.test(action) ? "stopped" : "exited",
          isKept,
        ]);
        if (isKept) current = index + 1;
        expect((await run(SHOW)).stdoutStr(), about).toBe(expected(current) + settings);
      }
      await expect.poll(() => usage().processes).toBe(atStart.processes);
      // A few pipes are kept for reuse.
      expect(usage().descriptors).toBeLessThan(atStart.descriptors + 20);
      expect(usage().files).toBeLessThan(atStart.files + 30);
      await job.sendline("alive");
      await job.expect("alive");
      expect(await shell.close()).toMatchObject({ contained: true });
      expect(marked(mark)).toEqual([]);
    });
  });
}
