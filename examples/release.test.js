import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { bash } from "@shell-next/bash";
import { argv, InputPlan, useShellSession } from "@shell-next/core";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { needs } from "../scripts/test/tools.js";

const RELEASE = [fileURLToPath(new URL("release.js", import.meta.url)), "minor"];
const QUESTION = "Tag v1.1.0 with demo-1.1.0.tgz (1 files)? [y/N] ";

/** Gives the answer through a pipe. */
const piping = (input) => async (cwd) =>
  (await execa(process.execPath, RELEASE, { cwd, input, lines: true })).stdout;

/** Types the answer at a real terminal. */
const typing = (keys) => (cwd) =>
  useShellSession({ backend: bash(), cwd }, async (shell) => {
    const stdin = new InputPlan([
      { expect: "[y/N] " },
      { send: keys },
      { expect: /Tagged|Nothing/ },
    ]);
    const options = { terminal: true, stdin, check: true, timeout: 50_000 };
    return (await shell.run(argv`${process.execPath} ${RELEASE}`, options)).lines({ plain: true });
  });

async function release(answer) {
  const cwd = mkdtempSync(join(tmpdir(), "release-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const git = async (...args) => (await execa("git", args, { cwd })).stdout;
  writeFileSync(
    join(cwd, "package.json"),
    '{"name":"demo","version":"1.0.0","scripts":{"test":"echo tested"}}\n',
  );
  await git("init", "--quiet");
  await git("config", "user.name", "example");
  await git("config", "user.email", "example@example.com");
  await git("add", ".");
  await git("commit", "-m", "Start");
  return {
    stdout: await answer(cwd),
    tags: await git("tag"),
    status: await git("status", "--porcelain"),
    files: readdirSync(cwd),
  };
}

describe("the release script", needs("bash", "git"), () => {
  test("packs and tags when the user types yes", async () => {
    const { stdout, tags } = await release(typing("y\r"));
    expect([stdout.slice(-2), tags]).toEqual([[`${QUESTION}y`, "Tagged v1.1.0"], "v1.1.0"]);
  });

  test("cleans up when the user presses Ctrl-C at the question", async () => {
    expect(await release(typing("\x03"))).toMatchObject({ tags: "", status: "" });
  });

  test("packs and tags when yes is piped in", async () => {
    const { stdout, tags, files } = await release(piping("y\n"));
    expect(stdout).toContain("tested");
    expect(stdout.at(-1)).toBe(`${QUESTION}Tagged v1.1.0`);
    expect([tags, files.includes("demo-1.1.0.tgz")]).toEqual(["v1.1.0", true]);
  });

  test("leaves no trace when there is no answer", async () => {
    expect(await release(piping(""))).toMatchObject({ tags: "", status: "" });
  });
});
