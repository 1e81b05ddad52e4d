import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { CapabilityError, ConfigurationError } from "@shell-next/core";
import { afterEach, describe, expect, test, vi } from "vitest";
import { job, openPuppet } from "../../support/puppet.js";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});

describe("a folder", () => {
  const path = resolve("a b#é");

  test.each([pathToFileURL(path), pathToFileURL(path).href])(
    "may be the file URL %s",
    async (cwd) => {
      const rig = await openPuppet({ cwd });
      await rig.shell.chdir(cwd);
      const entered = await rig.shell.getCwd();
      rig.shell.submit(job, { cwd });
      expect([rig.context.cwd, entered, rig.last.request.cwd]).toEqual([path, path, path]);
    },
  );

  test("may not be any other URL", async () => {
    const { shell } = await openPuppet();
    await expect(shell.chdir(new URL("data:,x"))).rejects.toMatchObject({
      code: "CONFIGURATION",
      message: expect.stringContaining("The path must be a path or a file URL"),
    });
  });
});

describe("option env with all of process.env", () => {
  const checkVariable = (name) => {
    if (!/^[A-Z]+$/.test(name)) throw new ConfigurationError(`no ${name}`);
  };

  test("leaves out what the backend cannot carry", async () => {
    const rig = await openPuppet({ backend: { checkVariable } });
    const host = {
      KEPT: "1",
      _: "/bin/node",
      "BASH_FUNC_x%%": "() { :; }",
      "a.b": "",
      "=C:": "C:\\",
    };
    vi.stubGlobal("process", Object.create(process, { env: { value: host } }));
    rig.shell.submit(job, { env: { ...process.env, CI: "1" } });
    expect(rig.last.request.env).toEqual({ KEPT: "1", CI: "1" });
  });

  test.each([{ "a.b": "mine" }, { "c.d": undefined }, { "=C:": "mine" }])(
    "still refuses %j",
    async (env) => {
      vi.stubEnv("a.b", "the host's");
      const { shell } = await openPuppet({ backend: { checkVariable } });
      await expect(shell.run(job, { env })).rejects.toThrow(ConfigurationError);
    },
  );
});

test("an open driver can take capabilities away, and cannot add any", async () => {
  const { shell } = await openPuppet({
    capabilities: { signals: false },
    driver: { capabilities: { terminalMode: false, signals: true } },
  });
  expect(shell.capabilities).toMatchObject({ terminalMode: false, signals: false, detach: true });
  await expect(shell.run(job, { terminal: true })).rejects.toThrow(CapabilityError);
});
