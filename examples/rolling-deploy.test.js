import { readlinkSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { argv, CommandFailedError } from "@shell-next/core";
import { MockScenario, MockShellSession } from "@shell-next/mock";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../packages/bash/test/support/sessions.js";
import { startSshd } from "../packages/remote/test/support/targets.js";
import { needs } from "../scripts/test/tools.js";
import { deploy } from "./rolling-deploy.js";

test(
  "deploys to two hosts, and rolls both back when the second is unhealthy",
  needs("sshd"),
  async () => {
    const targets = await Promise.all([startSshd(), startSshd()]);
    for (const target of targets) onTestFinished(target.stop);
    const config = join(tempFolder(), "config");
    const blocks = targets.map((target, at) => `Host web${at + 1}\nInclude ${target.args[1]}\n`);
    writeFileSync(config, `User guest\n${blocks.join("")}`);
    const folder = tempFolder();
    await execa("chmod", ["755", folder]);
    writeFileSync(join(folder, "health"), "#!/bin/sh\n! test -e /srv/broken", { mode: 0o755 });
    const example = fileURLToPath(new URL("rolling-deploy.js", import.meta.url));
    const run = (version) =>
      execa(process.execPath, [example, "--ssh-config", config, folder, version, "web1", "web2"], {
        lines: true,
        reject: false,
      });
    const current = () => targets.map(({ root }) => readlinkSync(`${root}/srv/app/current`));

    expect((await run("v1")).stdout).toEqual(
      ["web1", "web2"].flatMap((host) =>
        ["uploaded 0%", "uploaded 100%", "v1 is healthy"].map((line) => `${host}: ${line}`),
      ),
    );
    expect(current()).toEqual(["releases/v1", "releases/v1"]);
    expect(statSync(`${targets[0].root}/srv/app/releases/v1/health`).uid).toBe(0);

    writeFileSync(`${targets[1].root}/srv/broken`, "");
    const failed = await run("v2");
    expect([failed.exitCode, ...failed.stdout.slice(-2)]).toEqual([
      1,
      "web2: rolled back to releases/v1",
      "web1: rolled back to releases/v1",
    ]);
    expect(current()).toEqual(["releases/v1", "releases/v1"]);
  },
);

test("does the same against the mock", async () => {
  const onHost = (code) => [
    { command: argv`upload dist /srv/app/releases/v2` },
    { command: /^readlink/, stdout: "releases/v1\n" },
    { command: /ln -sfn -- .*releases\/v2/ },
    { command: /health$/, code },
  ];
  const rollBack = { command: /ln -sfn -- .*releases\/v1/ };
  const scenario = new MockScenario([...onHost(0), ...onHost(1), rollBack, rollBack]);
  const lines = [];
  const deploying = deploy({
    folder: "dist",
    version: "v2",
    hosts: ["web1", "web2"],
    config: { _sessionCls: MockShellSession.configured(scenario) },
    log: (line) => lines.push(line),
  });
  await expect(deploying).rejects.toThrow(CommandFailedError);
  expect(lines).toEqual([
    "web1: v2 is healthy",
    "web2: rolled back to releases/v1",
    "web1: rolled back to releases/v1",
  ]);
});
