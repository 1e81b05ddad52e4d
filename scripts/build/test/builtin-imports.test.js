import { expect, test } from "vitest";
import { withoutBuiltinImports } from "../builtin-imports.js";

test("a named import of Node's is bound before any code, as an import would be", () => {
  const code = `const early = base("/é/😀");
    import { basename as base,
      sep } from "node:path/posix";
    return [early, sep];`;
  expect(new Function(withoutBuiltinImports(code))()).toEqual(["😀", "/"]);
});

test.each([
  'import { setTimeout } from "node:timers";',
  'import * as path from "node:path";',
  'import path, { sep } from "node:path";',
  'import { argv } from "@shell-next/core";',
  'const text = `\nimport { sep } from "node:path";\n`;',
])("other code stays as it is: %s", (code) => {
  expect(withoutBuiltinImports(code)).toBe(code);
});
