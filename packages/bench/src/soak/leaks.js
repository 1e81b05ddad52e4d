// Turns a scenario into a row that checks that everything returns to its baseline.
import { readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { getHeapCodeStatistics, queryObjects } from "node:v8";
import { atMost, MIB } from "../harness/targets.js";
import { spawned } from "./children.js";

const { countSystem } = await import(process.platform === "win32" ? "./windows.js" : "./linux.js");

/** MiB of heap that may stay: the runtime's caches and this soak's own lists. A leak of 1 KiB a session is more. */
const HEAP_ALLOWANCE = 4;

/** How often and how many milliseconds apart to look again, while the kernel catches up. */
const LOOKS = 20;
const LOOK_INTERVAL_MS = 250;

const Timer = clearedTimer().constructor;

function clearedTimer() {
  const timer = setTimeout(() => {});
  clearTimeout(timer);
  return timer;
}

let warnings = 0;
// Node warns of a descriptor that only the collector closed, and of listeners that pile up.
process.on("warning", ({ name }) => {
  if (name !== "ExperimentalWarning") warnings++;
});

export async function countResources() {
  await sleep(LOOK_INTERVAL_MS);
  // This collects garbage first, and so finds unreferenced timers too.
  const timers = queryObjects(Timer, { format: "count" });
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  // Compiled code grows for as long as the JIT finds more to optimise, and is no leak.
  const heap = (heapUsed + arrayBuffers - getHeapCodeStatistics().code_and_metadata_size) / MIB;
  const files = readdirSync(tmpdir(), { recursive: true }).length;
  return {
    ...countSystem(spawned),
    timers,
    files,
    warnings,
    heap,
  };
}

/** A target for each kind of resource: no more left since `before` than is allowed. */
async function judge(before, allowed) {
  return Object.entries(await countResources()).map(([kind, count]) => {
    const figure = { name: `${kind} left`, value: count - before[kind] };
    return kind === "heap"
      ? atMost(HEAP_ALLOWANCE, { ...figure, unit: "MiB" })
      : atMost(allowed(kind), figure);
  });
}

/**
 * Runs `work` once at size `warm` for the baseline, then at size `full`. `unavoidable` says how
 * much of a resource each unit of work must leave behind.
 */
export async function checkLeaks(work, warm, full, unavoidable = {}) {
  const { processes, files } = await countResources();
  await work(warm);
  // A process that is still ending would become a zombie after the baseline, and count as new.
  for (let look = 1; look < LOOKS && (await countResources()).processes > processes; look++);
  // The runtime keeps threads and descriptors from first use on; it keeps no process or file.
  const before = { ...(await countResources()), processes, files, warnings: 0 };
  const start = performance.now();
  const figures = Object.entries(await work(full)).map(([name, value]) => ({ name, value }));
  figures.push({ name: "time", value: (performance.now() - start) / 1000, unit: "s" });
  for (let look = 1; ; look++) {
    const targets = await judge(before, (kind) => (unavoidable[kind] ?? 0) * full);
    if (look === LOOKS || targets.every(({ met }) => met)) return { figures, targets };
  }
}

/**
 * One row for each shell in `sizes`, a list of `[dialect, full size, short size]`.
 * `work(dialect, size)` resolves to a tally of what happened.
 */
export function soakRows({ id, title, sizes, work, warm = 1, wrapper, needs = [], unavoidable }) {
  return sizes.map(([dialect, full, short]) => ({
    id: `${id}-${dialect.name}`,
    title: `${title}, ${dialect.name}`,
    needs: [...dialect.needs, ...needs, ...(dialect.needs.includes("windows") ? [] : ["linux"])],
    wrapper,
    run: ({ quick }) =>
      checkLeaks((size) => work(dialect, size), warm, quick ? short : full, unavoidable),
  }));
}
