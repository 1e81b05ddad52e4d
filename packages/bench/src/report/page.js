// Writes figures into docs/performance.md and the README, between the markers that they hold.
import { readFileSync, writeFileSync } from "node:fs";
import { cpus, totalmem, type } from "node:os";
import { join } from "node:path";
import { execaSync } from "execa";
import { root } from "../../../../scripts/build/workspace.js";
import { amount, ratioOf } from "../harness/targets.js";
import { drawChart } from "./chart.js";

function table(headings, lines) {
  return [headings, headings.map(() => "---"), ...lines]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}

/** How the first of a row's timings stands to each other one, but for the floor and any `detail`. */
function describePeers([ours, ...others]) {
  if (ours.p99 === undefined) return "";
  return others
    .filter(({ name, detail }) => name !== "floor" && !detail)
    .map((other) =>
      other.value >= ours.value
        ? `${ratioOf(other, ours)} faster than ${other.name}`
        : `${ratioOf(ours, other)} slower than ${other.name}`,
    )
    .join(", ");
}

/** One line for each row: its first figure, which is shell-next's, and how the others compare. */
export function tabulate(rows) {
  const lines = rows.map(({ title, figures }) => [
    title,
    amount(figures[0].value, figures[0].unit),
    describePeers(figures),
  ]);
  return table(["Work", "shell-next", "Against"], lines);
}

function describeMachine() {
  const bash = execaSync("bash", ["-c", 'echo "${BASH_VERSION%%(*}"']).stdout;
  const hardware = `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 1024 ** 3)} GiB`;
  return `${hardware}; ${type()}, Node ${process.versions.node}, Bash ${bash}`;
}

/** Replaces what stands between `<!-- name -->` and `<!-- /name -->`. */
export function replaceSection(page, name, body) {
  const section = new RegExp(`(<!-- ${name} -->)[^]*(<!-- /${name} -->)`);
  if (!section.test(page)) throw new Error(`The page has no section marked "${name}".`);
  return page.replace(section, (_, start, end) => `${start}\n${body}\n${end}`);
}

function writeSection(file, body) {
  const path = join(root, file);
  writeFileSync(path, replaceSection(readFileSync(path, "utf8"), "speed", body));
  execaSync("biome", ["format", "--write", path], { cwd: root, preferLocal: true });
}

/** Writes every row into the page's table, and those marked `charted` into its chart and the README. */
export function writePages(rows) {
  const charted = rows.filter((row) => row.charted);
  writeFileSync(join(root, "docs/performance.svg"), drawChart(charted));
  const source = `Measured by \`pnpm bench --write\` on ${describeMachine()}.`;
  writeSection("docs/performance.md", `${source}\n\n${tabulate(rows)}`);
  writeSection("README.md", tabulate(charted));
}
