import { launcher } from "@shell-next/remote";
import { describe, expect, onTestFinished, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { remoteProcessTable } from "../../src/machine/process-table.js";
import { expectClean, useSshd } from "../support/sessions.js";

/** A `stat` as gVisor has it, with no start time and no stack address. */
const bareStat = (pid, state) => `${pid} (bash) ${state} 1 ${pid} ${pid} ${"0 ".repeat(46)}`;

test("where /proc tells little, the arguments are asked for, and a zombie is no process", async () => {
  const calls = [];
  const files = ["7/stat", bareStat(7, "S"), "7/cmdline", "bash x", "8/stat", bareStat(8, "Z")];
  const link = { call: async (...call) => calls.push(call) && [...files, "uptime", "1.50 0"] };
  const table = remoteProcessTable(link, [bareStat(5, "R"), bareStat(1, "S"), "0"]);
  expect(table).toMatchObject({ hasMarks: false, hidesOthers: false, resolutionMs: Infinity });
  expect(await table.list()).toMatchObject({
    now: 1500,
    rows: [{ pid: 7, image: "bash 0 bash x" }],
  });
  expect(calls).toEqual([["list", [1, 0]]]);
});

describe("where /proc hides other users' processes", needs("sshd"), () => {
  const target = useSshd();

  test("sudo is still listed, and cannot be mistaken for gone", async () => {
    const hide =
      "mount -t proc -o hidepid=2 proc /proc && exec setpriv --reuid guest --regid 64010 --clear-groups";
    const prefix = ["ssh", ...target.args, "target", `unshare --mount sh -c '${hide} "$@"' sh`];
    const connection = await launcher(prefix).connect("123456789");
    onTestFinished(() => connection.close());
    const { environment: env, processes } = connection;
    const child = await connection.spawn({
      file: "/bin/sh",
      args: ["-c", "sudo sleep 600; :"],
      env,
    });
    expect(processes.hidesOthers).toBe(true);
    const isHidden = (row) => row.parent === child.pid && row.image === "";
    const findHidden = async () => (await processes.list()).rows.find(isHidden);
    const isSleeping = () => target.commandLines().some((line) => / sleep\0/.test(line));
    await expect.poll(isSleeping, { timeout: 30_000 }).toBe(true);
    expect(await connection.signal([[(await findHidden()).pid, "SIGTERM"]])).toEqual([]);
    await child.exited;
    await connection.close();
    await expectClean(target);
  });
});
