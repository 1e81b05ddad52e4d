import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { needs, tools } from "../../../../../scripts/test/tools.js";
import { stateLoader } from "../../../src/state/load.js";
import { parseState } from "../../../src/state/parse.js";
import { WRITE_FINAL_STATE, WRITE_STATE } from "../../../src/state/write.js";
import { quote } from "../../../src/syntax/quote.js";
import { tempFolder } from "../../support/sessions.js";

const WRITERS = `sn_write=${quote(WRITE_STATE)} sn_write_final=${quote(WRITE_FINAL_STATE)}`;

/** Prints the state, in a script that `runBash` runs. */
export const WRITE = '\\builtin eval "$sn_write"';

export const BASHES = ["bash", "bash44", "bash51", "bash53"];

/** Runs a script, one character a byte, in a bare Bash that has the writer. */
export function runBash(executable, script, { env, cwd = tempFolder() } = {}) {
  const file = join(tempFolder(), "script");
  writeFileSync(file, `${WRITERS}\n${script}\n`, "latin1");
  const options = { cwd, env: { PATH: "/usr/bin:/bin", ...env }, maxBuffer: 1 << 28 };
  return spawnSync(executable, [file], { ...options, timeout: 50_000 });
}

/** Registers tests for each Bash, with helpers that write a state out of it and load one into it. */
export function describeEachShell(title, register) {
  for (const tool of BASHES) {
    const executable = tools[tool];
    const load = (state, script, options) => {
      const file = join(tempFolder(), "state");
      writeFileSync(file, stateLoader(state));
      return runBash(executable, `\\builtin . <(cat ${file}) || exit\n${script}`, options);
    };
    describe(`${title} (${tool})`, needs(tool), () => {
      register({
        tool,
        load,
        stateAfter: (script, options) =>
          parseState(runBash(executable, `${script}\n${WRITE}`, options).stdout),
        finalState: (script) =>
          parseState(runBash(executable, `trap "$sn_write_final" EXIT\n${script}`).stdout),
        reloaded: (state, options) => parseState(load(state, WRITE, options).stdout),
        outputWith(state, script, options) {
          const { stdout, stderr } = load(state, script, options);
          expect(stderr.toString()).toBe("");
          return stdout.toString("latin1");
        },
      });
    });
  }
}

/** A state's variables by name, with each array's elements in one order. */
export function variablesOf(state) {
  return Object.fromEntries(
    state.variables.map(({ name, attributes, value }) => [
      name,
      {
        attributes: [...attributes].sort().join(""),
        value: Array.isArray(value) ? new Map(value) : value,
      },
    ]),
  );
}
