import { createReadStream } from "node:fs";
import { lstat, readdir, readFile, readlink, stat } from "node:fs/promises";
import type { DriverCommand, Transfer } from "@shell-next/core/driver";
import { phrase, plainError } from "@shell-next/core/internal";
import { quote } from "../syntax/quote.js";
import { type Entry, hostPath, modeOf, ROOT, type TransferSide, totalSize } from "./entries.js";
import script from "./receive.bash?raw";

/** Bytes read from a file at a time: few calls, yet frequent progress on a slow link. */
const READ_BYTES = 1_048_576;

/** The size up to which Bash reads a file sooner than it could start a program to do so. */
const SMALL_BYTES = 32_768;

/**
 * Lists a file, or a folder and all that is below it. Only the source itself is followed if it is a link.
 *
 * @param root - The source.
 * @param path - The entry to list.
 * @param entries - Receives the entries, each after its folder.
 * @throws An error for what cannot be read or copied, such as a socket.
 */
async function list(root: string, path: string, entries: Entry[]): Promise<void> {
  const source = hostPath(root, path);
  const stats = await (path === ROOT ? stat : lstat)(source);
  const entry = { mode: stats.mode, size: stats.size, path, target: "" };
  if (stats.isFile()) entries.push({ ...entry, kind: "file" });
  else if (stats.isSymbolicLink()) {
    // Deno gives text, whatever encoding is asked for.
    const target = Buffer.from(await readlink(source, "buffer")).toString("latin1");
    entries.push({ ...entry, kind: "link", target });
  } else if (stats.isDirectory()) {
    entries.push({ ...entry, kind: "folder" });
    for (const name of await readdir(source, "latin1"))
      await list(root, `${path}/${name}`, entries);
  } else throw plainError(phrase`${source} is not a file, a folder or a link`);
}

/**
 * Writes the fields that start an entry.
 *
 * @param entry - The entry.
 * @param kind - Its kind, or `text` for a file that Bash can hold in a variable.
 * @returns The bytes.
 */
function header(entry: Entry, kind: Entry["kind"] | "text"): Buffer {
  const fields = [kind, modeOf(entry).toString(8), entry.size, entry.path];
  if (kind === "link") fields.push(entry.target);
  return Buffer.from(`${fields.join("\0")}\0`, "latin1");
}

/**
 * Produces an upload as `receive.bash` reads it.
 *
 * @param transfer - The upload, which hears of progress as each piece is taken.
 * @param entries - What it copies.
 * @returns The pieces.
 * @throws An error if a file cannot be read, or no longer has the size that was announced.
 */
async function* encode(transfer: Transfer, entries: readonly Entry[]): AsyncGenerator<Buffer> {
  const totalBytes = totalSize(entries);
  let bytes = 0;
  transfer.progress({ bytes, totalBytes });
  for (const entry of entries) {
    if (entry.kind !== "file") {
      yield header(entry, entry.kind);
      continue;
    }
    const source = hostPath(transfer.from, entry.path);
    const small = entry.size <= SMALL_BYTES ? await readFile(source) : undefined;
    yield header(entry, small && !small.includes(0) ? "text" : "file");
    const highWaterMark = Math.min(entry.size + 1, READ_BYTES);
    let left = entry.size;
    for await (const chunk of small ? [small] : createReadStream(source, { highWaterMark })) {
      left -= chunk.length;
      if (left < 0 || chunk.length === 0) break;
      yield chunk;
      bytes += chunk.length;
      transfer.progress({ bytes, totalBytes });
    }
    if (left !== 0) throw plainError(phrase`${source} changed its size while it was being read`);
  }
}

/**
 * Plans an upload.
 *
 * @param transfer - What to copy where.
 * @param command - Gives the script's input, once `run` is called.
 * @param isStopped - Whether the upload has been asked to stop, and so must not be completed.
 * @returns Its two sides.
 */
export function upload(
  transfer: Transfer,
  command: () => Pick<DriverCommand, "write" | "closeStdin">,
  isStopped: () => boolean,
): TransferSide {
  return {
    script,
    words: `${quote(transfer.to)} ${crypto.randomUUID()}`,
    async run() {
      const input = command();
      try {
        const entries: Entry[] = [];
        await list(transfer.from, ROOT, entries);
        for await (const piece of encode(transfer, entries)) {
          if ((await input.write(piece, false)) < piece.length || isStopped()) return;
        }
        await input.write(Buffer.from("end\0"), false);
      } finally {
        input.closeStdin();
      }
    },
  };
}
