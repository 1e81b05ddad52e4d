// The systems that the suite is run on, and how to get there.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { rawImports } from "../../../../../scripts/build/raw-imports.js";
import { root } from "../../../../../scripts/build/workspace.js";
import { tools } from "../../../../../scripts/test/tools.js";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const node = process.execPath;

/** A first process that reaps orphans. When it ends, so does all in its PID namespace. */
const INIT = ["sh", "-c", '"$@"; exit $?', "init"];
const OWN_PIDS = ["unshare", "--pid", "--kill-child", "--mount-proc"];
const imitating = (system) => (folder) => [
  ...OWN_PIDS,
  ...INIT,
  "sh",
  here("enter.sh"),
  system,
  join(folder, "scratch"),
  node,
];

const UNMARKED = ["processContainment"];
const UNLISTED = [...UNMARKED, "softStop", "sessionSurvivalAfterInterruption", "signals"];
const TERMINALS = "terminal";

/**
 * `command` gives the words before the app's path, and `lacks` the capabilities that a session there
 * must give up. `only` and `except` choose tests by name.
 */
export const SYSTEMS = {
  Linux: { needs: [], command: () => [node], only: "^(capabilities|differences)" },
  "the macOS model": { needs: ["sudo", "gcc"], command: imitating("macos"), lacks: UNMARKED },
  "the macOS model, with ps denied": {
    needs: ["sudo", "gcc"],
    command: imitating("macos-sandbox"),
    lacks: UNLISTED,
    only: "^(capabilities|differences)",
  },
  gVisor: {
    needs: ["root", "runsc"],
    command: (folder) => [
      tools.runsc,
      `--root=${join(folder, "scratch")}`,
      "--network=none",
      "--ignore-cgroups",
      "do",
      ...INIT,
      node,
    ],
    lacks: UNMARKED,
    // Debian 12's gVisor has no controlling terminals, and fails the statx call of Debian's own `stat`.
    except: `${TERMINALS}|a folder goes there and back`,
  },
  // The root folder has no flock, and no place for the terminal's optional package.
  "a BusyBox root folder": {
    needs: ["sudo", "busybox"],
    command: imitating("busybox"),
    except: `${TERMINALS}|flock`,
  },
  // Bash alone cannot open /dev/stdout there either.
  "Linux without /dev/fd": {
    needs: ["sudo"],
    command: imitating("no-dev-fd"),
    except: "streams opened by path",
  },
  "Linux without /proc": {
    needs: ["sudo"],
    command: imitating("no-proc"),
    lacks: UNLISTED,
    only: "^(capabilities|differences)",
  },
  "Linux with hidepid": {
    needs: ["sudo"],
    command: imitating("hidepid"),
    lacks: UNMARKED,
    only: "^(capabilities|differences)",
    except: TERMINALS,
  },
  "Node as PID 1": { needs: ["sudo"], command: () => [...OWN_PIDS, node] },
  Bun: { needs: ["bun"], command: () => [tools.bun], withMock: true },
  // Deno lists pipes as active though they keep nothing alive. Another case checks that its host exits.
  Deno: {
    needs: ["deno"],
    command: () => [tools.deno, "run", "-A"],
    withMock: true,
    except: "holds nothing open",
  },
};

/** Bundles the suite into a folder, beside the terminal's optional package. */
export async function bundleSuite(folder) {
  chmodSync(folder, 0o755);
  mkdirSync(join(folder, "scratch"));
  // Deno looks in node_modules only beside a package.json.
  writeFileSync(join(folder, "package.json"), "{}");
  symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  await build({
    entryPoints: [here("suite.js")],
    outfile: join(folder, "suite.mjs"),
    alias: { vitest: here("runner.js") },
    format: "esm",
    bundle: true,
    platform: "node",
    tsconfig: join(root, "tsconfig.json"),
    plugins: [rawImports],
  });
}

/** Runs the bundled suite on a system, and resolves to its exit code, its stderr and each test's result. */
export async function runSuite({ command, needs, ...choice }, folder, signal) {
  const [file, ...args] = [...command(folder), join(folder, "suite.mjs"), JSON.stringify(choice)];
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    VITEST: "true",
    NODE_PROGRAM: node,
    OUTER_MOUNTS: readlinkSync("/proc/self/ns/mnt"),
    BUSYBOX: tools.busybox,
    STATIC_BASH: tools.staticBash,
    DENO_NO_UPDATE_CHECK: "1",
  };
  const child = spawn(file, args, {
    cwd: folder,
    env,
    signal,
    killSignal: "SIGKILL",
    stdio: ["ignore", "pipe", "pipe"],
  });
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "exit"),
  ]);
  return {
    code,
    stderr,
    results: stdout
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line)),
  };
}
