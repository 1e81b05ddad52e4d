import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CommandError, type TransferProgress } from "@shell-next/core";
import { expect } from "vitest";
import type { CaseGroup } from "../suite/contract-case.js";
import { withHostFolder } from "../suite/host-folder.js";

/** Copies between the host and the shell's machine. */
export const TRANSFERS: CaseGroup = {
  name: "transfers",
  when: { fileTransfer: true },
  cases: [
    {
      name: "a folder goes there and back, with every byte and with progress",
      run: (trial) =>
        withHostFolder(async (host) => {
          const shell = await trial.open({ cwd: await trial.harness.folder("transfers") });
          const data = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
          await mkdir(join(host, "out/inner"), { recursive: true });
          await writeFile(join(host, "out/inner/file"), data);
          const reports: TransferProgress[] = [];
          await shell.upload(join(host, "out"), "there", { onProgress: (at) => reports.push(at) });
          await shell.download("there", join(host, "back"));
          expect(await readFile(join(host, "back/inner/file"))).toEqual(data);
          expect(reports.at(-1)).toEqual({ bytes: data.length, totalBytes: data.length });
        }),
    },
    {
      name: "a missing source is an error that leaves nothing, and keeps the session",
      run: (trial) =>
        withHostFolder(async (host) => {
          const [here, there] = [join(host, "missing"), trial.harness.missingFolder()];
          await expect(trial.shell.upload(here, there)).rejects.toBeInstanceOf(CommandError);
          await expect(trial.shell.download(there, here)).rejects.toBeInstanceOf(CommandError);
          expect(await readdir(host)).toEqual([]);
          await trial.expectUsable(trial.shell);
        }),
    },
  ],
};
