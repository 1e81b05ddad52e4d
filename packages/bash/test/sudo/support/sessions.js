import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { bash } from "@shell-next/bash";
import { argv, useShellSession } from "@shell-next/core";
import { onTestFinished, vi } from "vitest";
import { tools } from "../../../../../scripts/test/tools.js";
import { tempFolder } from "../../support/sessions.js";

export const SANDBOX = fileURLToPath(new URL("sandbox.sh", import.meta.url));
export const PASSWORD = "opén sesame 7";
export const ANYTHING = "tester ALL=(ALL:ALL) ALL";
export const NO_PASSWORD = "tester ALL=(ALL:ALL) NOPASSWD: ALL";
export const ELEVATED = { privilege: { requirement: "elevated" } };

/** Opens a session whose shell is the sandbox's throwaway user, under these sudoers rules. */
export async function openSandboxed({ rules = ANYTHING, shell = tools.bash, ...config } = {}) {
  const cwd = tempFolder();
  const executable = join(tempFolder(), "bash");
  writeFileSync(executable, `#!/bin/sh\nexec '${SANDBOX}' '${shell}' "$@"\n`, { mode: 0o755 });
  const session = await useShellSession({
    backend: bash({ executable }),
    cwd,
    defaults: { timeout: 30_000 },
    ...config,
    env: { SANDBOX_RULES: rules, SANDBOX_ACCESS: "1", ...config.env },
  });
  onTestFinished(() => session.close());
  return session;
}

/** Options that elevate with a provider, which gives these passwords in turn and counts its calls. */
export function answering(passwords, fields = {}) {
  const calls = [];
  const passwordProvider = async ({ attempt }) => {
    calls.push(attempt);
    return passwords[Math.min(calls.length, passwords.length) - 1];
  };
  return [{ privilege: { requirement: "elevated", passwordProvider, ...fields } }, calls];
}

/** How many failed logins PAM has counted in a session's sandbox. */
export async function countFailures(shell) {
  const { stdout } = await shell.run(argv`cat /run/faillock/tester`);
  return stdout.received / 64;
}

/** Makes this host unable to signal root's processes that it did not start, as an unprivileged one is. */
export function denySignalsToRoot() {
  const kill = process.kill.bind(process);
  const spy = vi.spyOn(process, "kill").mockImplementation((pid, signal) => {
    kill(pid, 0);
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    if (signal !== 0 && /^Uid:\t0\t/m.test(status) && !status.includes(`PPid:\t${process.pid}\n`)) {
      throw Object.assign(new Error("kill EPERM"), { code: "EPERM" });
    }
    return kill(pid, signal);
  });
  onTestFinished(() => spy.mockRestore());
  return kill;
}
