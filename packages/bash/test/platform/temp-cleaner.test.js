import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { openSession, tempFolder } from "../support/sessions.js";

const CAUSE = /private folder \S+ was removed or emptied/;

async function openWithFolder() {
  const parent = tempFolder();
  vi.stubEnv("TMPDIR", parent);
  onTestFinished(() => vi.unstubAllEnvs());
  const session = await openSession({ cwd: "/" });
  await session.run("true");
  const name = readdirSync(parent).find((each) => each.startsWith("shell-next-"));
  return { ...session, folder: join(parent, name) };
}

describe("a cleaner of temporary files", needs("bash"), () => {
  test.each([
    ["removes", (folder) => [folder]],
    ["empties", (folder) => readdirSync(folder).map((name) => join(folder, name))],
  ])("that %s an idle session's folder breaks it, and is named", async (_, pathsOf) => {
    const { shell, run, folder } = await openWithFolder();
    for (const path of pathsOf(folder)) rmSync(path, { recursive: true });
    expect((await run("true")).error.message).toMatch(CAUSE);
    expect(shell.isUsable).toBe(false);
    await expect(run("true")).rejects.toThrow(CAUSE);
  });

  test.each(["", "/*"])("that is the command itself is named (folder%s)", async (suffix) => {
    const { shell, run, folder } = await openWithFolder();
    const result = await run(`rm -rf '${folder}'${suffix}`);
    expect([result.outcome, shell.isUsable]).toEqual(["session_lost", false]);
    expect(result.error.message).toMatch(CAUSE);
  });
});

test("a watcher that is killed is replaced", needs("bash", "linux"), async () => {
  const children = () =>
    readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").match(/\d+/g) ?? [];
  const before = children();
  const { shell, text } = await openSession();
  const shellPid = await text("echo $$");
  const watchers = () => children().filter((pid) => pid !== shellPid && !before.includes(pid));
  const [first] = watchers();
  process.kill(Number(first), "SIGKILL");
  await expect
    .poll(() => watchers().filter((pid) => pid !== first), { timeout: 30_000 })
    .toHaveLength(1);
  // Each leaves a writer behind, so that new pipes are needed.
  for (let count = 0; count < 6; count++) {
    expect(await text("sleep 60 & echo ok", { timeouts: { drain: 1 }, check: false })).toBe("ok");
  }
  expect((await shell.close()).contained).toBe(true);
  expect(watchers()).toEqual([]);
});
