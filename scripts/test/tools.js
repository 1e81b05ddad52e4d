// Finds the optional tools, and lets a test say which of them it needs.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";

/** Where `scripts/provision.sh` installs. */
export const toolsFolder = resolve(
  process.env.SHELL_NEXT_TOOLS || join(homedir(), ".cache", "shell-next"),
);

const isWindows = process.platform === "win32";

/** Whether this is Windows Node under Wine. For tests only: the product never asks. */
export const isWine = isWindows && process.env.WINECONFIGDIR !== undefined;

/** The absolute path of a program on PATH, or undefined. */
export function onPath(name) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => join(folder, isWindows ? `${name}.exe` : name))
    .find((path) => existsSync(path));
}

function provisioned(step, path) {
  const finished = !isWindows && existsSync(join(toolsFolder, step, ".provisioned"));
  return finished ? join(toolsFolder, step, path) : undefined;
}

/** The absolute path of each optional tool, or undefined where it is missing. */
export const tools = {
  bash: isWindows ? undefined : onPath("bash"),
  bash44: provisioned("bash-4.4", "bin/bash"),
  bash51: provisioned("bash-5.1", "bin/bash"),
  bash53: provisioned("bash-5.3", "bin/bash"),
  pwsh: provisioned("powershell", "bin/pwsh") ?? onPath("pwsh"),
  node24: provisioned("node-24", "bin/node"),
  node26: provisioned("node-26", "bin/node"),
  actionlint: provisioned("actionlint", "bin/actionlint") ?? onPath("actionlint"),
  sshd: provisioned("remote", "usr/sbin/sshd"),
  busybox: provisioned("remote", "bin/busybox"),
  staticBash: provisioned("remote", "bin/bash-static"),
  tcsh: provisioned("remote", "bin/tcsh"),
  podman: onPath("podman"),
  bun: provisioned("bun", "node_modules/@oven/bun-linux-x64/bin/bun"),
  deno: provisioned("deno", "node_modules/@deno/linux-x64-glibc/deno"),
  runsc: onPath("runsc"),
  gcc: onPath("gcc"),
  shellcheck: onPath("shellcheck"),
  python3: onPath("python3"),
  git: onPath("git"),
  micromamba: onPath("micromamba"),
  vim: onPath("vim"),
  wine: provisioned("wine-prefix", ".") && onPath("wine"),
};

function canSandboxSudo() {
  return (
    process.getuid?.() === 0 &&
    onPath("sudo") !== undefined &&
    spawnSync("unshare", ["--mount", "true"], { timeout: 30_000 }).status === 0
  );
}

/** For each need: the words that a skipped test shows, and the check. */
const NEEDS = {
  windows: ["Windows or Wine", () => isWindows],
  posix: ["Linux or macOS", () => !isWindows],
  linux: ["Linux", () => process.platform === "linux"],
  root: ["root", () => process.getuid?.() === 0],
  sudo: ["sudo, root and a private mount namespace", canSandboxSudo],
  sshd: ["sshd, root and private namespaces", () => tools.sshd && canSandboxSudo()],
  podman: ["podman, BusyBox and root", () => tools.podman && tools.busybox && canSandboxSudo()],
  bash: ["Bash", () => tools.bash],
  bash44: ["Bash 4.4", () => tools.bash44],
  bash51: ["Bash 5.1", () => tools.bash51],
  bash53: ["Bash 5.3", () => tools.bash53],
  pwsh: ["PowerShell 7", () => tools.pwsh],
  node24: ["Node 24", () => tools.node24],
  node26: ["Node 26", () => tools.node26],
  actionlint: ["actionlint", () => tools.actionlint],
  bun: ["Bun", () => tools.bun],
  deno: ["Deno", () => tools.deno],
  runsc: ["gVisor", () => tools.runsc],
  busybox: ["BusyBox and a static Bash", () => tools.busybox],
  gcc: ["a C compiler", () => tools.gcc],
  shellcheck: ["ShellCheck", () => tools.shellcheck],
  python3: ["Python 3", () => tools.python3],
  git: ["git", () => tools.git],
  micromamba: ["micromamba", () => tools.micromamba],
  vim: ["Vim", () => tools.vim],
  wine: ["Wine", () => tools.wine],
};

/**
 * Options for `describe` or `test` that skip it, with the reason, unless every need is met:
 * `describe("stopping", needs("pwsh", "windows"), () => {})`.
 */
export function needs(...names) {
  const missing = names.filter((name) => !NEEDS[name][1]()).map((name) => NEEDS[name][0]);
  return missing.length === 0
    ? {}
    : { skip: true, meta: { skipReason: `needs ${missing.join(" and ")}` } };
}

/**
 * Options for a test that Wine cannot run, so that only real Windows does:
 * `test("refuses a second server", windowsOnly("Wine ignores the flag"), () => {})`.
 */
export function windowsOnly(reason) {
  return isWindows && !isWine
    ? {}
    : { skip: true, meta: { skipReason: `needs real Windows: ${reason}`, windowsOnly: true } };
}
