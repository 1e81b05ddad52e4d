import { bash, script } from "@shell-next/bash";
import { argv, SessionScript, useShellSession } from "@shell-next/core";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { ELEVATED, openSandboxed, PASSWORD } from "../sudo/support/sessions.js";
import { CLEAN, OUTPUT, savedOnWindows } from "./support/saved-file.js";

const WAYS = {
  "in the shell": (shell, command) => shell.run(command),
  "with options": (shell, command) => shell.run(command, { cwd: "/", env: { A: "1" } }),
  guarded: (shell, command) => shell.run(command, { guarded: true }),
  isolated: (shell, command) => shell.run(command, { isolated: true }),
  "in the background": async (shell, command) => (await shell.background(command)).wait(),
};

describe.each(Object.entries(WAYS))("a script that runs %s", needs("bash"), (_, run) => {
  test.each([0, 20_000])("may be saved on Windows, with %i more lines", async (lines) => {
    const command = new SessionScript(savedOnWindows(CLEAN + "# a comment\n".repeat(lines)));
    const result = await useShellSession({ backend: bash() }, (shell) => run(shell, command));
    expect([result.text(), result.stderrStr(), result.success]).toEqual([OUTPUT, "", true]);
    expect(result.command).toBe(command);
  });

  test("keeps a template's values exact", async () => {
    const value = "\ufeffa\r\nb\r\n";
    const command = script`printf '<%s>' ${value}`;
    const result = await useShellSession({ backend: bash() }, (shell) => run(shell, command));
    expect(result.text()).toBe(`<${value}>`);
  });
});

test("an elevated script may be saved on Windows", needs("sudo"), async () => {
  const shell = await openSandboxed({ sudoPassword: PASSWORD });
  const result = await shell.run(new SessionScript(savedOnWindows(CLEAN)), ELEVATED);
  expect(result.text()).toBe(OUTPUT);
});

test("a program's arguments keep their line endings", needs("bash"), async () => {
  const command = argv`printf <%s> ${"a\r\n"}`;
  const result = await useShellSession({ backend: bash() }, (shell) => shell.run(command));
  expect(result.text()).toBe("<a\r\n>");
});
