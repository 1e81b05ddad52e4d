import { CommandStartupError } from "@shell-next/core";
import { expect, test } from "vitest";
import { Shells } from "../../src/copies/shells.js";

test("no shell starts for a command that was given up, or in a session that is closing", async () => {
  const dialect = { launch: () => ({ args: [], env: {} }) };
  const shells = new Shells({ dialect }, { interpreter: { enclosure: { folder: "/" } } });
  await expect(shells.start(undefined, AbortSignal.abort())).rejects.toThrow(/no longer needed$/);
  await shells.close(0);
  await expect(shells.start(undefined)).rejects.toBeInstanceOf(CommandStartupError);
});
