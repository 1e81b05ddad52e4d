import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { needs } from "../scripts/test/tools.js";

const RUNNER = fileURLToPath(new URL("ci-runner.js", import.meta.url));

/** Runs a pipeline, or else the sample, in an empty folder and on the built packages. */
async function run(pipeline) {
  const cwd = mkdtempSync(join(tmpdir(), "ci-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  if (pipeline) writeFileSync(join(cwd, "pipeline.json"), JSON.stringify(pipeline));
  const args = pipeline ? [RUNNER, "pipeline.json"] : [RUNNER];
  const { stdout, stderr, exitCode } = await execa(process.execPath, args, {
    cwd,
    env: { DEPLOY_KEY: "first line\nsecond line" },
    lines: true,
    reject: false,
  });
  expect(stderr).toEqual([]);
  return { exitCode, stdout, of: (job) => stdout.filter((line) => line.includes(`${job}/`)) };
}

describe("the CI runner", needs("bash"), () => {
  test("shares state, masks its token, survives a failing step and cleans up", async () => {
    const { exitCode, stdout, of } = await run();
    expect(of("unit")).toEqual([
      "unit/build: passed",
      "[unit/test] hello unit",
      "[unit/test] unit with ***",
      "unit/test: passed",
    ]);
    expect(of("lint")).toEqual([
      "[lint/check] hello lint",
      "lint/check: failed: code 3",
      "lint/publish: skipped",
      "[lint/report] lint is over",
      "lint/report: passed",
    ]);
    expect(stdout).toContain("setup/queue: ready");
    expect(stdout.join("\n")).not.toContain("token-");
    const [, workspace] = of("cleanup")[0].match(/removed (.+)/);
    expect([existsSync(workspace), exitCode]).toEqual([false, 1]);
  });

  test("masks a secret of the host's, and loses no line of a long log", async () => {
    const { stdout } = await run({
      secrets: ["DEPLOY_KEY", "NOT_SET"],
      jobs: { a: [{ name: "log", run: "echo \"key: ${DEPLOY_KEY##*$'\\n'}\"; seq 50000" }] },
    });
    expect([stdout[0], stdout.at(-2), stdout.length]).toEqual([
      "[a/log] key: ***",
      "[a/log] 50000",
      50_002,
    ]);
  });

  test("masks a variable that is not exported, and says what it loses", async () => {
    const { exitCode, stdout } = await run({
      setup: [
        { name: "login", run: "key=hunter2222", secrets: ["key"] },
        { name: "long", run: "head -c 17000000 /dev/zero | tr '\\0' x" },
        { name: "service", run: "echo up; exit 3", ready: "up" },
        { name: "exec", run: "key=other; exec sleep 0.5" },
      ],
      jobs: {},
      cleanup: [{ name: "show", run: "echo $key" }],
    });
    expect(stdout).toEqual(
      expect.arrayContaining([
        expect.stringContaining("setup/long: the rest of the log is lost"),
        "setup/service: ended early, with code 3",
        "setup/exec: its variables and folder were not kept",
        "[cleanup/show] ***",
      ]),
    );
    expect(exitCode).toBe(0);
  });

  test("runs jobs at the same time, and apart", async () => {
    const job = (name, meet) => [
      { name: "set", run: `owner=${name}` },
      { name: "meet", run: `${meet}; echo "$owner"` },
    ];
    // Each end of a FIFO waits for the other, so neither job can finish alone.
    const { exitCode, stdout } = await run({
      setup: [{ name: "fifo", run: "mkfifo meeting" }],
      jobs: { a: job("a", ": >meeting"), b: job("b", ": <meeting") },
    });
    expect(stdout).toEqual(expect.arrayContaining(["[a/meet] a", "[b/meet] b"]));
    expect(exitCode).toBe(0);
  });

  test.each([
    [{ run: "false; echo unreachable" }, "code 1"],
    [{ run: "set -u; echo $typo" }, "code"],
    [{ run: "sleep 600", timeout: 100 }, "timeout"],
    [{ run: "echo crashed", ready: "listening" }, ""],
  ])("cleans up with the earlier state after %j", async (step, reason) => {
    const { exitCode, stdout } = await run({
      setup: [
        { name: "state", run: "release=r1" },
        { name: "bad", ...step },
      ],
      jobs: { never: [{ name: "run", run: "echo unreachable" }] },
      cleanup: [{ name: "undo", run: "echo undoing $release" }],
    });
    expect(stdout.join("\n")).toContain(`setup/bad: failed: ${reason}`);
    expect(stdout.join("\n")).not.toContain("unreachable");
    expect([stdout.at(-2), exitCode]).toEqual(["[cleanup/undo] undoing r1", 1]);
  });
});
