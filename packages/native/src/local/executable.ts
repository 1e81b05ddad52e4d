import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import type { Environment } from "@shell-next/core";
import { findProgram } from "../windows/lookup.js";

/**
 * Checks one candidate.
 *
 * @param path - An absolute path.
 * @returns Whether it is a file that this user may run.
 */
function isRunnable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * Finds an interpreter.
 *
 * @param name - A path from the host's folder, or a name to look up.
 * @param env - The session's environment, whose `PATH` is searched before the host's.
 * @returns Its absolute path, if there is one that can be run.
 */
export async function findExecutable(name: string, env: Environment): Promise<string | undefined> {
  if (process.platform === "win32") {
    const cwd = process.cwd();
    return (await findProgram(name, { cwd, env })) ?? findProgram(name, { cwd, env: process.env });
  }
  const folders = name.includes("/")
    ? ["."]
    : [env.PATH, process.env.PATH].join(delimiter).split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, name)).find(isRunnable);
}
