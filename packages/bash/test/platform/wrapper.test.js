import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { openSession, runSteps, tempFolder } from "../support/sessions.js";

function openThrough(line) {
  const path = join(tempFolder(), "wrapper");
  writeFileSync(path, `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  return openSession({}, path);
}

describe("a wrapper as the executable", needs("bash", "sudo"), () => {
  test("works if it gives its place to Bash", async () => {
    const session = await openThrough('exec unshare --mount bash "$@"');
    await runSteps(session, [{ script: "echo go; sleep 60", stopAt: "go", forced: false }]);
  });

  test.each(['bash "$@"; exit', 'exec unshare --pid --fork bash "$@"'])(
    "is refused at open: %s",
    async (line) => {
      await expect(openThrough(line)).rejects.toMatchObject({
        code: "SESSION_STARTUP",
        message: expect.stringContaining("must `exec` the shell"),
      });
    },
  );
});
