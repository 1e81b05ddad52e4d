import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { cmd } from "@shell-next/cmd";
import { ProcessCommand, SessionScript, useShellSession } from "@shell-next/core";
import { onTestFinished } from "vitest";

export const PRINT_ARGUMENTS = fileURLToPath(new URL("print-arguments.cjs", import.meta.url));

/** A new folder with these files in it, removed after the test. */
export function makeFolder(files = {}, name = "work") {
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), "cmd-test-")));
  onTestFinished(() => rm(root, { recursive: true, force: true, maxRetries: 10 }));
  const folder = join(root, name);
  mkdirSync(folder);
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
  return folder;
}

/** A session that is closed after the test. */
export async function openShell(config = {}) {
  const shell = await useShellSession({ backend: cmd(), ...config });
  onTestFinished(() => shell.close());
  return shell;
}

export const batch = (...lines) => new SessionScript(lines.join("\n"));

export const node = (code, ...args) => new ProcessCommand(process.execPath, ["-e", code, ...args]);

export const printArguments = (args) =>
  new ProcessCommand(process.execPath, [PRINT_ARGUMENTS, ...args]);

/** A batch file that hands its arguments on, as npm's shims do. */
export const SHIM = `@"${process.execPath}" "${PRINT_ARGUMENTS}" %*\r\n`;

/** Whether a process that a test started still runs. */
export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export const WINE_CRASH = "Wine's server crashes when a process is killed as it starts";

/** JavaScript that starts an endless process, which outlives it, and prints that one's id once it runs. */
export const LEAVE_SERVER = [
  "const args = ['-e', 'console.log(process.pid); setInterval(Date, 1000)'];",
  "const child = require('child_process').spawn(process.execPath, args, { detached: true });",
  "child.stdout.once('data', (pid) => process.stdout.write(pid, () => process.exit()))",
].join("");
