import { inspect } from "node:util";
import { bash } from "@shell-next/bash";
import { ProcessCommand, SessionScript, useShellSession } from "@shell-next/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { tempFolder } from "../support/sessions.js";
import { marked, pause } from "./support/processes.js";

const SEED = Number(process.env.SHELL_NEXT_SEED ?? 1);
const RUNS = Number(process.env.SHELL_NEXT_RUNS ?? 2000);

/** Each prints only its own tag. NEVER follows something that only a stop can end. */
const ENDING = {
  builtin: (tag) => new SessionScript(`echo ${tag}; echo ${tag} >&2`),
  program: (tag) => new ProcessCommand("echo", [tag]),
  brief: (tag) => new SessionScript(`sleep 0.002; echo ${tag}`),
  pipeline: (tag) => new SessionScript(`echo ${tag} | cat | cat`),
  substitution: (tag) => new SessionScript(`echo "$(sleep 0.001; echo ${tag})"`),
};
const ENDLESS = {
  sleeper: () => new ProcessCommand("sleep", ["600"]),
  waiter: (tag) => new SessionScript(`echo ${tag}; sleep 600; echo NEVER`),
  loop: (tag) =>
    new SessionScript(`f() { while :; do echo ${tag}; done; echo NEVER; }; f; echo NEVER`),
  forker: (tag) => new SessionScript(`while :; do /bin/echo ${tag} >&2; done; echo NEVER`),
  flood: (tag) => new SessionScript(`yes ${tag} | cat; echo NEVER`),
  subshell: (tag) => new SessionScript(`(echo ${tag}; sleep 600; echo NEVER); echo NEVER`),
  grouped: () => new SessionScript("timeout 600 sleep 600; echo NEVER"),
  job: (tag) => new SessionScript(`{ echo ${tag}; sleep 600; } & wait; echo NEVER`),
  expanding: () => new SessionScript('echo "NEVER$(sleep 600)"'),
};
const KINDS = { ...ENDING, ...ENDLESS };

/**
 * Bash's own words about a script that is being stopped: 4.4 reports a terminated program, and 5.2
 * complains, in one line or two, of a signal that comes while it parses a substitution.
 */
const NOTICE =
  /^\S+: (line 1: +\d+ Terminated |trap: line 2: unexpected EOF (.*\n\S+: eval: line 1: unexpected EOF )?).*\n/m;

const race = fc.record({
  kind: fc.constantFrom(...Object.keys(KINDS), ...Object.keys(ENDING)),
  by: fc.constantFrom("stop", "timeout", "abort"),
  isolated: fc.constantFrom(false, false, false, true),
  // From before the command starts to after it has exited, and densest at the start.
  delay: fc.oneof(fc.constant(0), fc.nat(400), fc.nat(3000), fc.nat(12_000)),
});

async function runRace(shell, command, { by, delay, isolated }) {
  const options = { isolated, timeouts: { softStop: 20_000 } };
  if (by === "timeout") return shell.run(command, { ...options, timeout: delay / 1000 || 0.001 });
  const controller = new AbortController();
  const handle = shell.submit(command, { ...options, signal: controller.signal });
  if (delay > 0) await pause(delay);
  if (by === "stop") return handle.stop();
  controller.abort();
  return handle.wait().catch((error) => error.result ?? Promise.reject(error));
}

for (const name of ["bash", "bash44", "bash53"]) {
  describe(`in ${name}`, needs(name, "linux"), () => {
    test("stops at any moment leave no hang, stray byte or process", {
      timeout: 900_000,
    }, async () => {
      const cwd = tempFolder();
      const config = { backend: bash({ executable: tools[name] }), cwd, env: { RACE_MARK: cwd } };
      const outcomes = new Set();
      let shell;
      let idle;
      try {
        const races = fc.sample(race, { seed: SEED, numRuns: RUNS, unbiased: true });
        for (const [index, plan] of races.entries()) {
          if (!shell?.isUsable) {
            await shell?.close();
            expect(marked(cwd)).toEqual([]);
            shell = await useShellSession(config);
            await shell.run(new SessionScript("kept=yes"));
            idle = marked(cwd);
          }
          const result = await runRace(shell, KINDS[plan.kind](`_${index}_`), plan);
          const about = inspect({ index, before: races[index - 1], plan, result });
          outcomes.add(result.outcome);
          expect(result.outcome, about).toMatch(
            plan.kind in ENDING ? /exited|stopped|timeout/ : /stopped|timeout/,
          );
          const notice = result.outcome === "exited" ? "" : NOTICE;
          for (const text of [result.stdoutStr(), result.stderrStr().replace(notice, "")]) {
            // A tail may start, and a stopped writer may end, in the middle of a line.
            const lines = text.split("\n");
            const own = `_${index}_`;
            const strays = lines.filter(
              (line, at) =>
                line !== own && !((at === 0 || at === lines.length - 1) && own.includes(line)),
            );
            expect(strays, about).toEqual([]);
          }
          if (result.outcome === "exited") expect(result.text(), about).toBe(`_${index}_`);
          expect(result.cleanup.contained, about).not.toBe(false);
          // Only a substitution in the shell itself may cost the session.
          if (plan.isolated || !/substitution|expanding/.test(plan.kind)) {
            expect(shell.isUsable, about).toBe(true);
          }
          if (!shell.isUsable) continue;
          const next = await shell.run(new SessionScript("echo $kept"), { timeout: 30_000 });
          expect([next.stdoutStr(), next.stderrStr()], about).toEqual(["yes\n", ""]);
          if (index % 10 === 0) expect(marked(cwd), about).toEqual(idle);
        }
      } finally {
        await shell?.close();
      }
      expect(marked(cwd)).toEqual([]);
      expect([...outcomes].sort()).toEqual(["exited", "stopped", "timeout"]);
    });
  });
}
