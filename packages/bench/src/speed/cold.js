// What a short program pays: a new Node process that imports a library and runs one program.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { BASH } from "../harness/dialects.js";
import { within } from "../harness/targets.js";

const from = (name) => `from "${import.meta.resolve(name)}"`;

const PROGRAMS = {
  "shell-next": `import { argv, useShellSession } ${from("@shell-next/core")};
    import { bash } ${from("@shell-next/bash")};
    const result = await useShellSession({ backend: bash() }, (shell) => shell.run(argv\`/bin/echo hi\`));
    console.log(result.text());`,
  execa: `import { execa } ${from("execa")};
    console.log((await execa("/bin/echo", ["hi"])).stdout);`,
  bare: 'console.log("hi");',
};

async function run({ compare }) {
  const [ours, viaExeca, bare] = await compare(
    Object.entries(PROGRAMS).map(([name, code]) => {
      writeFileSync(`${name}.mjs`, code);
      const call = async () =>
        (await promisify(execFile)(process.execPath, [`${name}.mjs`])).stdout;
      return { name, expected: "hi\n", call };
    }),
  );
  const figures = [ours, viaExeca].map((figure) => ({
    ...figure,
    value: figure.value - bare.value,
    p99: figure.p99 - bare.value,
  }));
  return { figures, targets: [within(0.5, ...figures)] };
}

export const rows = [
  {
    id: "cold",
    title: "Import, open, one program and close, over bare Node",
    needs: BASH.needs,
    run,
  },
];
