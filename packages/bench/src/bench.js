// Usage: pnpm bench [--wide] [--quick] [--all] [--write] [--profile=folder] [part of a row's id...]
// docs/performance.md describes the method. Wrong output fails the run; a missed target does not.
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { runRows, selectRows } from "./harness/suite.js";
import { writePages } from "./report/page.js";

const SPEED = [
  "speed/commands.js",
  "speed/streams.js",
  "speed/remote.js",
  "speed/cold.js",
  "speed/memory.js",
  "speed/stall.js",
];
const WIDE = [
  "wide/interfaces.js",
  "wide/session.js",
  "wide/scaling.js",
  "wide/latency.js",
  "wide/host.js",
  "wide/sudo.js",
];

const flag = { type: "boolean" };
const { values, positionals } = parseArgs({
  options: { wide: flag, quick: flag, all: flag, write: flag, profile: { type: "string" } },
  allowPositionals: true,
});
if (values.write && (values.wide || values.quick || values.profile || positionals.length > 0)) {
  console.error(
    "--write takes its figures from a whole run: no --wide, --quick, --profile or filter.",
  );
  process.exit(2);
}

const rows = await selectRows(values.wide ? WIDE : SPEED, positionals);
const finished = await runRows(rows, {
  ...values,
  used: true,
  profile: values.profile && resolve(values.profile),
});
if (values.write && !process.exitCode) writePages(finished);
