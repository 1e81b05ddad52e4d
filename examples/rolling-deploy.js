// Deploys a folder to one host after another. If a health check fails, every host so far is rolled back.
// The folder has an executable `health`, which must succeed once the release is current.
// Usage: node rolling-deploy.js [--ssh-config FILE] FOLDER VERSION HOST...
import { realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { bash, script } from "@shell-next/bash";
import { argv, useShellSession } from "@shell-next/core";
import { ssh } from "@shell-next/remote";

const APP = "/srv/app";
const AS_ROOT = { privilege: { requirement: "elevated" } };

/** Points `current` at a release in one step, or removes it if there is none. */
function activate(shell, release) {
  const command = release
    ? script`cd ${APP} && ln -sfn -- ${release} next && mv -T next current`
    : script`rm -- ${`${APP}/current`}`;
  return shell.run(command, { ...AS_ROOT, check: true });
}

/** `config` is added to each session's, which is how a test puts the mock underneath. */
export async function deploy({ folder, version, hosts, sshArgs, config, log = console.log }) {
  const release = `releases/${version}`;
  const open = [];
  const switched = [];
  try {
    for (const host of hosts) {
      const backend = bash({ machine: ssh(host, { args: sshArgs }) });
      const shell = await useShellSession({ backend, defaults: { timeout: 600_000 }, ...config });
      open.push(shell);

      let shown = -1;
      const onProgress = ({ bytes, totalBytes }) => {
        const percent = 25 * Math.floor((4 * bytes) / (totalBytes || 1));
        if (percent > shown) log(`${host}: uploaded ${percent}%`);
        shown = percent;
      };
      await shell.upload(folder, `${APP}/${release}`, { ...AS_ROOT, onProgress });

      const previous = (await shell.run(argv`readlink ${`${APP}/current`}`)).text();
      await activate(shell, release);
      switched.unshift({ host, shell, previous });
      await shell.run(argv`${`${APP}/current/health`}`, { timeout: 30_000, check: true });
      log(`${host}: ${version} is healthy`);
    }
  } catch (error) {
    // One host that cannot be reached must not keep the others on the bad release.
    for (const { host, shell, previous } of switched) {
      await activate(shell, previous).then(
        () => log(`${host}: rolled back to ${previous || "nothing"}`),
        (cause) => log(`${host}: could not be rolled back: ${cause.message}`),
      );
    }
    throw error;
  } finally {
    await Promise.all(open.map((shell) => shell.close()));
  }
}

if (realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  const options = { "ssh-config": { type: "string" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [folder, version, ...hosts] = positionals;
  if (hosts.length === 0) throw new Error("Usage: node rolling-deploy.js FOLDER VERSION HOST...");
  const sshArgs = values["ssh-config"] ? ["-F", values["ssh-config"]] : [];
  await deploy({ folder, version, hosts, sshArgs });
}
