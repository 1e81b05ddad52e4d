// What it costs an app just to have the library: importing it, and holding idle sessions.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { BASH, POWERSHELL } from "../harness/dialects.js";
import { ownProcesses, readStat } from "../harness/proc.js";
import { summarise } from "../harness/sample.js";
import { atMost } from "../harness/targets.js";

/** Milliseconds in one tick of the CPU counters in /proc, on every Linux architecture in use. */
const TICK_MS = 10;

const load = (name) => `(await import("${import.meta.resolve(name)}"))`;
const core = load("@shell-next/core");
const bash = load("@shell-next/bash");

/** What each case evaluates. */
const IMPORTS = {
  "core and bash": `${core}, ${bash}`,
  "core and powershell": `${core}, ${load("@shell-next/powershell")}`,
  "core and mock": `${core}, ${load("@shell-next/mock")}`,
  tinyexec: load("tinyexec"),
  execa: load("execa"),
  zx: load("zx"),
};

function timeImport(work) {
  const code = `const start = performance.now(); ${work}; console.log(performance.now() - start);`;
  return Number(execFileSync(process.execPath, ["--input-type=module", "--eval", code]));
}

function runImport({ quick }) {
  const rounds = Array.from({ length: quick ? 3 : 25 }, () =>
    Object.values(IMPORTS).map(timeImport),
  );
  const figures = Object.keys(IMPORTS).map((name, index) => ({
    name,
    ...summarise(rounds.map((round) => round[index])),
  }));
  return { figures, targets: [] };
}

function idleRow(dialect) {
  async function run({ open, quick }) {
    const seconds = quick ? 1 : 10;
    const shell = await open(dialect);
    await shell.run(dialect.helloProgram);
    // Both runtimes go on compiling and collecting for a while after their last work.
    await sleep(quick ? 1000 : 15_000);
    const groups = {
      "the host": [process.pid],
      "the shell and its helpers": ownProcesses().map(({ pid }) => pid),
    };
    const ticks = (pids) => pids.reduce((total, pid) => total + readStat(pid).cpuTicks, 0);
    const before = Object.values(groups).map(ticks);
    await sleep(seconds * 1000);
    const figures = Object.entries(groups).map(([name, pids], index) => ({
      name,
      value: ((ticks(pids) - before[index]) * TICK_MS) / seconds,
      unit: "ms/s",
    }));
    // One tick is the least that the counters can show.
    return { figures, targets: figures.map((figure) => atMost(TICK_MS / seconds, figure)) };
  }
  const { name, needs } = dialect;
  return {
    id: `idle-${name}`,
    title: `CPU time of an idle session, ${name}`,
    needs: [...needs, "linux"],
    run,
  };
}

export const rows = [
  { id: "import", title: "Import, in a new process", needs: BASH.needs, run: runImport },
  ...[BASH, POWERSHELL].map(idleRow),
];
