// Importing one of Node's modules reads every export, and so loads all that Node would have left until
// its first use, such as the file streams of `node:fs`. `process.getBuiltinModule` does not, which saves
// a short program a few milliseconds. The source keeps its imports, which tests can mock.
import { parseSync } from "oxc-parser";

/** Whether an import is rewritten. Imported timers stay real even if fake ones are installed already. */
const isRewritten = ({ moduleRequest: { value }, entries }) =>
  value.startsWith("node:") &&
  !value.startsWith("node:timers") &&
  entries.every(({ importName }) => importName.kind === "Name");

/** Replaces a bundle's named imports of Node's modules by declarations at its top. */
export function withoutBuiltinImports(code) {
  let declarations = "";
  let rest = "";
  let position = 0;
  for (const found of parseSync("bundle.js", code).module.staticImports.filter(isRewritten)) {
    const names = found.entries.map(
      (entry) => `${entry.importName.name}: ${entry.localName.value}`,
    );
    declarations += `var { ${names.join(", ")} } = process.getBuiltinModule("${found.moduleRequest.value}");\n`;
    rest += code.slice(position, found.start);
    position = found.end;
  }
  return declarations + rest + code.slice(position);
}
