// How soon a command ends when told to.
import { equal } from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { BASH, POWERSHELL } from "../harness/dialects.js";
import { summarise } from "../harness/sample.js";
import { atMost } from "../harness/targets.js";

/** Milliseconds that a command runs before it is ended: enough for the program to have started. */
const RUNNING_MS = 50;

function stopRow(dialect) {
  async function run({ open, quick }) {
    const shell = await open(dialect);
    const stops = [];
    const deadlines = [];
    await shell.run(dialect.helloProgram);
    while (stops.length < (quick ? 10 : 100)) {
      const handle = shell.submit(dialect.sleep);
      await sleep(RUNNING_MS);
      const start = performance.now();
      equal((await handle.stop()).outcome, "stopped");
      stops.push(performance.now() - start);

      const submitted = performance.now();
      equal((await shell.run(dialect.sleep, { timeout: RUNNING_MS })).outcome, "timeout");
      deadlines.push(performance.now() - submitted - RUNNING_MS);
    }
    const figures = [
      { name: "from `stop()` to the result", ...summarise(stops) },
      { name: "from the deadline to the result", ...summarise(deadlines) },
    ];
    return { figures, targets: figures.map((figure) => atMost(25, figure)) };
  }
  const { name, needs } = dialect;
  return { id: `stop-${name}`, title: `Ending a \`sleep\`, ${name}`, needs, run };
}

export const rows = [BASH, POWERSHELL].map(stopRow);
