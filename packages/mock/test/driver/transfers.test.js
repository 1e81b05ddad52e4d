import { existsSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bash } from "@shell-next/bash";
import { CommandFailedError, useShellSession } from "@shell-next/core";
import { MockScenario, recordScenario } from "@shell-next/mock";
import { expect, onTestFinished, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { configFor, mock, program, TOOL } from "../support/sessions.js";

async function tempFolder() {
  const folder = await mkdtemp(join(tmpdir(), "transfer-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  return folder;
}

test("a transfer reports its progress, can fail, and touches no file", async () => {
  const to = join(await tempFolder(), "copy");
  const reports = [5, 10].map((bytes) => ({ bytes, totalBytes: 10 }));
  const { shell } = await mock([
    { command: program("download", "log", to), steps: reports.map((progress) => ({ progress })) },
    { command: /^upload/, code: 1, stderr: "No space left on device" },
  ]);
  const seen = [];
  await shell.download("log", to, { onProgress: (report) => seen.push(report) });
  expect([seen, existsSync(to)]).toEqual([reports, false]);
  await expect(shell.upload("no-such-file", "there")).rejects.toThrow(CommandFailedError);
});

test("progress needs both of its numbers", () => {
  expect(() => new MockScenario([{ command: TOOL, steps: [{ progress: { bytes: 1 } }] }])).toThrow(
    "progress.totalBytes must be",
  );
});

test("real transfers replay with their progress, and copy nothing", needs("bash"), async () => {
  const app = async (config) => {
    const [cwd, reports] = [await tempFolder(), []];
    await writeFile(join(cwd, "file"), "hunter2");
    await useShellSession({ ...config, cwd }, async (shell) => {
      const options = { onProgress: (report) => reports.push(report) };
      await shell.upload(join(cwd, "file"), "there", options);
      await shell.download("there", join(cwd, "back"), options);
    });
    return { reports, copied: existsSync(join(cwd, "back")) };
  };
  let real;
  const json = await recordScenario({ backend: bash() }, async (config) => {
    real = await app(config);
  });
  expect([real.reports.at(-1), real.copied]).toEqual([{ bytes: 7, totalBytes: 7 }, true]);
  expect(json).not.toContain("hunter2");
  expect(await app(configFor(MockScenario.fromJSON(json), { backend: bash() }))).toEqual({
    ...real,
    copied: false,
  });
});
