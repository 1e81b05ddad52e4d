import { describe, expect, it } from "vitest";
import { inspect, listFiles } from "../inspect.js";
import { makeTree } from "./support.js";

function messages(files) {
  const root = makeTree(files);
  return inspect(root, listFiles(root)).map(({ message }) => message);
}

const inCore = (text) => messages({ "packages/core/src/a.ts": text });

describe("each rule can fail", () => {
  it.each([
    ["function f(): void {}", "f needs TSDoc"],
    ["/** */ function f(): void {}", "f needs TSDoc"],
    ["/* Plain. */ function f(): void {}", "f needs TSDoc"],
    ["export const f = (): void => {};", "f needs TSDoc"],
    ["/** C. */ class C { #m(): void {} }", "m needs TSDoc"],
    ["/** C. */ class C { m = (): void => {}; }", "m needs TSDoc"],
    ["/** C. */ class C { constructor() {} }", "constructor needs TSDoc"],
    ["class C {}", "C needs TSDoc"],
    ["export interface I {}", "I needs TSDoc"],
    [
      "/** @returns One. */ function f(): number { return 1; }",
      "f needs a summary before its tags",
    ],
    ["/** F. */ function f(a: string): void {}", 'f needs "@param a - ..."'],
    ["/** F. @param a */ function f(...a: string[]): void {}", 'f needs "@param a - ..."'],
    ["/** F. */ function f({ a }: A): void {}", 'f needs "@param <parameter 1> - ..."'],
    ["/** F. @param b - B. */ function f(): void {}", 'f documents "b", which is not a parameter'],
    ["/** F. */ function f(): Promise<number> { return g(); }", "f needs @returns"],
    ["/** F. */ function f(): void { if (a) throw b; }", "f needs @throws"],
    ["/** F. */ function f(): void { try {} catch (e) { throw g(e); } }", "f needs @throws"],
    ["const A = 1;", "A needs TSDoc: its unit, purpose and reason"],
    ["/** A. */ const A = 1;\n\nconst B = 2;", "B needs TSDoc: its unit, purpose and reason"],
    ["/** F. */ function f() {}", "f needs a return annotation"],
    ["/** F. @param a - A. */ function f(a = 1): void {}", "f needs a type annotation on a"],
    ["let _a;", "_a starts with an underscore"],
    ["/** C. */ class C { #_a = 1; }", "_a starts with an underscore"],
    ['export * from "./b.js";', "exports must be listed by name"],
    ["/* istanbul ignore next */ f();", "code may not be hidden from a gate"],
    ["// v8 ignore next\nf();", "code may not be hidden from a gate"],
    ['import type { A } from "@shell-next/bash";', "core may not import @shell-next/bash"],
    ['await import("../../bash/src/a.js");', "core may not import ../../bash/src/a.js"],
    ["f();\n".repeat(201), "has 201 code lines; the limit is 200"],
    [`f(\`${"text\n".repeat(200)}\`);`, "has 201 code lines; the limit is 200"],
    ["let = ;", "Unexpected token"],
  ])("%#", (text, message) => {
    expect(inCore(text)).toEqual([message]);
  });

  it("finds a cycle from each of its files", () => {
    expect(
      messages({
        "packages/core/src/a.ts": 'import "./x/b.js";',
        "packages/core/src/x/b.ts": 'export { a } from "../a.js";',
      }),
    ).toEqual([
      "import cycle through packages/core/src/x/b.ts -> packages/core/src/a.ts",
      "import cycle through packages/core/src/a.ts -> packages/core/src/x/b.ts",
    ]);
  });

  it.each([
    ["src", 'import type { A } from "./a.js";'],
    ["src", 'type B = import("./a.js").A;'],
    ["src/template", 'import "./a.js";'],
  ])("finds a cycle in %s that %s closes", (folder, text) => {
    const files = {
      [`packages/bash/${folder}/a.ts`]: 'import "./b.js";',
      [`packages/bash/${folder}/b.ts`]: text,
    };
    expect(messages(files)).toEqual(Array(2).fill(expect.stringContaining("import cycle")));
  });

  it.each([
    "packages/bash/src/a.bash",
    "packages/cmd/src/a.cmd",
    "packages/powershell/src/a.cs",
    "scripts/a.js",
  ])("limits the length of %s", (path) => {
    expect(messages({ [path]: "a\n".repeat(200) })).toEqual([]);
    expect(messages({ [path]: "a\n".repeat(201) })).toHaveLength(1);
  });
});

describe("good source passes", () => {
  it.each([
    `import {\na,\n} from "a";\n/**\n * é😀\n */\n// note\n\n${"f(); // why\n".repeat(200)}`,
    "/** A and B. */\nconst A = 1;\nconst B = 2;",
    "/** F. */\n// biome-ignore lint: why\nexport async function f(): Promise<void> {}",
    "/** F. */ function f(): void { g((_, a) => { throw a; }); }",
    "/** F. */ function f(): void { try { throw a; } catch (e) { g(); throw e; } }",
    "/** F. @param a - A. @param b - B. */ function f({ c }: A, b: B = 1): void {}",
    "/** F. @param a - A. */ function f(a: 1): void;\nfunction f(a: number): void {}",
    "/** C. */ class C { _sessionCls = 1; /** G. */ get g(): number { return a._b; } }",
  ])("%#", (text) => {
    expect(inCore(text)).toEqual([]);
  });

  it("allows a cycle that types close among the files of a parser, and imports down the layers", () => {
    expect(
      messages({
        "packages/bash/src/template/a.ts": 'import "./b.js"; import "@shell-next/core/driver";',
        "packages/bash/src/template/b.ts": 'import type { A } from "./a.js";',
      }),
    ).toEqual([]);
  });

  it("leaves tests and built files alone", () => {
    const text = "_a();\n".repeat(300);
    expect(messages({ "packages/core/test/a.js": text, "packages/core/dist/a.js": text })).toEqual(
      [],
    );
  });
});
