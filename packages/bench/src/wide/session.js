// What a session costs besides its commands.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { useShellSession } from "@shell-next/core";
import { saysHi, stateOperations } from "../harness/contenders.js";
import { BASH, script } from "../harness/dialects.js";
import { readStat } from "../harness/proc.js";
import { atMost, within } from "../harness/targets.js";

async function runState({ open, compare }) {
  const shell = await open(BASH);
  const operations = await stateOperations(shell);
  const figures = await compare([saysHi("script `echo hi`", shell, BASH.hello), ...operations]);
  const [hello, ...others] = figures;

  // Any child that the shell forks and reaps adds its page faults to this counter.
  const pid = (await shell.run(script("echo $$"))).text();
  let forking = 0;
  for (const { call } of operations) {
    const before = readStat(pid).childFaults;
    await call();
    if (readStat(pid).childFaults > before) forking++;
  }
  const targets = others.map((figure) =>
    within(2, figure, hello, `${figure.name}: at most 2× the script`),
  );
  return {
    figures,
    targets: [...targets, atMost(0, { name: "operations that fork", value: forking })],
  };
}

async function runOpen({ compare }) {
  const once = async (shell) => (await shell.run(BASH.hello)).text();
  const figures = await compare([
    {
      name: "shell-next",
      expected: "hi",
      call: () => useShellSession({ backend: BASH.backend }, once),
    },
    {
      name: "execFile of `bash -c :`",
      expected: "",
      call: async () => (await promisify(execFile)("bash", ["-c", ":"])).stdout,
    },
  ]);
  return { figures, targets: [] };
}

export const rows = [
  { id: "state", title: "State operations", needs: ["linux"], run: runState },
  { id: "open", title: "Open, one script, close", needs: BASH.needs, run: runOpen },
];
