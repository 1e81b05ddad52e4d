// Builds the package in the current folder: one bundle for each export, and its declarations.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { execa } from "execa";
import { withoutBuiltinImports } from "./builtin-imports.js";
import { rawImports } from "./raw-imports.js";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const entryPoints = Object.values(manifest.exports)
  .filter((target) => target.default)
  .map((target) => `src/${basename(target.default, ".js")}.ts`);

rmSync("dist", { recursive: true, force: true });
const [{ metafile }] = await Promise.all([
  build({
    entryPoints,
    outdir: "dist",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    packages: "external",
    metafile: true,
    plugins: [rawImports],
  }),
  execa("tsc", ["--declaration", "--emitDeclarationOnly"], { preferLocal: true, stdio: "inherit" }),
]);
for (const path of Object.keys(metafile.outputs)) {
  writeFileSync(path, withoutBuiltinImports(readFileSync(path, "utf8")));
}
