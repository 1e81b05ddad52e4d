import { CapabilityError, CommandFailedError, ConfigurationError } from "@shell-next/core";
import { expect, test, vi } from "vitest";
import { openPuppet } from "../../support/puppet.js";

test("a transfer reaches the driver as a command, with only the defaults that suit it", async () => {
  const defaults = { cwd: "/app", terminal: true, stdin: "manual", env: { A: "1" }, guarded: true };
  const rig = await openPuppet({ defaults });
  const copying = rig.shell.download("a", "b", { privilege: { requirement: "elevated" } });
  expect(rig.last.request).toMatchObject({
    command: { executable: "download", args: ["a", "b"] },
    transfer: { direction: "download", from: "a", to: "b" },
    elevation: {},
    cwd: "/app",
    ...{ terminal: undefined, stdin: false, env: undefined, guarded: false },
  });
  rig.last.request.transfer.progress({ bytes: 0, totalBytes: 0 });
  rig.last.exit(1);
  await expect(copying).rejects.toThrow(CommandFailedError);
});

test("an onProgress that throws stops the transfer, and is not called again", async () => {
  const rig = await openPuppet();
  const mistake = new Error("mine");
  const onProgress = vi.fn(() => {
    throw mistake;
  });
  const copying = rig.shell.upload("a", "b", { onProgress });
  for (const bytes of [1, 2]) rig.last.request.transfer.progress({ bytes, totalBytes: 2 });
  await expect(copying).rejects.toBe(mistake);
  expect(onProgress.mock.calls).toEqual([[{ bytes: 1, totalBytes: 2 }]]);
  expect(rig.last.log).toContain("softStop");
});

test.each([[["", "b"]], [["a"]], [["a", "b", { onProgress: 1 }]], [["a", "b", { input: "x" }]]])(
  "bad arguments are refused: %j",
  async (args) => {
    const rig = await openPuppet();
    await expect(rig.shell.upload(...args)).rejects.toThrow(ConfigurationError);
    expect(rig.commands).toEqual([]);
  },
);

test("a backend without the capability refuses", async () => {
  const { shell } = await openPuppet({ capabilities: { fileTransfer: false } });
  await expect(shell.upload("a", "b")).rejects.toThrow(CapabilityError);
});
