import { posix } from "node:path";

/** The sibling packages that each package may import. */
const LAYERS = {
  core: [],
  native: ["core"],
  "windows-job": ["core"],
  bash: ["core", "native"],
  powershell: ["core", "native", "windows-job"],
  cmd: ["core", "native", "windows-job"],
  remote: ["core", "native"],
  mock: ["core"],
  "contract-tests": ["core"],
};

/** Groups of files whose definitions are mutually recursive. Only their types may close a circle. */
const RECURSIVE = [
  // A shell's grammar: a word holds commands, and a command holds words.
  /^packages\/[^/]+\/src\/template\//,
  // A session has its configuration, which names the session's class.
  /^packages\/core\/src\/models\/session(-config)?\.ts$/,
];

function isRecursive(from, to) {
  return RECURSIVE.some((group) => group.test(from) && group.test(to));
}

function importsOf({ path, nodes }) {
  return nodes
    .filter((node) => typeof node.source?.value === "string")
    .map((node) => ({
      at: node.start,
      specifier: node.source.value,
      file: node.source.value.startsWith(".")
        ? posix.join(posix.dirname(path), node.source.value).replace(/\.js$/, ".ts")
        : undefined,
      erased: node.type === "TSImportType" || (node.importKind ?? node.exportKind) === "type",
    }));
}

/** Imports point down the layers, and reach another package only through its exports. */
export function* checkDirection(source) {
  const own = source.path.split("/")[1];
  for (const { at, specifier, file } of importsOf(source)) {
    const sibling = /^@shell-next\/([^/]+)/.exec(specifier)?.[1];
    const allowed = file
      ? file.startsWith(`packages/${own}/src/`)
      : !sibling || LAYERS[own]?.includes(sibling);
    if (!allowed) yield { at, message: `${own} may not import ${specifier}` };
  }
}

/** No module needs itself, even for a type. `load` gives a file's parsed source, if it has one. */
export function* checkCycles(source, load) {
  const needs = (from) =>
    importsOf(from).filter(({ file, erased }) => file && !(erased && isRecursive(from.path, file)));
  const visited = new Set();
  const routeBack = (file) => {
    if (file === source.path) return [file];
    if (visited.has(file) || !load(file)) return undefined;
    visited.add(file);
    for (const next of needs(load(file))) {
      const route = routeBack(next.file);
      if (route) return [file, ...route];
    }
  };
  for (const { at, file } of needs(source)) {
    const route = routeBack(file);
    if (route) yield { at, message: `import cycle through ${route.join(" -> ")}` };
  }
}
