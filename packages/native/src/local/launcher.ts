import { statSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import type { LaunchOptions } from "@shell-next/core/platform";
import type { Launcher } from "../machine/machine.js";
import { startChild } from "./child.js";
import { findExecutable } from "./executable.js";

/**
 * Removes a file, if it can.
 *
 * @param path - The file.
 * @returns When that has been tried.
 */
function removeFile(path: string): Promise<void> {
  return rm(path).catch(() => {});
}

/**
 * Starts interpreters and writes their files on the host itself.
 *
 * @param options - How this operating system must spawn an interpreter.
 * @param blame - Asked when an interpreter exits for a cause that says more than its code.
 * @returns The launcher.
 */
export function localLauncher(options: LaunchOptions, blame?: () => Error | undefined): Launcher {
  return {
    environment: process.env,
    findExecutable,
    isFolder: (path) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true,
    spawn({ file, args, cwd, env, piped }) {
      const stream = piped ? "pipe" : "ignore";
      return startChild(
        file,
        args,
        { ...options, cwd, env, stdio: [stream, stream, "pipe"] },
        blame,
      );
    },
    writeFile: (path, content) =>
      writeFile(path, content, { flag: "wx", mode: 0o600 }).catch(async (error) => {
        await removeFile(path);
        throw error;
      }),
    removeFile,
  };
}
