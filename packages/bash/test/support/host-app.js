// An app whose end its session must not outlive. It prints the private folder and two process ids.
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { bash } from "@shell-next/bash";
import { SessionScript, useShellSession } from "@shell-next/core";

const START = 'timeout 60 sleep 60 >&- 2>&- & echo "$sn_private $$ $!"';
const mode = process.argv[2];

async function main() {
  if (mode === "worker" && isMainThread) {
    const worker = new Worker(process.argv[1], { argv: [mode] });
    worker.once("message", async (line) => {
      await worker.terminate();
      console.log(line);
      process.stdin.resume();
    });
    return;
  }
  const shell = await useShellSession({ backend: bash() });
  const line = (await shell.run(new SessionScript(START))).text();
  const busy = mode === "idle" ? undefined : shell.run(new SessionScript("sleep 60"));
  if (parentPort) parentPort.postMessage(line);
  else console.log(line);
  await busy;
}

main();
