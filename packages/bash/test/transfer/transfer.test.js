import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { download } from "../../src/transfer/download.js";
import { parseManifest } from "../../src/transfer/manifest.js";
import { answering, openSandboxed, PASSWORD } from "../sudo/support/sessions.js";
import { openSession, tempFolder } from "../support/sessions.js";
import { defineTransferSuite } from "./support/transfer-suite.js";

describe("on this machine", needs("bash"), () => {
  defineTransferSuite(() => openSession());

  test.each([
    ["shrinks", 2_000_000],
    ["grows", 9_000_000],
  ])("an upload of a file that %s meanwhile fails, and leaves nothing", async (_, size) => {
    const { shell, cwd } = await openSession();
    const path = join(tempFolder(), "file");
    fs.writeFileSync(path, Buffer.alloc(6_000_000));
    const onProgress = () => fs.truncateSync(path, size);
    await expect(shell.upload(path, "copy", { onProgress })).rejects.toThrow("changed its size");
    expect(fs.readdirSync(cwd)).toEqual([]);
  });

  test("a download takes all of a file whose stated size is wrong", needs("linux"), async () => {
    const { shell, cwd } = await openSession();
    await shell.download("/proc/version", join(cwd, "copy"));
    expect(fs.readFileSync(join(cwd, "copy"), "utf8")).toBe(
      fs.readFileSync("/proc/version", "utf8"),
    );
  });

  test("an upload that is stopped at its very start leaves no hidden folder", async () => {
    const { shell, cwd } = await openSession();
    const path = join(tempFolder(), "huge");
    fs.writeFileSync(path, "");
    fs.truncateSync(path, 4e9);
    for (let timeout = 1; timeout <= 30; timeout++) {
      await expect(shell.upload(path, "copy", { timeout })).rejects.toThrow("timed out");
      expect(fs.readdirSync(cwd)).toEqual([]);
    }
  });

  test("a script that does not end when asked is killed", async () => {
    const { shell, cwd } = await openSession({ defaults: { timeouts: { softStop: 0 } } });
    fs.writeFileSync(join(cwd, "huge"), "");
    fs.truncateSync(join(cwd, "huge"), 4e9);
    const folder = tempFolder();
    const copying = shell.download("huge", join(folder, "copy"), { timeout: 50 });
    await expect(copying).rejects.toThrow("timed out");
    expect(fs.readdirSync(folder)).toEqual([]);
  });
});

describe("on Bash 4.4", needs("bash44"), () =>
  defineTransferSuite(() => openSession({}, tools.bash44)),
);

test("with privilege, the copy is root's, and holds no password", needs("sudo"), async () => {
  const shell = await openSandboxed();
  const folder = tempFolder();
  fs.writeFileSync(join(folder, "a"), "text\0");
  await shell.upload(join(folder, "a"), join(folder, "plain"));
  const [options, calls] = answering([PASSWORD]);
  await shell.upload(join(folder, "a"), join(folder, "elevated"), options);
  await shell.download(join(folder, "elevated"), join(folder, "back"), options);
  expect(["plain", "elevated"].map((name) => fs.statSync(join(folder, name)).uid)).toEqual([
    64001, 0,
  ]);
  expect([fs.readFileSync(join(folder, "back"), "utf8"), calls[0]]).toEqual(["text\0", 1]);
});

describe("a download's list", () => {
  const list = (...entries) =>
    entries.map((entry) => `${entry.replace(" ", "\x00755\x000\0")}\0\0`).join("");

  test.each([
    [[]],
    [["link item"]],
    [["file other"]],
    [["device item"]],
    [["folder item", "file item/../out"]],
    [["folder item", "folder item/.."]],
    [["folder item", "file item/"]],
    [["folder item", "file /etc/passwd"]],
    [["folder item", "link item/a", "file item/a/b"]],
  ])("cannot name what is outside the destination: %j", (entries) => {
    expect(() => parseManifest(list(...entries), "linux")).toThrow("inside the destination");
  });

  test("cannot hold a backslash on Windows, where that names a folder", () => {
    const text = list("folder item", "file item/..\\out");
    expect(parseManifest(text, "linux")).toHaveLength(2);
    expect(() => parseManifest(text, "win32")).toThrow("inside the destination");
  });

  test("that does not come is not taken for an empty download", async () => {
    const side = download({ from: "a", to: "b" }, (async function* () {})());
    await side.run();
    await expect(side.commit()).rejects.toThrow("ended early");
  });
});
