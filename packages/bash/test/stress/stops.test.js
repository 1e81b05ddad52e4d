import { readdirSync } from "node:fs";
import { inspect } from "node:util";
import { SessionScript } from "@shell-next/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { openSession } from "../support/sessions.js";
import { loadOneCore, pause } from "./support/processes.js";

const SEED = Number(process.env.SHELL_NEXT_SEED ?? 1);
/** For each of the four Bashes. */
const RUNS = Number(process.env.SHELL_NEXT_RUNS ?? 1250);
/** Sessions at once, since a stop mostly waits. */
const SESSIONS = 5;

/** Only a stop can end these. */
const WAITS = [
  "sleep 600",
  "sh -c 'trap \"exit 0\" INT TERM; while :; do sleep 1; done'",
  "read -r x <&8",
  "sleep 600 & wait $!",
];

/** Each puts code that never ends before something that would make the file `after`. */
const WRAPPERS = [
  (code) => `{ ${code}; } | { read -r x; >after; }`,
  (code) => `{ ${code}; } | (while read -r x; do :; done; >after)`,
  (code) => `{ ${code}; } | cat | sh -c 'read -r x; : >after'`,
  (code) => `echo | { ${code}; >after; }`,
  (code) => `{ ${code}; } > >(read -r x; >after)`,
  (code) => `{ read -r x; >after; } < <(${code})`,
  (code) => `( ${code}; >after )`,
  (code) => `( trap : HUP INT PIPE TERM; ${code}; >after )`,
  (code) => `( trap '' PIPE; ${code}; >after )`,
  (code) => `( trap : EXIT; ${code} ) || >after`,
  (code) => `: >"after$( ${code} )"`,
  (code) => `x=$( trap : INT PIPE TERM; ${code}; >after )`,
  (code, depth) => `f${depth}() { ${code}; >after; }; f${depth}`,
  (code) => `until ${code}; do >after; done`,
];

const plan = fc.record({
  wait: fc.constantFrom(...WAITS),
  wrappers: fc.array(fc.constantFrom(...WRAPPERS), { minLength: 1, maxLength: 3 }),
  options: fc.constantFrom({}, {}, { isolated: true }, { guarded: true }),
  // From while its processes are being forked to when they all wait.
  delay: fc.oneof(fc.nat(3000), fc.nat(20_000)),
});

for (const name of ["bash", "bash44", "bash51", "bash53"]) {
  describe(`in ${name}, with a core busy`, needs(name, "linux"), () => {
    test("a stop of pipelines, subshells and substitutions runs nothing further", {
      timeout: 900_000,
    }, async () => {
      loadOneCore();
      const plans = fc.sample(plan, {
        seed: SEED + name.length + Number(name.at(-1) === "1"),
        numRuns: RUNS,
        unbiased: true,
      });
      let lost = 0;
      const work = async () => {
        let session;
        for (let next = plans.pop(); next; next = plans.pop()) {
          if (!session?.shell.isUsable) session = await openSession({}, tools[name]);
          const code = next.wrappers.reduce((inner, wrap, depth) => wrap(inner, depth), next.wait);
          const script = new SessionScript(`{ ${code}; >after; } 8<&0`);
          const handle = session.shell.submit(script, {
            ...next.options,
            stdin: "manual",
            timeouts: { softStop: 30_000 },
          });
          await pause(next.delay);
          const result = await handle.stop();
          const about = inspect({
            code,
            ...next.options,
            delay: next.delay,
            stderr: result.stderrStr(),
            cleanup: result.cleanup,
          });
          expect(
            [result.outcome, result.cleanup.contained, readdirSync(session.cwd)],
            about,
          ).toEqual(["stopped", true, []]);
          if (!session.shell.isUsable) lost++;
          // Only a substitution in the shell itself may cost an unguarded command its session.
          if (Object.keys(next.options).length > 0 || !code.includes("$("))
            expect(session.shell.isUsable, about).toBe(true);
        }
      };
      await Promise.all(Array.from({ length: SESSIONS }, work));
      expect(lost).toBeLessThan(RUNS / 50);
    });
  });
}
