// How long the host's event loop is ever held.
import { setTimeout as sleep } from "node:timers/promises";
import { useShellSession } from "@shell-next/core";
import { BASH, program, script, zeros } from "../harness/dialects.js";
import { runQueueMs } from "../harness/proc.js";
import { summarise } from "../harness/sample.js";
import { atMost, MIB } from "../harness/targets.js";

/** The longest gap between two ticks of a 1 ms timer, less the time spent waiting for a core. */
async function longestStall(work) {
  const now = () => performance.now() - runQueueMs();
  let last = now();
  let longest = 0;
  const tick = () => {
    const time = now();
    longest = Math.max(longest, time - last);
    last = time;
  };
  const timer = setInterval(tick, 1).unref();
  await work();
  clearInterval(timer);
  tick();
  return longest;
}

async function runStall({ open, quick }) {
  const shell = await open(BASH);
  const check = { check: true };
  const large = script(`${"#".padEnd(99, "x")}\n`.repeat(100_000));
  const many = program("true", ...Array(10_000).keys());
  const input = Buffer.alloc(100 * MIB);
  const works = {
    "doing nothing": () => sleep(100),
    "1,000 scripts": async () => {
      for (let done = 0; done < 1000; done++) await shell.run(BASH.hello, check);
    },
    "256 MiB of output": () => shell.run(zeros(256 * MIB), check),
    "100 MiB of input": () => shell.run(program("wc", "-c"), { input, ...check }),
    "a 10 MB script": () => shell.run(large, check),
    "10,000 arguments": () => shell.run(many, check),
    "a deadline": () => shell.run(BASH.sleep, { timeout: 50 }),
    "open and close": () => useShellSession({ backend: BASH.backend }, () => {}),
  };
  const figures = [];
  for (const [name, work] of Object.entries(works)) {
    const longest = [];
    while (longest.length < (quick ? 1 : 9)) longest.push(await longestStall(work));
    figures.push({ name, ...summarise(longest) });
  }
  const value = Math.max(...figures.slice(1).map((figure) => figure.value));
  const worst = { name: "the worst kind of work", value, unit: "ms" };
  return { figures: [worst, ...figures], targets: [atMost(10, worst)] };
}

export const rows = [
  { id: "stall", title: "The event loop's longest stall", needs: ["linux"], run: runStall },
];
