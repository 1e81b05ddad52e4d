import * as fs from "node:fs";
import { join } from "node:path";
import { SessionError } from "@shell-next/core";
import { describe, expect, onTestFinished, test } from "vitest";
import { needs } from "../../../scripts/test/tools.js";
import { defineTransferSuite } from "../../bash/test/transfer/support/transfer-suite.js";
import { startRelay } from "./support/relay.js";
import { expectClean, openOn, sharedFolder, useContainer, useSshd } from "./support/sessions.js";

describe("over SSH", needs("sshd"), () => {
  const target = useSshd();
  defineTransferSuite(() => openOn(target.machine(), { cwd: sharedFolder(target) }));

  test("what the user may not read or write is named", async () => {
    const cwd = sharedFolder(target);
    const { shell } = await openOn(target.machine({ user: "guest" }), { cwd });
    fs.mkdirSync(join(cwd, "tree/private"), { recursive: true, mode: 0o755 });
    fs.chmodSync(join(cwd, "tree/private"), 0o700);
    await expect(shell.download("tree", join(cwd, "copy"))).rejects.toThrow("Permission denied");
    await expect(shell.upload(join(cwd, "tree"), "tree/copy")).rejects.toThrow("Permission denied");
    expect(fs.readdirSync(cwd, { recursive: true })).toEqual(["tree", "tree/private"]);
  });

  test("a merge into a folder that the user may not write replaces no file", async () => {
    const cwd = sharedFolder(target);
    const { shell, text } = await openOn(target.machine({ user: "guest" }), { cwd });
    await text("mkdir -p {from,to}/{a,b}; touch from/{a,b}/file; chmod 555 to/b");
    await expect(shell.upload(join(cwd, "from"), "to")).rejects.toThrow("Permission denied");
    expect(fs.readdirSync(join(cwd, "to"), { recursive: true })).toEqual(["a", "b"]);
  });

  test("a merge into a full disk below the destination keeps the old files", async () => {
    const from = sharedFolder(target);
    const { shell, text } = await openOn(target.machine(), { cwd: "/srv" });
    await text("mkdir -p to/disk; mount -t tmpfs -o size=64k small to/disk; echo old >to/disk/a");
    fs.mkdirSync(join(from, "disk"));
    fs.writeFileSync(join(from, "disk/a"), Buffer.alloc(1_000_000, 1));
    await expect(shell.upload(from, "to")).rejects.toThrow("No space left");
    expect(await text("ls -A to/disk; cat to/disk/a")).toBe("a\nold");
    fs.writeFileSync(join(from, "disk/a"), "new");
    await shell.upload(from, "to");
    expect(await text("ls -A to/disk; cat to/disk/a")).toBe("a\nnew");
  });

  test.each(["upload", "download"])(
    "a link cut during an %s leaves no part of it",
    async (direction) => {
      const relay = await startRelay(target.port);
      onTestFinished(relay.stop);
      const cwd = sharedFolder(target);
      fs.writeFileSync(join(cwd, "from"), Buffer.alloc(20_000_000));
      const { shell } = await openOn(target.machine({ args: ["-p", `${relay.port}`] }));
      relay.cutAfter(5_000_000);
      await expect(shell[direction](join(cwd, "from"), join(cwd, "to"))).rejects.toThrow(
        SessionError,
      );
      await expectClean(target);
      expect(fs.readdirSync(cwd)).toEqual(["from"]);
    },
  );
});

describe("in a BusyBox container", needs("podman"), () => {
  const target = useContainer();
  defineTransferSuite(() => openOn(target.machine(), { cwd: sharedFolder(target) }));
});
