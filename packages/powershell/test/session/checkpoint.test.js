import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ConfigurationError, SessionScript, SessionStartupError } from "@shell-next/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { decodeDefinitions, encodeDefinitions } from "../../src/session/state.js";
import { backend, open } from "../support/session.js";

const readFixture = () =>
  JSON.parse(readFileSync(new URL("../support/checkpoint-v1.json", import.meta.url), "utf8"));

test("any definitions reach the host and come back exactly", () => {
  const text = fc
    .array(fc.integer({ min: 0, max: 0xffff }))
    .map((units) => String.fromCharCode(...units));
  fc.assert(
    fc.property(fc.array(fc.tuple(text, text, text)), (definitions) => {
      const fields = encodeDefinitions(definitions);
      expect(fields.join()).not.toContain("\0");
      expect(decodeDefinitions(fields)).toEqual(definitions);
    }),
    { seed: 2 },
  );
});

test.for([
  [undefined, "definitions must"],
  [["hunter2"], "definitions[0]"],
  [
    [
      ["alias", "a", "b"],
      ["alias", "hunter2"],
    ],
    "definitions[1]",
  ],
  [[["hunter2", "a", "b"]], "definitions[0]"],
  [[["alias", "hunter2", 1]], "definitions[0]"],
])("malformed definitions are refused by their place (%#)", ([definitions, place]) => {
  const check = () => backend.checkState({ cwd: "/", env: {}, definitions });
  expect(check).toThrow(ConfigurationError);
  expect(check).toThrow(place);
  expect(check).not.toThrow("hunter2");
});

describe("a checkpoint", needs("pwsh"), () => {
  test("carries the state to a fork, which is apart from then on", async () => {
    const { shell, cwd, text } = await open({ env: { REMOVED: "1" } });
    await text(
      '$odd = "a`0b" + [char]0xD800; $env:REMOVED = $null; Set-Location ..; function f { 1 }',
    );
    const fork = await shell.fork();
    const code = "[int[]][char[]]$odd -join ' '; f; $odd = 0";
    expect((await fork.run(new SessionScript(code))).lines()).toEqual(["97 0 98 55296", "1"]);
    expect(await fork.getCwd()).toBe(join(cwd, ".."));
    expect(await text("$odd.Length")).toBe("4");
  });

  test("keeps filters and the location stack, also in a copy of a copy", async () => {
    const { shell, cwd, text } = await open();
    await text(`filter twice { $_ * 2 }; $null = New-Item a, b, c -Type Directory
      $null = New-PSDrive own FileSystem $PWD; Push-Location own:; Push-Location Env:; Push-Location own:
      Set-Location (Join-Path (Get-PSDrive own).Root a); Push-Location ../b; Remove-PSDrive own; Remove-Item ../a`);
    const fork = await (await shell.fork()).fork();
    const code = "2 | twice; $PWD.Path; (Get-Location -Stack).ToArray().Path.TrimEnd('/', '\\')";
    expect((await fork.run(new SessionScript(code))).lines()).toEqual([
      "4",
      join(cwd, "b"),
      join(cwd, "a"),
      "Env:",
      cwd,
    ]);
  });

  test("takes a fork into a folder that has been deleted", needs("posix"), async () => {
    const { shell, cwd, text } = await open();
    await text("$null = New-Item gone -Type Directory; Set-Location gone; /bin/rmdir $PWD.Path");
    expect(await (await shell.fork()).getCwd()).toBe(join(cwd, "gone"));
  });

  test("of version 1 opens whole", async () => {
    const restore = readFixture();
    const { shell, text } = await open({ restore });
    const show = `$table.list[1]; & $block; greet; 2 | Twice; "$((Get-Variable fixed).Options)"; Test-Path Alias:gci
      "$ErrorActionPreference"; (Get-PSDrive own).Provider.Name; try { $unset } catch { 'strict' }`;
    expect(await text(show)).toBe("two\nblock\nhello\n4\nConstant\nFalse\nStop\nVariable\nstrict");
    // PowerShell may set this one again as it looks for a module.
    expect({ ...(await shell.getEnv()), PSModulePath: undefined }).toEqual(restore.state.env);
  });

  test("with a damaged value does not open, and does not show it", needs("posix"), async () => {
    const restore = readFixture();
    restore.state.definitions.push(["variable", "token", "<hunter2"]);
    const error = await open({ restore }).catch((error) => error);
    expect(error).toBeInstanceOf(SessionStartupError);
    expect(error.message).toMatch(/^(?!.*hunter2).*the variable token could not be restored/s);
  });
});
