// A CI runner. A job's steps share one shell, and no step can end it. Jobs run in parallel, each from
// the state that the setup left. Usage: node ci-runner.js [pipeline.json]
import { readFile } from "node:fs/promises";
import { bash, script } from "@shell-next/bash";
import { SessionScript, useShellSession } from "@shell-next/core";

const file = process.argv[2] ?? new URL("ci-pipeline.json", import.meta.url);
const pipeline = JSON.parse(await readFile(file, "utf8"));

/** Prints a command's output as it comes, with a label, and gives its result. */
async function follow(label, handle) {
  try {
    for await (const line of handle.lines({ plain: true })) console.log(`[${label}] ${line}`);
  } catch (error) {
    console.log(`${label}: the rest of the log is lost: ${error.message}`);
  }
  return handle.wait();
}

/** Starts a step that runs until its session closes, and waits for the text that says it is ready. */
async function startService(shell, label, { run, ready }) {
  const service = await shell.background(new SessionScript(run));
  void follow(label, service).then(({ outcome, status }) => {
    if (outcome === "exited") console.log(`${label}: ended early, with code ${status.code}`);
  });
  return service.expect(ready, { timeout: 30_000 }).then(
    () => "ready",
    (error) => `failed: ${error.message}`,
  );
}

/**
 * Runs a step to its end. Being guarded, it leaves its variables and folder to the next, but not `set -e`.
 * The variables that it names in `secrets` are masked from then on.
 */
async function runStep(shell, label, { run, timeout = 600_000, secrets = [] }) {
  const step = new SessionScript(`set -eo pipefail\n${run}`);
  const result = await follow(label, shell.submit(step, { guarded: true, timeout }));
  for (const name of secrets) {
    // Unlike getEnv, this also finds a variable that is not exported.
    const print = script`set -- ${name}; printf %s "\${!1-}"`;
    const value = (await shell.run(print, { isolated: true, capture: { redact: false } })).text();
    if (value) shell.addSecret(value);
  }
  if (!result.stateKept) console.log(`${label}: its variables and folder were not kept`);
  if (result.success) return "passed";
  return `failed: ${result.outcome === "exited" ? `code ${result.status.code}` : result.outcome}`;
}

/** Runs steps in order. After a failure, only those marked `always` still run. */
async function runSteps(shell, job, steps) {
  let passed = true;
  for (const step of steps) {
    const label = `${job}/${step.name}`;
    const start = step.ready ? startService : runStep;
    const verdict = passed || step.always ? await start(shell, label, step) : "skipped";
    console.log(`${label}: ${verdict}`);
    passed &&= !verdict.startsWith("failed");
  }
  return passed;
}

/** Runs a job in a copy of the session, which takes the job's services with it when it closes. */
async function runJob(shell, [name, steps]) {
  const fork = await shell.fork();
  return runSteps(fork, name, steps).finally(() => fork.close());
}

const config = {
  backend: bash(),
  secrets: (pipeline.secrets ?? []).flatMap((name) => process.env[name] ?? []),
  capture: { redact: true },
  defaults: { mergeStderr: true },
};

await useShellSession(config, async (shell) => {
  const isSetUp = await runSteps(shell, "setup", pipeline.setup ?? []);
  const jobs = isSetUp ? Object.entries(pipeline.jobs) : [];
  // A job that cannot even start must not keep the cleanup from running.
  const passed = await Promise.all(jobs.map((job) => runJob(shell, job).catch(console.error)));
  const isCleanedUp = await runSteps(shell, "cleanup", pipeline.cleanup ?? []);
  process.exitCode = [isSetUp, ...passed, isCleanedUp].every(Boolean) ? 0 : 1;
});
