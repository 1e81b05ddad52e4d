// Packs the built packages, and uses the tarballs from apps outside the checkout.
// Usage: node scripts/release/verify.js [--all]. With --all, a check that cannot run here fails.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { root } from "../build/workspace.js";
import { STRICT_OPTIONS } from "../docs/compile.js";
import { needs, tools } from "../test/tools.js";
import { installedFiles, withApp, withEmptyApp } from "./app.js";

await import("./pack.js");

/** What any ESM bundle needs once it holds CommonJS code, as execa's dependencies are. */
const REQUIRE_BANNER =
  'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);';

const NODES = [
  { name: `Node ${process.versions.node}`, path: process.execPath, options: {} },
  { name: "Node 24", path: tools.node24, options: need("node24") },
  { name: "Node 26", path: tools.node26, options: need("node26") },
];

function need(...names) {
  return { skip: !process.argv.includes("--all") && needs(...names).meta?.skipReason };
}

/** Every fixture prints the same line, and only if its state carried over. */
async function expectGreeting(app, node, ...args) {
  assert.equal((await app.run(node, args)).stdout, "hello Ada");
}

/** Runs a fixture on each Node. */
async function expectGreetings(t, app, file) {
  for (const { name, path, options } of NODES) {
    await t.test(`${file} on ${name}`, options, () => expectGreeting(app, path, file));
  }
}

function expectNone(app, pattern) {
  assert.deepEqual(
    installedFiles(app).filter((path) => pattern.test(path)),
    [],
  );
}

/** Clones the last commit into the app's folder, and resolves to where. */
async function cloneInto(app) {
  await app.run("git", ["clone", "--depth=1", pathToFileURL(root).href, "shell-next"]);
  return join(app.folder, "shell-next");
}

function bundle({ folder }, entry, format) {
  return build({
    absWorkingDir: folder,
    entryPoints: [entry],
    outfile: format === "esm" ? "bundle.mjs" : "bundle.cjs",
    bundle: true,
    minify: true,
    platform: "node",
    format,
    banner: { js: format === "esm" ? REQUIRE_BANNER : "" },
  });
}

for (const installer of ["npm", "pnpm"]) {
  test(`core and bash, with ${installer}`, need("bash"), (t) =>
    withApp({ installer, names: ["bash"] }, async (app) => {
      await t.test("no ffi-rs, PowerShell, vitest or addon", () =>
        expectNone(app, /ffi-rs|windows-job|powershell|vitest|node-pty|\.node$/),
      );
      await expectGreetings(t, app, "import.js");
      await expectGreetings(t, app, "require.cjs");
    }),
  );

  test(`core and mock, with ${installer}`, (t) =>
    withApp({ installer, names: ["mock"] }, async (app) => {
      await t.test("no native code", () =>
        expectNone(app, /shell-next.native|execa|ffi-rs|vitest|\.node$/),
      );
      await expectGreetings(t, app, "mock.js");
    }));
}

test("a strict TypeScript project that uses `await using`", need("bash"), (t) => {
  // The contract suite is left out: its declarations would bring in those of vitest.
  const names = ["bash", "powershell", "cmd", "mock", "remote"];
  return withApp({ names, devTools: ["typescript", "@types/node"] }, async (app) => {
    const imports = names.map((name) => `import "@shell-next/${name}";`);
    writeFileSync(join(app.folder, "all.ts"), imports.join("\n"));
    writeFileSync(
      join(app.folder, "tsconfig.json"),
      JSON.stringify({ compilerOptions: STRICT_OPTIONS }),
    );
    await app.run("npx", ["--no", "tsc"]);
    await app.run(process.execPath, ["all.js"]);
    await expectGreetings(t, app, "typed.js");
  });
});

test("Jest", need("bash"), (t) => {
  const devTools = [
    "jest@30",
    "@babel/plugin-transform-modules-commonjs@7",
    "@babel/plugin-transform-dynamic-import@7",
    "@xterm/headless",
  ];
  return withApp({ names: ["bash", "mock"], devTools }, async (app) => {
    const jest = (file, { node = [], options = [] } = {}) =>
      app.run({ reject: false })(process.execPath, [
        ...node,
        "node_modules/jest/bin/jest.js",
        ...options,
        "--",
        file,
      ]);
    const expectPass = ({ exitCode, stderr }) =>
      assert.ok(exitCode === 0 && /Tests: +3 passed/.test(stderr), stderr);

    await t.test(
      "cannot load an ES module by default, and says so as the guide quotes it",
      async () => {
        const { stderr } = await jest("require.cjs");
        assert.match(stderr, /Must use import to load ES Module/);
      },
    );
    await t.test("with the guide's configuration", async () => {
      const guide = readFileSync(join(root, "docs/testing.md"), "utf8");
      const [config] = guide.match(/^\/\/ jest\.config\.cjs$[^`]+/m);
      writeFileSync(join(app.folder, "guide.config.cjs"), config);
      expectPass(await jest("require.cjs", { options: ["--config=guide.config.cjs"] }));
    });
    await t.test("with its own support for ES modules", async () => {
      expectPass(await jest("import.js", { node: ["--experimental-vm-modules"] }));
    });
  });
});

test("a minified esbuild bundle, without node_modules", need("bash"), (t) =>
  withApp({ names: ["bash"] }, async (app) => {
    await bundle(app, "import.js", "esm");
    await bundle(app, "import.js", "cjs");
    rmSync(join(app.folder, "node_modules"), { recursive: true });
    await expectGreetings(t, app, "bundle.mjs");
    await expectGreetings(t, app, "bundle.cjs");
  }),
);

test("another machine, installed and then bundled", need("bash"), () =>
  withApp({ installer: "pnpm", names: ["bash", "remote"] }, async (app) => {
    await expectGreeting(app, process.execPath, "remote.js");
    await bundle(app, "remote.js", "esm");
    rmSync(join(app.folder, "node_modules"), { recursive: true });
    await expectGreeting(app, process.execPath, "bundle.mjs");
  }),
);

test("PowerShell, installed and then bundled", need("pwsh"), () =>
  withApp({ names: ["powershell"] }, async (app) => {
    await expectGreeting(app, process.execPath, "powershell.js", tools.pwsh);
    await bundle(app, "powershell.js", "esm");
    await expectGreeting(app, process.execPath, "bundle.mjs", tools.pwsh);
  }),
);

test("the last commit, from a git URL", need("bash", "git"), () =>
  withEmptyApp(async (app) => {
    const clone = await cloneInto(app);
    await app.run(process.execPath, ["shell-next/scripts/release/install.js", "bash"]);
    rmSync(clone, { recursive: true });
    await app.run("npm", ["ci"]);
    await expectGreeting(app, process.execPath, "import.js");
  }),
);

test("the last commit's changesets, made into versions", need("git"), () =>
  withEmptyApp(async (app) => {
    const cwd = await cloneInto(app);
    await app.run({ cwd })(join(root, "node_modules/.bin/changeset"), ["version"]);
    assert.deepEqual(readdirSync(join(cwd, ".changeset")), ["config.json"]);
  }),
);
