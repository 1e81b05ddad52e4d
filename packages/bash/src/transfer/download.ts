import { chmod, mkdir, open, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import type { Transfer } from "@shell-next/core/driver";
import { phrase, plainError } from "@shell-next/core/internal";
import { createMarker, MarkerScanner } from "@shell-next/native";
import { quote } from "../syntax/quote.js";
import { type Entry, hostPath, modeOf, ROOT, type TransferSide, totalSize } from "./entries.js";
import { parseManifest } from "./manifest.js";
import script from "./send.bash?raw";
import { makeStaging, moveIntoPlace } from "./staging.js";

/** Gives the bytes up to the next marker to a consumer, and says whether that marker came. */
type SectionReader = (consume: (data: Buffer) => unknown) => Promise<boolean>;

/**
 * Cuts a stream into the sections that a marker ends.
 *
 * @param output - The stream.
 * @param marker - The marker.
 * @returns A function that reads one section after another.
 */
function sectionsOf(output: AsyncIterable<Buffer>, marker: Buffer): SectionReader {
  const chunks = output[Symbol.asyncIterator]();
  const scanner = new MarkerScanner(marker);
  let rest: Buffer | undefined;
  return async (consume) => {
    do {
      const chunk: Buffer | undefined = rest ?? (await chunks.next()).value;
      if (!chunk) return false;
      let consumed: unknown;
      rest = scanner.scan(chunk, (data) => {
        consumed = consume(data);
      });
      await consumed;
    } while (!rest);
    return true;
  };
}

/**
 * Writes a download's entries. Each is made anew, so none is written through a link.
 *
 * @param transfer - Hears of progress.
 * @param entries - The entries.
 * @param root - Where `ROOT` goes.
 * @param readSection - Reads each file's bytes.
 * @returns Whether every file came whole.
 */
async function store(
  transfer: Transfer,
  entries: readonly Entry[],
  root: string,
  readSection: SectionReader,
): Promise<boolean> {
  const totalBytes = totalSize(entries);
  let bytes = 0;
  transfer.progress({ bytes, totalBytes });
  for (const entry of entries) {
    const path = hostPath(root, entry.path);
    if (entry.kind === "link") {
      await symlink(Buffer.from(entry.target, "latin1"), path);
      continue;
    }
    if (entry.kind === "folder") await mkdir(path);
    else {
      const file = await open(path, "wx");
      const isWhole = await readSection(async (data) => {
        await file.writeFile(data);
        bytes += data.length;
        transfer.progress({ bytes, totalBytes: Math.max(bytes, totalBytes) });
      }).finally(() => file.close());
      if (!isWhole) return false;
    }
    await chmod(path, modeOf(entry));
  }
  return true;
}

/**
 * Plans a download.
 *
 * @param transfer - What to copy where.
 * @param output - The script's standard output.
 * @returns Its two sides.
 */
export function download(transfer: Transfer, output: AsyncIterable<Buffer>): TransferSide {
  const marker = createMarker();
  let staging: string | undefined;
  let isWhole = false;
  return {
    script,
    words: `${quote(transfer.from)} $'${marker.toString("hex").replace(/../g, "\\x$&")}'`,
    async run() {
      const readSection = sectionsOf(output, marker);
      const list: Buffer[] = [];
      if (!(await readSection((data) => list.push(data)))) return;
      const entries = parseManifest(Buffer.concat(list).toString("latin1"), process.platform);
      staging = await makeStaging(transfer.to, (entries[0] as Entry).kind);
      isWhole = await store(transfer, entries, join(staging, ROOT), readSection);
    },
    async commit() {
      if (!isWhole) throw plainError(phrase`the data ended early`);
      await moveIntoPlace(join(staging as string, ROOT), transfer.to);
    },
    async discard() {
      if (staging) await rm(staging, { recursive: true, force: true });
    },
  };
}
