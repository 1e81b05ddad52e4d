// Runs one row in this process: node child.js <module> <row id> <result file> <quick or full> <used or new>
import { writeFileSync } from "node:fs";
import { useShellSession } from "@shell-next/core";
import { compare } from "./sample.js";

const [module, id, resultFile, mode, sessions] = process.argv.slice(2);
const { rows } = await import(`../${module}`);
const quick = mode === "quick";
const closers = [];

/** What a row's `run` is given. All that goes through `own` or `open` is closed when it ends. */
const context = {
  quick,
  compare: (contenders) => compare(contenders, quick),
  own(resource) {
    closers.push(() => resource.close());
    return resource;
  },
  openNew: async ({ backend }, config) =>
    context.own(await useShellSession({ backend, ...config })),
  async open(dialect, config) {
    const shell = await context.openNew(dialect, config);
    if (sessions === "used") await dialect.use?.(shell);
    return shell;
  },
};

try {
  const result = await rows.find((row) => row.id === id).run(context);
  writeFileSync(resultFile, JSON.stringify(result));
} finally {
  await Promise.all(closers.map((close) => close()));
}
// The process is left to end by itself: whatever keeps it alive is a leak, and fails the row.
