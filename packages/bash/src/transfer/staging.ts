import { lstat, mkdir, mkdtemp, readdir, rename, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { phrase, plainError } from "@shell-next/core/internal";
import { type Entry, hostPath, ROOT } from "./entries.js";

/**
 * Asks whether a path is a folder.
 *
 * @param path - The path.
 * @param read - `stat` to follow a link, or `lstat` not to.
 * @returns Undefined if nothing is there.
 */
function isFolder(path: string | Buffer, read: typeof stat): Promise<boolean | undefined> {
  return read(path).then(
    (stats) => stats.isDirectory(),
    () => undefined,
  );
}

/**
 * Makes the hidden folder that receives a download, on the destination's own disk.
 *
 * @param to - The destination.
 * @param kind - What is to be put there.
 * @returns The folder.
 * @throws An error if a file would replace a folder, or a folder a file.
 */
export async function makeStaging(to: string, kind: Entry["kind"]): Promise<string> {
  const existing = await isFolder(to, stat);
  if (kind === "file" && (existing || to.endsWith("/"))) {
    throw plainError(phrase`${to} is a folder; give the file's own path`);
  }
  if (kind === "folder" && existing === false) throw plainError(phrase`${to} is not a folder`);
  const parent = existing ? to : dirname(resolve(to));
  await mkdir(parent, { recursive: true });
  return mkdtemp(join(resolve(parent), ".shell-next-"));
}

/**
 * Renames what was received into place. A folder that exists keeps what only it has.
 *
 * @param received - Where `ROOT` is, in the hidden folder.
 * @param to - The destination.
 * @param path - The entry to move.
 */
export async function moveIntoPlace(
  received: string,
  to: string,
  path: string = ROOT,
): Promise<void> {
  const [source, target] = [hostPath(received, path), hostPath(to, path)];
  const isMerge =
    (await isFolder(target, path === ROOT ? stat : lstat)) && (await isFolder(source, lstat));
  if (!isMerge) return rename(source, target);
  for (const name of await readdir(source, "latin1")) {
    await moveIntoPlace(received, to, `${path}/${name}`);
  }
}
