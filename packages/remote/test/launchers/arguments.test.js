import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { bash } from "@shell-next/bash";
import { ConfigurationError, SessionStartupError } from "@shell-next/core";
import { container, launcher, ssh } from "@shell-next/remote";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { tempFolder } from "../../../bash/test/support/sessions.js";
import { openOn } from "../support/sessions.js";

test.each(["-oProxyCommand=x", "--help", "", "a b", "a\nb", "a\0b", 7, undefined])(
  "%j is no destination, container or user",
  (name) => {
    expect(() => ssh(name)).toThrow(ConfigurationError);
    expect(() => container(name)).toThrow(ConfigurationError);
    expect(() => container("box", { user: name ?? null })).toThrow(ConfigurationError);
  },
);

test.each([
  [() => ssh("web", { port: 22 }), "Unknown option ssh().port"],
  [() => ssh("web", { args: "-p 22" }), "ssh().args must be an array"],
  [() => ssh("web", { linkTimeout: Infinity }), "ssh().linkTimeout must be"],
  [() => container("box", { engine: "" }), "container().engine must be"],
  [() => launcher([]), "argv[0] must be"],
  [() => launcher("kubectl exec"), "argv must be an array"],
])("a bad option is named (%#)", (make, message) => {
  expect(make).toThrow(ConfigurationError);
  expect(make).toThrow(message);
});

test("a name tells machines apart, and shows no argument", () => {
  expect(ssh("ada@web").name).toBe("ssh ada@web");
  expect(container("box", { user: "ada" }).name).toBe("docker exec --user=ada box");
  const [one, other] = ["a", "b"].map((id) => launcher(["/bin/kubectl", `--token=hunter2${id}`]));
  expect(one.name).toMatch(/^kubectl \(args \w{8}\)$/);
  expect(bash({ machine: one }).settings).not.toEqual(bash({ machine: other }).settings);
});

test.each([
  [ssh("web"), true],
  [container("box", { engine: "/usr/bin/podman" }), true],
  [container("box"), false],
  [launcher(["env"]), false],
])("terminal mode is the one capability that a machine may lack (%#)", (machine, hasTerminal) => {
  const { terminalMode, terminalBackgroundJobs, ...others } = bash({ machine }).capabilities;
  expect([terminalMode, terminalBackgroundJobs]).toEqual([hasTerminal, hasTerminal]);
  expect(bash().capabilities).toMatchObject(others);
});

describe("the client's command line", needs("posix"), () => {
  /** Opens a session through a stand-in that prints its arguments and fails, and returns them. */
  async function argumentsOf(program, machine, config) {
    const folder = tempFolder();
    writeFileSync(join(folder, program), '#!/bin/sh\nprintf "<%s>" "$@" >&2; exit 1', {
      mode: 0o755,
    });
    vi.stubEnv("PATH", folder);
    onTestFinished(() => vi.unstubAllEnvs());
    const error = await openOn(machine, config).catch((reason) => reason);
    expect(error).toBeInstanceOf(SessionStartupError);
    return [...error.message.matchAll(/<(.*?)>/g)].map((match) => match[1]).join("|");
  }

  test("of a container engine", async () => {
    const machine = container("box", { args: ["--context", "x"], user: "1:2" });
    expect(await argumentsOf("docker", machine)).toBe(
      "--context|x|exec|-i|--user=1:2|box|bash|--norc|-p|-s",
    );
  });

  test("of OpenSSH", async () => {
    const machine = ssh("web", { args: ["-p", "22"] });
    expect(await argumentsOf("ssh", machine, { executable: "/my $x/bash" })).toBe(
      "-o|BatchMode=yes|-o|RemoteCommand=none|-p|22|-o|ServerAliveInterval=30|-T|--|web|exec '/my $x/bash' '--norc' '-p' '-s'",
    );
  });

  test("cannot hold an executable that login shells read differently", async () => {
    await expect(openOn(ssh("web"), { executable: "it's" })).rejects.toThrow(ConfigurationError);
  });
});
