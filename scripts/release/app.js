// Makes an app outside the checkout, as a user of the tarballs would.
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { root, rootManifest, withTempFolder } from "../build/workspace.js";
import { tarballFolder, tarballName, withSiblings } from "./tarballs.js";

/** Milliseconds for one install or job. A fresh clone's install and build is the longest. */
const TIMEOUT_MS = 600_000;

const writeJson = (path, value) => writeFileSync(path, JSON.stringify(value));

/** Gives `use` a folder that holds the fixtures and a bare manifest, and a way to run programs there. */
export function withEmptyApp(use) {
  return withTempFolder((folder) => {
    cpSync(join(root, "scripts/release/fixtures"), folder, { recursive: true });
    writeJson(join(folder, "package.json"), { private: true, type: "module" });
    return use({ folder, run: execa({ cwd: folder, timeout: TIMEOUT_MS }) });
  });
}

const INSTALLERS = {
  npm: (app, { tarballs, others }) =>
    app.run("npm", ["install", "--no-audit", ...Object.values(tarballs), ...others]),
  // Only the named packages are direct dependencies, so an undeclared import cannot resolve.
  pnpm: (app, { tarballs, direct, others }) => {
    writeJson(join(app.folder, "pnpm-workspace.yaml"), { overrides: tarballs });
    const wanted = direct.map((name) => tarballs[`@shell-next/${name}`]);
    return app.run("npx", ["--yes", rootManifest.packageManager, "add", ...wanted, ...others]);
  },
};

/** The same, with core and these packages installed, and these development tools: at the workspace's version, unless one is given. */
export function withApp({ installer = "npm", names, devTools = [] }, use) {
  const tarballs = Object.fromEntries(
    withSiblings(names).map((entry) => [
      entry.name,
      `file:${join(tarballFolder, tarballName(entry))}`,
    ]),
  );
  const others = devTools.map((name) =>
    name in rootManifest.devDependencies ? `${name}@${rootManifest.devDependencies[name]}` : name,
  );
  return withEmptyApp(async (app) => {
    await INSTALLERS[installer](app, { tarballs, direct: ["core", ...names], others });
    return use(app);
  });
}

/** The paths of everything installed in an app. */
export function installedFiles({ folder }) {
  return readdirSync(join(folder, "node_modules"), { recursive: true });
}
