// What upload and download do on every machine. `open` gives a session in a folder that the host sees too.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { AbortError, CommandFailedError } from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../../support/sessions.js";

const ODD_NAMES = ["-rf", " a b ", "$(touch ran)", "*", "it's", "line\nbreak\n", "é\\n", ".hidden"];

/** Everything below a path, as plain data. */
export function snapshot(path) {
  const stats = fs.lstatSync(path);
  const mode = (stats.mode & 0o7777).toString(8);
  if (stats.isSymbolicLink()) return { link: fs.readlinkSync(path, "latin1") };
  if (stats.isFile()) return { mode, data: fs.readFileSync(path, "base64") };
  const below = (name) => Buffer.concat([Buffer.from(path), Buffer.from(`/${name}`, "latin1")]);
  const names = fs.readdirSync(path, "latin1");
  return { mode, names: Object.fromEntries(names.map((name) => [name, snapshot(below(name))])) };
}

function write(path, data, mode = 0o644) {
  fs.mkdirSync(join(path, ".."), { recursive: true });
  fs.writeFileSync(path, data);
  fs.chmodSync(path, mode);
}

/** Makes a large file that takes no time and no disk. */
function writeHuge(path) {
  write(path, "");
  fs.truncateSync(path, 4e9);
}

function defineDirection(direction, open) {
  /** Opens a session. `copy` takes names in `source` and `target`, one of which is its folder. */
  async function setUp() {
    const session = await open();
    const host = tempFolder();
    const isUpload = direction === "upload";
    const [source, target] = isUpload ? [host, session.cwd] : [session.cwd, host];
    const copy = (from, to, options) =>
      isUpload
        ? session.shell.upload(join(host, from), to, options)
        : session.shell.download(from, join(host, to), options);
    return { ...session, source, target, copy };
  }

  test("copies a file of any size with its mode, and reports progress", async () => {
    const { source, target, copy } = await setUp();
    for (const size of [0, 1, 1_048_576, 9_000_001]) {
      const data = randomBytes(size);
      write(join(source, "a"), data, 0o4750);
      const reports = [];
      await copy("a", "new/folder/b", { onProgress: (report) => reports.push(report) });
      expect(fs.readFileSync(join(target, "new/folder/b")).equals(data)).toBe(true);
      expect(fs.statSync(join(target, "new/folder/b")).mode & 0o7777).toBe(0o750);
      expect([reports[0], reports.at(-1)]).toEqual(
        [0, size].map((bytes) => ({ bytes, totalBytes: size })),
      );
      expect(fs.readdirSync(join(target, "new/folder"))).toEqual(["b"]);
    }
  });

  test("copies every byte of small files, which Bash reads itself unless they hold NUL", async () => {
    const { source, target, copy } = await setUp();
    const bytes = Array.from({ length: 255 }, (_, index) => index + 1);
    const contents = [
      ...[1, 9, 10, 32, 92, 127, 255].flatMap((byte) => [[byte], [byte, byte], [byte, 65, byte]]),
      ...[[], [0], [0, 65], [65, 0], [1, 127], [127, 1], bytes, [...bytes, 0, ...bytes]],
      ...[32_767, 32_768, 32_769].map((size) => Buffer.alloc(size, Buffer.from(bytes))),
    ];
    for (const [index, data] of contents.entries())
      write(join(source, "tree", `${index}`), Buffer.from(data));
    await copy("tree", "tree");
    expect(snapshot(join(target, "tree"))).toEqual(snapshot(join(source, "tree")));
  });

  test("copies a folder exactly, whatever its names and the session's state", async () => {
    const { source, target, copy, text } = await setUp();
    const tree = join(source, "-tree");
    for (const name of ODD_NAMES) write(join(tree, name, name), name, 0o600);
    for (let index = 0; index < 210; index++) write(join(tree, "many", `${index}`), `${index}`);
    write(join(tree, "run"), "#!/bin/sh", 0o755);
    fs.writeFileSync(Buffer.from(`${tree}/\xff\xfe`, "latin1"), "not UTF-8");
    fs.mkdirSync(join(tree, "empty"), 0o710);
    fs.symlinkSync("many", join(tree, "folder link"));
    fs.symlinkSync("-/no/where\n", join(tree, "broken link"));
    await text("set -euxCf; umask 077; cat() { :; }; mv() { :; }; export -f cat mv; PATH=/none");
    await copy("-tree/", "-copy/");
    expect(snapshot(join(target, "-copy"))).toEqual(snapshot(tree));
    expect(fs.readdirSync(target)).toEqual(["-copy"]);
  });

  test("merges a folder into one that exists, following a link only at either top", async () => {
    const { source, target, copy } = await setUp();
    for (const name of ["sub/both", "sub/added", "was-link"])
      write(join(source, "real", name), "new");
    for (const name of ["real/sub/both", "real/sub/kept", "outside"])
      write(join(target, name), "old");
    fs.symlinkSync("../outside", join(target, "real/was-link"));
    for (const folder of [source, target]) fs.symlinkSync("real", join(folder, "current"));
    await copy("current", "current");
    const names = ["real/sub/both", "real/sub/added", "real/sub/kept", "real/was-link", "outside"];
    const texts = names.map((name) => fs.readFileSync(join(target, name), "utf8"));
    expect(texts).toEqual(["new", "new", "old", "new", "old"]);
    expect(fs.readdirSync(join(target, "real")).sort()).toEqual(["sub", "was-link"]);
  });

  test.each([
    ["a missing source", "missing", "to", /no such file/i],
    ["a file onto a folder", "huge", "folder", "is a folder"],
    ["a file onto a new folder's name", "huge", "new/", "is a folder"],
    ["a folder onto a file", "plain", "file", "is not a folder"],
    ["a path below a file", "huge", "file/below/it", /not a directory|exists/i],
    ["a merge that puts a file on a folder", "clash", "file-on-folder", "m is a folder"],
    ["a merge that puts a folder on a file", "clash", "folder-on-file", "n is not a folder"],
    ["a merge that puts a folder on a link", "clash", "folder-on-link", "n is not a folder"],
    ["a pipe", "special", "to", "is not a file, a folder or a link"],
  ])("refuses %s, and changes nothing", async (_, from, to, words) => {
    const { source, target, copy, text } = await setUp();
    writeHuge(join(source, "huge"));
    for (const name of ["plain/a", "special/a"]) write(join(source, name), "a");
    execFileSync("mkfifo", [join(source, "special/pipe")]);
    for (const name of ["folder/a", "file"]) write(join(target, name), "old");
    for (const name of ["a/a", "m", "n/a", "z/a"]) write(join(source, "clash", name), "new");
    for (const name of ["file-on-folder/m/a", "folder-on-file/n", "folder-on-link/a/a"])
      write(join(target, name), "old");
    fs.symlinkSync("a", join(target, "folder-on-link/n"));
    const before = snapshot(target);
    const copying = copy(from, to);
    await expect(copying).rejects.toThrow(CommandFailedError);
    await expect(copying).rejects.toThrow(words);
    expect(snapshot(target)).toEqual(before);
    expect(await text("echo usable")).toBe("usable");
  });

  test("leaves the old file and nothing else when it is aborted, or onProgress throws", async () => {
    const { source, target, copy, text } = await setUp();
    writeHuge(join(source, "huge"));
    write(join(target, "file"), "old");
    const before = snapshot(target);
    const controller = new AbortController();
    const halfWay = (action) => (report) => report.bytes > 8e6 && action();
    const options = { signal: controller.signal, onProgress: halfWay(() => controller.abort()) };
    await expect(copy("huge", "file", options)).rejects.toThrow(AbortError);
    expect(snapshot(target)).toEqual(before);
    const mistake = new Error("mine");
    const onProgress = halfWay(() => {
      throw mistake;
    });
    await expect(copy("huge", "file", { onProgress })).rejects.toBe(mistake);
    const rejecting = async (report) => onProgress(report);
    await expect(copy("huge", "file", { onProgress: rejecting })).rejects.toBe(mistake);
    expect(snapshot(target)).toEqual(before);
    expect(await text("echo usable")).toBe("usable");
  });
}

export function defineTransferSuite(open) {
  for (const direction of ["upload", "download"]) {
    describe(direction, () => defineDirection(direction, open));
  }
}
