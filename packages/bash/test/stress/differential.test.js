import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { bash } from "@shell-next/bash";
import { SessionScript, useShellSession } from "@shell-next/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { tempFolder } from "../support/sessions.js";
import { scripts } from "./support/scripts.js";

const SEED = Number(process.env.SHELL_NEXT_SEED ?? 1);
const RUNS = Number(process.env.SHELL_NEXT_RUNS ?? 250);
const ENV = { PATH: process.env.PATH, LC_ALL: "C" };

/** Bash starts its own messages with the name of the file, which is the one thing that must differ. */
const withoutName = (text) => text.replace(/\S+: (line \d+: )/g, "$1");

/** Runs `bash file` on pipes, as a session does: on a file or a socket, >/dev/stderr is not the same. */
async function runPlain(executable, text, folder) {
  writeFileSync(join(folder, "script"), text);
  const line = `{ "$0" ../script </dev/null 2>&1 >&3 3>&- | cat >../err; echo "$\{PIPESTATUS[0]}" >../code; } 3>&1 | cat`;
  const { stdout } = await promisify(execFile)(executable, ["--norc", "-c", line, executable], {
    cwd: join(folder, "plain"),
    env: ENV,
  });
  const [stderr, code] = ["err", "code"].map((name) => readFileSync(join(folder, name), "utf8"));
  return { stdout: withoutName(stdout), stderr: withoutName(stderr), code: Number(code) };
}

function runInSession(executable, text, folder, isolated) {
  const config = { backend: bash({ executable }), cwd: folder, env: ENV, inheritEnv: false };
  return useShellSession(config, async (shell) => {
    const result = await shell.run(new SessionScript(text), { isolated, timeout: 30_000 });
    // A script may end its shell, as it would end `bash file`. If it did not, the shell must still answer.
    if (result.outcome !== "session_lost") {
      const next = await shell.run(new SessionScript("echo next"), { timeout: 30_000 });
      expect([result.outcome, next.stdoutStr()], text).toEqual(["exited", "next\n"]);
    }
    const [stdout, stderr] = [result.stdoutStr(), result.stderrStr()].map(withoutName);
    return { stdout, stderr, code: result.status.code };
  });
}

for (const name of ["bash", "bash44", "bash53"]) {
  describe(`in ${name}`, needs(name), () => {
    test.for([
      ["a script", false],
      ["an isolated script", true],
    ])("%s does what `bash file` does", { timeout: 600_000 }, async ([, isolated]) => {
      const root = tempFolder();
      let run = 0;
      const property = fc.asyncProperty(scripts, async (text) => {
        const folder = join(root, `${run++}`);
        for (const part of ["plain", "session"]) mkdirSync(join(folder, part), { recursive: true });
        const [actual, expected] = await Promise.all([
          runInSession(tools[name], text, join(folder, "session"), isolated),
          runPlain(tools[name], text, folder),
        ]);
        expect(actual).toEqual(expected);
      });
      await fc.assert(property, { seed: SEED + Number(isolated), numRuns: RUNS });
    });
  });
}
