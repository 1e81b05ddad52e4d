import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ProcessCommand, SessionScript } from "@shell-next/core";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { describeEachBash, tempFolder } from "../support/sessions.js";

/** Text rich in what quoting gets wrong. */
const awkward = fc.string({
  unit: fc.constantFrom(..."'\"\\$`!%*=-; \n\r\t\x01\x07\x1b\x7faé€😀\u200b"),
  maxLength: 12,
});

describeEachBash("state operations", (open) => {
  for (const locale of ["C", "C.UTF-8"]) {
    test(`values and arguments make the round trip in the locale ${locale}`, async () => {
      const { shell } = await open({ env: { LC_ALL: locale } });
      const property = fc.asyncProperty(awkward, async (value) => {
        await shell.setEnv("VALUE", value);
        expect(await shell.getEnv("VALUE")).toBe(value);
        expect((await shell.getEnv()).VALUE).toBe(value);
        const program = new ProcessCommand("sh", ["-c", 'printf %s "$VALUE|$OWN|$1"', "sh", value]);
        const result = await shell.run(program, { env: { OWN: value } });
        expect(result.stdoutStr()).toBe(`${value}|${value}|${value}`);
      });
      await fc.assert(property, { seed: 7, numRuns: 60 });
    });
  }

  test("the environment is what a program would get", async () => {
    const env = { "a.b": "1", "BASH_FUNC_hi%%": "() { echo hi; }" };
    const { shell, text } = await open({ env, inheritEnv: false });
    expect(await text("local_only=1; export unset_one; declare -ax list=(1 '\n)\n'); hi")).toBe(
      "hi",
    );
    const variables = await shell.getEnv();
    expect(Object.keys(variables).sort()).toEqual(["PWD", "SHLVL", "a.b"]);
    for (const name of ["local_only", "unset_one", "list", "absent", "x y"]) {
      expect(await shell.getEnv(name)).toBeUndefined();
    }
    expect(await shell.getEnv("a.b")).toBe("1");
  });

  test("the longest value fits, though no pipe holds it at once", async () => {
    const { shell } = await open();
    const value = "a\\\n".repeat(43_000);
    await shell.setEnv("BIG", value);
    expect(await shell.getEnv("BIG")).toBe(value);
  });

  test("a value is never run, whatever the variable was", async () => {
    const { shell, text, cwd } = await open();
    await text("declare -i N=1; target=kept; declare -n R=target");
    await shell.setEnv("N", "a[$(touch evil)]");
    await shell.setEnv("R", "new");
    expect(await text('echo "$N $R $target"')).toBe("a[$(touch evil)] new kept");
    expect(existsSync(join(cwd, "evil"))).toBe(false);
  });

  test("a refusal is in the shell's words, and leaves it usable", async () => {
    const { shell, text, cwd } = await open({ env: { LC_ALL: "C" } });
    await text("readonly FIXED=1; set -eu; trap 'touch evil' ERR; set -E");
    await expect(shell.setEnv("FIXED", "2")).rejects.toThrow(/^unset: FIXED: .*readonly/);
    await expect(shell.chdir("missing")).rejects.toMatchObject({ code: "SESSION_STATE" });
    expect(await text("echo $FIXED")).toBe("1");
    expect(existsSync(join(cwd, "evil"))).toBe(false);
  });

  test("a folder named - is a folder, and CDPATH means nothing", async () => {
    const { shell, cwd } = await open({ env: { CDPATH: "/" } });
    mkdirSync(join(cwd, "-/usr/a\n"), { recursive: true });
    for (const name of ["-", "usr", "a\n"]) await shell.chdir(name);
    expect(await shell.getCwd()).toBe(join(cwd, "-/usr/a\n"));
  });

  test("no value reaches a file, even with tracing on", async () => {
    const { shell, text, run, cwd } = await open();
    const folder = await text("exec 7>trace; BASH_XTRACEFD=7; set -x; echo $sn_private");
    await shell.setEnv("ONE", "hunter2");
    await run("true", { env: { TWO: "hunter2" } });
    const files = [...readdirSync(folder).map((name) => join(folder, name)), join(cwd, "trace")];
    for (const file of files.filter((path) => statSync(path).isFile())) {
      expect(readFileSync(file, "utf8")).not.toContain("hunter2");
    }
  });

  test("BASH_ENV is passed on, but not run", async () => {
    const file = join(tempFolder(), "rc");
    writeFileSync(file, "FROM_RC=1");
    const { text } = await open({ env: { BASH_ENV: file } });
    expect(await text(`echo "[$FROM_RC]"; bash -c 'echo "[$FROM_RC]"'`)).toBe("[]\n[1]");
  });

  test("options from the environment apply to scripts", async () => {
    const { run } = await open({ env: { SHELLOPTS: "errexit:nounset:allexport" } });
    const result = await run("env | grep ^sn_; echo NO");
    expect([result.outcome, result.status.code, result.stdoutStr()]).toEqual(["exited", 1, ""]);
  });

  test("an EXIT trap runs at close, with somewhere to write", async () => {
    const { shell, text, cwd } = await open();
    await text("trap '/bin/echo bye && touch cleaned' EXIT");
    expect(await shell.close()).toMatchObject({ forced: false, contained: true });
    expect(existsSync(join(cwd, "cleaned"))).toBe(true);
  });
});

describeEachBash("a command's own folder and variables", (open) => {
  test("are undone, attributes and all, while the script's other changes last", async () => {
    const { text, cwd } = await open();
    const state = "declare -p N E OLDPWD PWD; echo ${NEW-unset}; ls /dev/fd/";
    await text("declare -i N=1; export E=2; cd .");
    const before = await text(state);
    const env = { N: "x", E: undefined, NEW: "3" };
    expect(await text('echo "$PWD $N ${E-unset} $NEW"; cd /usr; kept=1', { cwd: "/", env })).toBe(
      "/ x unset 3",
    );
    expect(await text(state)).toBe(before);
    expect(await text("echo $kept; pwd -P")).toBe(`1\n${cwd}`);
  });

  test.each(["IFS=", "IFS=PWD01", "unset IFS"])(
    "may include PWD and IFS, after %s",
    async (setup) => {
      const { shell, text } = await open();
      const state = 'declare -p PWD OLDPWD E; echo ${A-unset} ${B-unset} "${IFS-unset}"';
      await text(`cd .; E=1; ${setup}`);
      const before = await text(state);
      const env = { PWD: "/x", A: "a b", E: undefined, IFS: "", OLDPWD: undefined, B: "*=\n" };
      const printer = new ProcessCommand("printenv", ["PWD", "A", "B"]);
      expect((await shell.run(printer, { cwd: "/", env })).text()).toBe("/x\na b\n*=\n");
      expect(await text(state)).toBe(before);
    },
  );

  test("are undone though the script made one read-only and another a reference", async () => {
    const { text } = await open();
    await text("target=1");
    await text("readonly A; unset B; declare -n B=target", { env: { A: "a", B: "b", C: "c" } });
    expect(await text("echo $A ${B-unset} ${C-unset} $target")).toBe("a unset unset 1");
  });

  test("leave the session in its folder, even if that was renamed or deleted", async () => {
    const { shell, text, cwd } = await open();
    await text("mkdir a; cd a; touch ../outside");
    await text("mv a b; mkdir a", { cwd });
    expect(await shell.getCwd()).toBe(join(cwd, "b"));
    await text("rmdir b", { cwd });
    expect(await text("ls -A .")).toBe("");
  });

  test("leave the session with its path, if its folder was deleted before", async () => {
    const { shell, text, cwd } = await open();
    await text("mkdir -p d/e; cd d/e; rm -r ../../d");
    await text("true", { cwd: "/" });
    expect(await shell.getCwd()).toBe(join(cwd, "d/e"));
    expect(await text(`echo "$PWD"; pwd; ls -A .; ls -A '${cwd}'`)).toBe(`${cwd}/d/e\n${cwd}/d/e`);
  });

  test("may be a copy of the host's environment, which does not move the shell", async () => {
    vi.stubEnv("PWD", "/host");
    vi.stubEnv("SHELLOPTS", "braceexpand:hashall");
    onTestFinished(() => vi.unstubAllEnvs());
    const { text, cwd } = await open();
    expect(await text('echo "$PWD $CI"', { env: { ...process.env, CI: "1" } })).toBe(`${cwd} 1`);
  });

  test("are a startup failure when the shell declines them", async () => {
    const { run, text, cwd } = await open();
    await text("readonly FIXED=1; list=(1) sparse=([1]=a); declare -A map=([k]=v)");
    for (const [options, cause] of [
      [{ cwd: "missing" }, "missing"],
      [{ cwd: "/", env: { A: "1", FIXED: "2" } }, "FIXED is read-only"],
      [{ env: { list: "2" } }, "list is read-only, an array"],
      [{ env: { sparse: undefined } }, "sparse is read-only, an array"],
      [{ env: { map: "2" } }, "map is read-only, an array"],
    ]) {
      const result = await run("touch after", options);
      expect(result.outcome).toBe("startup_failure");
      expect(result.error.message).toContain(cause);
    }
    expect(await text('echo "$PWD ${A-unset} ${map[k]}"; ls')).toBe(`${cwd} unset v`);
  });

  test("a program enters its folder by any name, or fails to start", async () => {
    const { shell, text, cwd } = await open();
    await text("mkdir -p ./- 'a b' other/decoy; CDPATH=$PWD/other; cd() { touch evil; }");
    const run = (options) => shell.run(new ProcessCommand("printenv", ["PWD"]), options);
    for (const env of [undefined, { A: "1" }, { OLDPWD: "/" }]) {
      for (const name of ["-", "a b"]) {
        expect((await run({ cwd: name, env })).text()).toBe(join(cwd, name));
      }
      const { outcome, error, stderr } = await run({ cwd: "decoy", env });
      expect([outcome, stderr.received]).toEqual(["startup_failure", 0]);
      expect(error.message).toMatch(/could not start: cd: .\/decoy: No such file/);
    }
    expect(await text("pwd; ls")).toBe(`${cwd}\n-\na b\nother`);
  });

  test("a program leaves a deleted folder without a word from the shell", async () => {
    const { shell, text, cwd } = await open();
    for (const options of ["+P", "-P"]) {
      await shell.chdir(cwd);
      await text(`set ${options}; mkdir gone; cd gone; rmdir ../gone`);
      for (const folder of [".", "..", "/"]) {
        const result = await shell.run(new ProcessCommand("echo", ["hi"]), { cwd: folder });
        expect([result.outcome, result.text(), result.stderrStr()]).toEqual(["exited", "hi", ""]);
      }
    }
  });

  test("reach a background job, and not the session", async () => {
    const { shell, text, cwd } = await open();
    const job = await shell.background(new SessionScript('echo "$PWD $A"'), {
      cwd: "/",
      env: { A: "1" },
    });
    expect(await text('echo "$PWD ${A-unset}"')).toBe(`${cwd} unset`);
    expect((await job.wait()).text()).toBe("/ 1");
  });
});
