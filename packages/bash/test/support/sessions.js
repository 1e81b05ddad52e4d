import { spawnSync } from "node:child_process";
import {
  existsSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bash } from "@shell-next/bash";
import { ProcessCommand, SessionScript, useShellSession } from "@shell-next/core";
import { describe, expect, onTestFinished } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";

/** Says on stderr and stdout that it runs, and then exits normally when it is asked to stop. */
export const SLOW = `slow() { sh -c 'trap "exit 0" INT TERM; echo go >&9; while :; do sleep .05; done'; }; exec 9>&1`;

/** A folder that goes when the test ends. */
export function tempFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "bash-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Opens a session in an empty folder; it is closed when the test ends. */
export async function openSession(config = {}, executable = undefined) {
  const cwd = tempFolder();
  const shell = await useShellSession({ backend: bash({ executable }), cwd, ...config });
  onTestFinished(() => shell.close());
  const run = (text, options) => shell.run(new SessionScript(text), options);
  const text = async (script, options) => (await run(script, { check: true, ...options })).text();
  return { shell, cwd, run, text };
}

/** Registers tests for the machine's Bash, and for 4.4, 5.1 and 5.3, whose traps each behave differently. */
export function describeEachBash(title, register) {
  for (const tool of ["bash", "bash44", "bash51", "bash53"]) {
    describe(`${title} (${tool})`, needs(tool), () => {
      register((config) => openSession(config, tools[tool]), tools[tool]);
    });
  }
}

/** The status of a script under `bash file`. */
export function plainStatus(executable, script) {
  const cwd = tempFolder();
  writeFileSync(join(cwd, "plain"), script);
  return spawnSync(executable, ["plain"], { cwd }).status;
}

/** Whether a process runs. A zombie does not. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** Runs one step. `stopAt` stops it once that text is on stdout, however slow the machine is. */
async function runStep(shell, step) {
  const command = step.argv
    ? new ProcessCommand(step.argv[0], step.argv.slice(1))
    : new SessionScript(step.script);
  const options = { timeout: step.timeout, ...step.options };
  if (step.stopAt === undefined) return shell.run(command, options);
  return shell.command(command, options, async (handle) => {
    await handle.expect(step.stopAt);
    await new Promise((resolve) => setTimeout(resolve, 50));
    await handle.stop();
  });
}

/** Runs steps in one session, and checks each against what it expects. "any" accepts anything. */
export async function runSteps({ shell, cwd }, steps) {
  for (const step of steps) {
    const result = await runStep(shell, step);
    const label = `${step.script ?? step.argv}\n${result.stderrStr()}${result.cleanup.errors.join()}`;
    const { outcome = step.stopAt === undefined ? "exited" : "stopped", usable = true } = step;
    const { code = outcome === "exited" ? 0 : "any" } = step;
    if (outcome !== "any") expect(result.outcome, label).toBe(outcome);
    if (code === "nonzero") expect(result.status.code, label).toBeGreaterThan(0);
    else if (code !== "any") expect(result.status.code, label).toBe(code);
    if (usable !== "any") expect(shell.isUsable, label).toBe(usable);
    if ("stdout" in step) expect(result.stdoutStr(), label).toBe(step.stdout);
    if ("stderr" in step) expect(result.stderrStr(), label).toBe(step.stderr);
    if ("stderrHas" in step) expect(result.stderrStr(), label).toContain(step.stderrHas);
    if ("stderrLacks" in step) expect(result.stderrStr(), label).not.toContain(step.stderrLacks);
    if ("absent" in step) expect(existsSync(join(cwd, step.absent)), label).toBe(false);
    if ("kept" in step) expect(result.stateKept, label).toBe(step.kept);
    if ("forced" in step) expect(result.cleanup.forced, label).toBe(step.forced);
    if (["timeout", "stopped"].includes(outcome))
      expect(result.cleanup.contained, label).toBe(shell.capabilities.processContainment);
  }
}
