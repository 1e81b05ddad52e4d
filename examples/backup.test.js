import { randomBytes } from "node:crypto";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { needs, onPath } from "../scripts/test/tools.js";

const BACKUP = fileURLToPath(new URL("backup.js", import.meta.url));

function prepare() {
  const cwd = mkdtempSync(join(tmpdir(), "backup-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const data = randomBytes(20 * 2 ** 20);
  mkdirSync(join(cwd, "my data"));
  writeFileSync(join(cwd, "my data", "large"), data);
  writeFileSync(join(cwd, "out.tgz"), "the last good backup");
  const backup = (env) =>
    execa(process.execPath, [BACKUP, "my data", "out.tgz"], { cwd, env, reject: false });
  return { cwd, data, backup };
}

function expectUntouched(cwd) {
  expect(readFileSync(join(cwd, "out.tgz"), "utf8")).toBe("the last good backup");
  expect(readdirSync(cwd)).not.toContain("out.tgz.partial");
}

describe("the backup", needs("bash", "linux"), () => {
  test("holds the folder, and has the hash that it prints", async () => {
    const { cwd, data, backup } = prepare();
    const { stdout } = await backup();
    expect((await execa("sha256sum", ["out.tgz"], { cwd })).stdout).toBe(stdout);
    await execa("tar", ["-xzf", "out.tgz"], { cwd });
    expect(readFileSync(join(cwd, "large")).equals(data)).toBe(true);
  });

  test("leaves the last one in place when tar fails half-way", async () => {
    const { cwd, backup } = prepare();
    const dying = `#!/bin/sh\n${onPath("tar")} "$@" | head -c 10000000\necho 'read error' >&2\nexit 2\n`;
    writeFileSync(join(cwd, "tar"), dying, { mode: 0o755 });
    const { exitCode, stderr } = await backup({ PATH: `${cwd}:${process.env.PATH}` });
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/code 2.*read error/s)]);
    expectUntouched(cwd);
  });

  test("does the same when the disk is full", async () => {
    const { cwd, backup } = prepare();
    symlinkSync("/dev/full", join(cwd, "out.tgz.partial"));
    const { exitCode, stderr } = await backup();
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining("ENOSPC")]);
    expectUntouched(cwd);
  });
});
