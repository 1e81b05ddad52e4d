import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { needs } from "../scripts/test/tools.js";

/** Runs an example as a user would, on the built packages. */
const run = (name, args = [], options = {}) =>
  execa(process.execPath, [fileURLToPath(new URL(name, import.meta.url)), ...args], {
    lines: true,
    ...options,
  });

test("the quickstart does its job", needs("bash", "git"), async () => {
  expect((await run("quickstart.js")).stdout).toEqual([
    "commit: It's only $(text)",
    "commit: Typed at a prompt",
    "Command `git checkout no-such-branch` failed with code 1",
    expect.stringContaining("no-such-branch"),
    "timeout, having printed: started",
    "3 commits",
  ]);
});

test("the Python REPL answers through a terminal", needs("bash", "python3"), async () => {
  expect((await run("python-repl.js")).stdout).toEqual([
    "18446744073709551616",
    "132",
    "13",
    "KeyboardInterrupt",
  ]);
});
