// Gives each row a process and a folder of its own, so that no row pays for another's heap.
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { root, withBuiltPackages, withTempFolder } from "../../../../scripts/build/workspace.js";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { runWindowsNode, toWindowsPath } from "../../../../scripts/test/wine-prefix.js";

/** Milliseconds after which a row counts as hung; the longest takes a few minutes. */
const TIMEOUT_MS = { full: 1_800_000, quick: 300_000 };

const NODE_OPTIONS = ["--expose-gc", "--disable-warning=ExperimentalWarning"];

const SOURCE = "packages/bench/src";
const CHILD = `${SOURCE}/harness/child.js`;

const usesWine = (row) => row.needs.includes("windows") && process.platform !== "win32";

/** Why a row cannot run on this machine, if it cannot. */
export function skipReason(row) {
  return needs(...(usesWine(row) ? ["wine"] : row.needs)).meta?.skipReason;
}

function runUnderWine(args, timeout) {
  return withBuiltPackages(async (project) => {
    for (const folder of [SOURCE, "packages/windows-job/test/support"]) {
      cpSync(join(root, folder), join(project, folder), { recursive: true });
    }
    writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module" }));
    const child = toWindowsPath(join(project, CHILD));
    const code = await runWindowsNode([...NODE_OPTIONS, child, ...args], { timeout, cwd: project });
    if (code !== 0) throw new Error(`Windows Node ended with code ${code}`);
  });
}

/** Runs a row, after its `wrapper` command if it has one. Returns `{ figures, targets }`. */
export function launch(row, { quick, profile, used }) {
  const mode = quick ? "quick" : "full";
  const timeout = TIMEOUT_MS[mode];
  const settings = [mode, used ? "used" : "new"];
  return withTempFolder(async (folder) => {
    const resultFile = join(folder, "result.json");
    if (usesWine(row)) {
      await runUnderWine([row.module, row.id, toWindowsPath(resultFile), ...settings], timeout);
    } else {
      const temp = join(folder, "temp");
      mkdirSync(temp);
      const [file, ...args] = [
        ...(row.wrapper ?? []),
        process.execPath,
        ...NODE_OPTIONS,
        ...(profile
          ? ["--cpu-prof", `--cpu-prof-dir=${profile}`, `--cpu-prof-name=${row.id}.cpuprofile`]
          : []),
        ...[join(root, CHILD), row.module, row.id, resultFile, ...settings],
      ];
      const env = { TMPDIR: temp, TEMP: temp, SHELL_NEXT_PWSH: tools.pwsh };
      await execa(file, args, {
        cwd: folder,
        env,
        timeout,
        stdio: ["ignore", "inherit", "inherit"],
      });
    }
    return { ...JSON.parse(readFileSync(resultFile, "utf8")), wine: usesWine(row) };
  });
}
