import { phrase, plainError } from "@shell-next/core/internal";
import { type Entry, ROOT } from "./entries.js";

/** Fields in one entry of the list that `send.bash` prints. */
const FIELDS = 5;

/** The last name of a path, unless it could lead out of its folder. */
const PLAIN_NAME = /\/(?!\.\.?$)[^/]+$/;

/** What Windows would read in a name as a folder or a hidden stream. */
const WINDOWS_SPECIALS = /[\\:]/;

/**
 * Reads the list of a download. The other machine is not trusted with the host's files, so each
 * entry must be directly inside a folder that was listed before it, and never below a link.
 *
 * @param list - What `send.bash` printed, with one character for each byte.
 * @param platform - The host's system.
 * @returns The entries, with `ROOT` first.
 * @throws An error for an entry that cannot be written inside the destination.
 */
export function parseManifest(list: string, platform: NodeJS.Platform): Entry[] {
  const fields = list.split("\0");
  const folders = new Set<string>();
  const entries: Entry[] = [];
  do {
    const start = entries.length * FIELDS;
    const [kind, mode, size, path = "", target = ""] = fields.slice(start, start + FIELDS);
    const isInside =
      start === 0
        ? path === ROOT && kind !== "link"
        : PLAIN_NAME.test(path) && folders.has(path.slice(0, path.lastIndexOf("/")));
    const isKnown = kind === "file" || kind === "folder" || kind === "link";
    if (!isInside || !isKnown || (platform === "win32" && WINDOWS_SPECIALS.test(path))) {
      throw plainError(
        phrase`the entry ${JSON.stringify(path)} cannot be written inside the destination`,
      );
    }
    if (kind === "folder") folders.add(path);
    entries.push({ kind, mode: Number.parseInt(`${mode}`, 8), size: Number(size), path, target });
  } while (entries.length * FIELDS < fields.length - 1);
  return entries;
}
