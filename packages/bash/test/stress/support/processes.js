import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

/** Waits to the microsecond, which a timer cannot, while the event loop runs. */
export async function pause(microseconds) {
  const end = performance.now() + microseconds / 1000;
  if (microseconds > 2000) await sleep(microseconds / 1000 - 1);
  while (performance.now() < end) await new Promise(setImmediate);
}

/** Lists the commands of the live processes whose environment holds the mark. */
export function marked(mark) {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const isOurs = /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/environ`).includes(mark);
      return isOurs ? [`${pid} ${readFileSync(`/proc/${pid}/cmdline`)}`] : [];
    } catch {
      return [];
    }
  });
}

/** Keeps one core busy until the test ends, or its process does. */
export function loadOneCore() {
  const burner = spawn("sh", ["-c", 'while kill -0 "$PPID"; do :; done'], { stdio: "ignore" });
  onTestFinished(() => burner.kill("SIGKILL"));
}
