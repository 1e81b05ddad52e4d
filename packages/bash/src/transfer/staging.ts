import { access, constants, lstat, mkdir, mkdtemp, readdir, rename, stat } from "node:fs/promises";
import { dirname, join, posix, resolve } from "node:path";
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
 * Lists what must be renamed to put an entry in place. A folder that exists is merged into.
 *
 * @param received - Where `ROOT` is, in the hidden folder.
 * @param to - The destination.
 * @param path - The entry.
 * @returns The paths of the entries to rename.
 * @throws An error for one that could not be renamed.
 */
async function* planMoves(received: string, to: string, path: string): AsyncGenerator<string> {
  const [source, target] = [hostPath(received, path), hostPath(to, path)];
  const existing = await isFolder(target, path === ROOT ? stat : lstat);
  const incoming = await isFolder(source, lstat);
  if (existing && incoming) {
    for (const name of await readdir(source, "latin1"))
      yield* planMoves(received, to, `${path}/${name}`);
    return;
  }
  if (existing) throw plainError(phrase`${target} is a folder, and cannot be replaced`);
  if (incoming && existing === false) throw plainError(phrase`${target} is not a folder`);
  if (path !== ROOT) await access(hostPath(to, posix.dirname(path)), constants.W_OK);
  yield path;
}

/**
 * Renames what was received into place, once all of it is known to fit there.
 *
 * @param received - Where `ROOT` is, in the hidden folder.
 * @param to - The destination.
 */
export async function moveIntoPlace(received: string, to: string): Promise<void> {
  const paths: string[] = [];
  for await (const path of planMoves(received, to, ROOT)) paths.push(path);
  for (const path of paths) await rename(hostPath(received, path), hostPath(to, path));
}
