import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bash } from "@shell-next/bash";
import { ProcessCommand, useShellSession } from "@shell-next/core";
import { localMachine } from "@shell-next/native";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs, tools } from "../../../scripts/test/tools.js";
import { openSession, tempFolder } from "./support/sessions.js";

function pretendPlatform(name) {
  const original = Object.getOwnPropertyDescriptor(process, "platform");
  Object.defineProperty(process, "platform", { value: name });
  onTestFinished(() => Object.defineProperty(process, "platform", original));
}

function program(text) {
  const path = join(tempFolder(), "shell");
  writeFileSync(path, `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  return path;
}

/** Opens a session that must fail to start, and checks that it leaves no file. */
async function failure(executable, config) {
  const folder = tempFolder();
  vi.stubEnv("TMPDIR", folder);
  const error = await useShellSession({ backend: bash({ executable }), ...config }).catch(
    (thrown) => thrown,
  );
  vi.unstubAllEnvs();
  expect(readdirSync(folder)).toEqual([]);
  expect(error.code).toBe("SESSION_STARTUP");
  return error.message;
}

test("bash() refuses an unknown option by name", () => {
  expect(() => bash({ path: "x" })).toThrow(/path/);
  expect(bash().settings).toEqual({ executable: "bash" });
});

test("bash() takes a machine's name and limits, and refuses what is no machine", () => {
  const machine = { name: "far", capabilities: { terminalMode: false }, connect() {} };
  const { settings, capabilities } = bash({ machine });
  expect([settings.machine, capabilities.terminalMode]).toEqual(["far", false]);
  expect(() => bash({ machine: "far" })).toThrow(/must be a machine/);
});

test("Windows gets a capability error", async () => {
  pretendPlatform("win32");
  await expect(useShellSession({ backend: bash() })).rejects.toThrow(/needs Linux or macOS/);
});

describe("starting", needs("bash"), () => {
  test("a missing shell or folder is named", async () => {
    expect(await failure("no-such-bash")).toContain('"no-such-bash" was not found');
    expect(await failure("bash", { cwd: "/no/such" })).toContain('"/no/such" is not a folder');
  });

  test("a Bash that is too old is named", async () => {
    // Bash's version is read-only, so this stand-in answers the prelude's check as Bash 3.2 would.
    const old = program(`read -r _ _ file <"$1"; eval "file=$file"; eval "$(sed -n 2p "$file")"
      BASH_VERSION=3.2.57; eval "$(sed -n '3s/.*then \\(printf[^;]*\\);.*/\\1/p' "$file")"; exec sleep 60`);
    expect(await failure(old)).toContain("Bash 3.2.57 is too old");

    // By default, such a Bash gives way to Homebrew's, which here is this machine's own.
    const openWith = (installed) => {
      const connect = async (prefix) => ({
        ...(await localMachine.connect(prefix)),
        findExecutable: async (name) => ({ bash: old, ...installed })[name],
      });
      return useShellSession({ backend: bash({ machine: { name: "mac", connect } }) });
    };
    await expect(openWith({})).rejects.toThrow(/Bash 3.2.57 is too old.*brew install bash/);
    const shell = await openWith({
      "/opt/homebrew/bin/bash": old,
      "/usr/local/bin/bash": tools.bash,
    });
    onTestFinished(() => shell.close());
    expect(await shell.ping()).toBe(true);
  });

  test("a shell that is not Bash fails with its own words", async () => {
    expect(await failure(program("echo broken >&2; exit 3"))).toMatch(/code 3\nbroken/);
  });
});

describe("limits", needs("bash"), () => {
  test("an argument list that the system would refuse never runs", async () => {
    const { shell } = await openSession();
    const refused = (args) => expect(shell.run(new ProcessCommand("true", args))).rejects;
    await refused(["é".repeat(65_536)]).toThrow(/An argument is too long/);
    await refused(Array(30).fill("x".repeat(100_000))).toThrow(/argument list is too long/);
    expect((await shell.run(new ProcessCommand("true", ["x".repeat(131_071)]))).success).toBe(true);
  });

  test("a variable that Bash cannot hold is refused", async () => {
    const { shell } = await openSession();
    for (const name of ["a.b", "1a", "a[$(x)]", "_", "sn_id", "SHELLOPTS"]) {
      await expect(shell.setEnv(name, "1")).rejects.toMatchObject({ code: "CONFIGURATION" });
    }
    await expect(shell.setEnv("A", "x".repeat(131_070))).rejects.toThrow(/too long/);
  });
});

describe("without /proc", needs("bash"), () => {
  test("a child that cannot be told from a substitution costs the session", async () => {
    const { run } = await openSession();
    const script = 'touch "after$(exec >&-; sleep 60)"';
    expect(await run(script, { timeout: 200 })).toMatchObject({
      outcome: "timeout",
      sessionReusable: false,
    });
  });

  test("a timeout keeps the session and earlier jobs, and close ends those", async () => {
    pretendPlatform("darwin");
    const { shell, run, text } = await openSession();
    await text("sleep 60 >/dev/null 2>&1 & p=$!");
    const result = await run("(sleep 60; touch after); touch after", {
      timeout: 200,
      timeouts: { softStop: 20_000 },
    });
    expect(result).toMatchObject({
      outcome: "timeout",
      cleanup: { forced: false, contained: true },
    });
    expect(await text("kill -0 $p && ls")).toBe("");
    expect(await shell.close()).toMatchObject({ contained: true });
  });
});
