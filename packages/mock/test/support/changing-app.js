import { randomBytes, randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { useShellSession } from "@shell-next/core";
import { expect } from "vitest";
import { program, script } from "./sessions.js";

/** An app for Bash that makes new ids, times and a new folder on each run, and checks what comes back. */
export async function changingApp(config) {
  const folder = await mkdtemp(join(tmpdir(), "build-"));
  const [id, other, given] = [randomUUID(), randomUUID(), randomUUID()];
  const [hex, stamp, epoch] = [
    `a1${randomBytes(5).toString("hex")}`,
    new Date().toISOString(),
    Date.now(),
  ];
  try {
    await useShellSession({ ...config, env: { RUN: `run-${given}` } }, async (shell) => {
      const text = async (command, options) => (await shell.run(command, options)).text();
      expect(await text(script('echo "$RUN"'))).toBe(`run-${given}`);
      expect(await text(program("pwd"), { cwd: folder })).toBe(folder);
      await shell.chdir(folder);
      expect(await shell.getCwd()).toBe(folder);
      expect(await text(script(`echo ${stamp} ${epoch} > ${id}.log`))).toBe("");
      expect(await text(script('basename "$PWD"; ls; cat *'))).toBe(
        `${basename(folder)}\n${id}.log\n${stamp} ${epoch}`,
      );
      expect(await text(program("cat"), { input: `{"id":"${other}"}` })).toBe(`{"id":"${other}"}`);
      await shell.setEnv("TAG", hex);
      expect([await shell.getEnv("TAG"), (await shell.getEnv()).TAG]).toEqual([hex, hex]);
      const made = await text(program("mktemp", "-p", folder));
      expect(await text(program("rm", "-v", made, `${id}.log`))).toContain(made);
    });
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** Has workers share jobs that differ only in their ids, state or input, and checks each job's output. */
export async function poolApp(config, { workers, jobs }) {
  const queue = [...jobs];
  const work = async (shell) => {
    for (let job = queue.shift(); job; job = queue.shift()) {
      const id = randomUUID();
      const text = async (command, options) => (await shell.run(command, options)).text();
      expect(await text(script('echo "$NAME"'), { env: { NAME: job } })).toBe(job);
      expect(await text(program("cat"), { input: job })).toBe(job);
      expect(await text(program("echo", id))).toBe(id);
      const tag = randomUUID();
      expect(await text(script('echo "$TAG"'), { env: { TAG: tag } })).toBe(tag);
      await shell.setEnv("JOB", job);
      expect(await shell.getEnv("JOB")).toBe(job);
      expect(await text(script(`ID=${id}; sleep 0.0${job.length}`))).toBe("");
      expect(await text(script('echo "$JOB $ID"'))).toBe(`${job} ${id}`);
    }
  };
  await Promise.all(Array.from({ length: workers }, () => useShellSession(config, work)));
}
