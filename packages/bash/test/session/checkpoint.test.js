import { readdirSync, readFileSync, rmdirSync } from "node:fs";
import { dirname } from "node:path";
import { bash } from "@shell-next/bash";
import {
  CommandStartupError,
  ConfigurationError,
  SessionBrokenError,
  SessionScript,
  SessionStartupError,
  SessionStateError,
  useShellSession,
} from "@shell-next/core";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { Shell } from "../../src/session/shell.js";
import { DEFINITIONS, scriptFor } from "../state/support/generated.js";
import { variablesOf } from "../state/support/shells.js";
import { describeEachBash, openSession, tempFolder } from "../support/sessions.js";

const FIXTURE = JSON.parse(
  readFileSync(new URL("../state/support/checkpoint-v1.json", import.meta.url)),
);

const stored = async (shell) => JSON.parse(JSON.stringify(await shell.checkpoint()));
const textOf = async (shell, script) =>
  (await shell.run(new SessionScript(script), { check: true })).text();

describeEachBash("a checkpoint", (open) => {
  const restore = (checkpoint, config) => open({ restore: checkpoint, cwd: undefined, ...config });

  test("keeps generated definitions exactly", async () => {
    const property = fc.asyncProperty(DEFINITIONS, async (definitions) => {
      const first = await open({ env: { LC_ALL: "C.UTF-8" } });
      await first.text(scriptFor(definitions));
      const checkpoint = await stored(first.shell);
      const second = await restore(checkpoint);
      const { state } = await stored(second.shell);
      expect(variablesOf(state)).toMatchObject(variablesOf(definitions));
      expect({ ...state, variables: variablesOf(state) }).toEqual({
        ...checkpoint.state,
        variables: variablesOf(checkpoint.state),
      });
      const { stdout } = await second.run(
        definitions.texts.map((_, n) => `"$BASH" -c f${n}`).join(";"),
      );
      expect(Buffer.from(stdout.tail).toString("latin1")).toBe(definitions.texts.join(""));
      await Promise.all([first.shell.close(), second.shell.close()]);
    });
    await fc.assert(property, { seed: 41, numRuns: 6 });
  });

  test("of version 1 opens whole", async () => {
    const { run, text } = await restore(FIXTURE);
    const script = `dirs; umask; later=up; count+=1; hi; "$BASH" -c 'greet child'; shopt -p globstar
      echo "$ref $count $later \${!list[*]} \${map['k ]']} $1 \${HOME-none}"; printf %s "\${list[7]}" | od -An -tx1`;
    expect((await text(script)).split("\n")).toEqual([
      "/usr /",
      "0027",
      "hello alias",
      "hello child",
      "shopt -s globstar",
      "café 3 UP 0 7 v first none",
      " ff",
    ]);
    expect((await run("false | true")).status.code).toBe(1);
    expect((await run("misprinted")).stderrStr()).toContain("not copied");
  });

  test("has the options that scripts see, and changes nothing", async () => {
    const { shell, run, text } = await open();
    await run("trap 'echo noise' DEBUG; trap 'echo failed' ERR; set -auvxC -o pipefail; (exit 3)");
    const checkpoint = await stored(shell);
    expect((await run("echo $?")).stdoutStr()).toContain("3\n");
    const show = 'echo "<${-/E}>"; shopt -po pipefail';
    const copy = await restore(checkpoint);
    expect(await copy.text(show)).toBe((await text(show)).replaceAll("noise\n", ""));
    expect(checkpoint.state.options.errtrace).toBe(false);
  });

  test("gives a session that survives a stop, and in which `set -e` holds", async () => {
    const { shell, run } = await open();
    await run("set -e; x=1");
    const copy = await restore(await stored(shell));
    const handle = copy.shell.submit(new SessionScript("echo ready; sleep 60; echo NO"));
    await handle.expect("ready");
    expect(await handle.stop()).toMatchObject({ sessionReusable: true });
    expect((await copy.run("echo $x; false; echo NO")).stdoutStr()).toBe("1\n");
  });
});

describe("restoring", needs("bash"), () => {
  test("needs `cwd` once the folder is gone", async () => {
    const { shell, cwd } = await openSession();
    const checkpoint = await stored(shell);
    rmdirSync(cwd);
    const error = await useShellSession({ backend: bash(), restore: checkpoint }).catch(
      (thrown) => thrown,
    );
    expect(error).toBeInstanceOf(SessionStartupError);
    expect(error.message).toContain(cwd);
    const moved = await openSession({ restore: checkpoint });
    expect(await moved.text("echo $PWD")).toBe(moved.cwd);
  });

  test("puts no value on the disk", async () => {
    const variables = [{ name: "token", attributes: "", value: `hunter2${"x".repeat(100_000)}` }];
    const { shell, text } = await openSession({
      restore: { ...FIXTURE, state: { ...FIXTURE.state, variables } },
    });
    await shell.checkpoint();
    const folder = await text("echo $sn_private");
    const files = readdirSync(folder, { withFileTypes: true }).filter((file) => file.isFile());
    expect(files.length).toBeGreaterThan(0);
    for (const file of files)
      expect(readFileSync(`${file.parentPath}/${file.name}`, "latin1")).not.toContain("hunter2");
  });

  const variable = (fields) => ({
    variables: [{ name: "v", attributes: "", value: "hunter2", ...fields }],
  });
  const named = (name) => ({ functions: [{ name, attributes: "", body: "{ :; }" }] });
  const CODE = "a[$(: >ran)]";

  test.each([
    ["variables[0].name", variable({ name: "x=1; : >ran; y" })],
    ["variables[0].name", variable({ name: "sn_token" })],
    ["variables[0].attributes", variable({ attributes: "x y; : >ran" })],
    ["variables[0].attributes", variable({ attributes: "aA", value: [] })],
    ["variables[0] must be only exported", variable({ name: "RANDOM", value: CODE })],
    [
      "variables[0] must be only exported",
      variable({ name: "RANDOM", attributes: "x", value: CODE }),
    ],
    ["variables[0].value", variable({ value: "hunter2\0" })],
    ["variables[0].value", variable({ value: "hunter2€" })],
    ["variables[0].value", variable({ value: [] })],
    ["variables[0].value", variable({ attributes: "a" })],
    ["variables[0].value[0][0]", variable({ attributes: "a", value: [[CODE, "hunter2"]] })],
    ["variables[0].value[0][0]", variable({ attributes: "A", value: [["", "hunter2"]] })],
    ["variables[0].value[0] must", variable({ attributes: "A", value: [["hunter2"]] })],
    [
      "no name twice",
      {
        variables: [
          ...variable({ attributes: "i" }).variables,
          ...variable({ value: CODE }).variables,
        ],
      },
    ],
    ...["f; : >ran", "$(: >ran)", "f\n", "#f", "", "builtin", "sn_end"].map((name) => [
      "functions[0].name",
      named(name),
    ]),
    ["functions[0].attributes", { functions: [{ name: "f", attributes: "; : >ran" }] }],
    ["aliases[0].name", { aliases: [{ name: "a=b", text: "hunter2" }] }],
    ["key of state.options", { options: { "errexit; : >ran": true } }],
    ["key of state.options", { options: { noexec: true } }],
    ["shopts.extglob", { shopts: { extglob: "on" } }],
    ["umask", { umask: "022; : >ran" }],
    ["umask", { umask: undefined }],
    ["folder.path", { folder: { path: "-", stack: [] } }],
    ["state.traps", { traps: [] }],
  ])("refuses a malformed state, and says %s (%#)", async (place, damage) => {
    const restore = { ...FIXTURE, state: { ...FIXTURE.state, ...damage } };
    const error = await useShellSession({ backend: bash(), restore }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ConfigurationError);
    expect(error.message).toContain(place);
    expect(error.message).not.toContain("hunter2");
  });

  test("runs no key, value or reference", async () => {
    const variables = [
      ...["i", "n", "nr"].map((attributes) => ({
        name: `v${attributes}`,
        attributes,
        value: CODE,
      })),
      { name: "OPTIND", attributes: "i", value: CODE },
      {
        name: "map",
        attributes: "Ai",
        value: [
          [CODE, CODE],
          ["$(: >ran)", "1"],
        ],
      },
    ];
    const { cwd } = await openSession({
      restore: { ...FIXTURE, state: { ...FIXTURE.state, variables } },
    });
    expect(readdirSync(cwd)).toEqual([]);
  });
});

describe("a checkpoint that cannot be made", needs("bash"), () => {
  test.each([
    [CommandStartupError, SessionStateError, true],
    [SessionBrokenError, SessionBrokenError, false],
  ])("keeps the session only if the shell is well (%#)", async (Cause, Expected, isUsable) => {
    const { shell } = await openSession();
    const capture = vi.spyOn(Shell.prototype, "capture").mockRejectedValue(new Cause("no space"));
    onTestFinished(() => capture.mockRestore());
    await expect(shell.checkpoint()).rejects.toThrow(Expected);
    expect(shell.isUsable).toBe(isUsable);
  });
});

describe("a fork", () => {
  const forkAfter = async (setup) => {
    const { shell, cwd } = await openSession({ env: { HOME: tempFolder() } });
    await textOf(shell, setup);
    return { shell, cwd, fork: await shell.fork() };
  };

  test("follows its parent into a folder that has been deleted", needs("bash"), async () => {
    const { cwd, fork } = await forkAfter("x=1; mkdir gone; cd gone; rmdir ../gone");
    expect(await textOf(fork, "echo $x $PWD")).toBe(`1 ${cwd}/gone`);
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("is in its parent's venv, and can leave it alone", needs("bash", "python3"), async () => {
    const { shell, cwd, fork } = await forkAfter(
      "python3 -m venv --without-pip venv; . venv/bin/activate",
    );
    const prefix = "python3 -c 'import sys; print(sys.prefix)'";
    expect(await textOf(fork, prefix)).toBe(`${cwd}/venv`);
    expect(await textOf(fork, `deactivate; ${prefix}`)).not.toContain(cwd);
    expect(await textOf(shell, prefix)).toBe(`${cwd}/venv`);
  });

  test("is in its parent's conda environment", needs("bash", "micromamba", "node24"), async () => {
    const prefix = dirname(dirname(tools.node24));
    const hook = 'export MAMBA_ROOT_PREFIX=~/root; eval "$(micromamba shell hook --shell bash)"';
    const { fork } = await forkAfter(`${hook}; micromamba activate '${prefix}'`);
    expect(await textOf(fork, "echo $CONDA_PREFIX; node -v")).toMatch(`${prefix}\nv24.`);
    expect(await textOf(fork, "micromamba deactivate; echo $CONDA_PREFIX:$PATH")).not.toContain(
      prefix,
    );
  });

  test("has a library of 150 KB", needs("bash"), async () => {
    const library = Array.from(
      { length: 700 },
      (_, n) => `lib_${n}() {
  local version="\${1:-v${n}}"
  case "$version" in v[0-9]*) ;; *) command printf '%s\\n' "it's no version" >&2; return 3;; esac
  command sed 's/^v//' <<END | command awk '{ print $1 + 1 }'
$version
END
}`,
    );
    const { shell, fork } = await forkAfter(library.join("\n"));
    const digest = "declare -f $(compgen -A function lib_) | cksum; lib_699";
    expect(await textOf(fork, digest)).toBe(await textOf(shell, digest));
    expect(await textOf(fork, "lib_699")).toBe("700");
  });
});
