// Streams a folder through tar and gzip into an archive, and prints the archive's SHA-256. The archive
// gets its name only once it is whole, so a failure half-way leaves the last good one in place.
// Usage: node backup.js FOLDER ARCHIVE.tar.gz
import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { bash } from "@shell-next/bash";
import { argv, useShellSession } from "@shell-next/core";

const [folder, archive] = process.argv.slice(2);
if (!archive) {
  console.error("Usage: node backup.js FOLDER ARCHIVE.tar.gz");
  process.exit(2);
}
const partial = `${archive}.partial`;
const hash = createHash("sha256");

async function* hashing(chunks) {
  for await (const chunk of chunks) {
    hash.update(chunk);
    yield chunk;
  }
}

try {
  await useShellSession({ backend: bash() }, async (shell) => {
    const tar = shell.submit(argv`tar -c -f - -C ${folder} .`);
    // This rejects if tar fails, and stops tar if the disk does.
    await pipeline(tar.readable(), createGzip(), hashing, createWriteStream(partial));
  });
  await rename(partial, archive);
  console.log(`${hash.digest("hex")}  ${archive}`);
} catch (error) {
  await rm(partial, { force: true });
  console.error(`No backup was made. ${error.message}`);
  process.exitCode = 1;
}
