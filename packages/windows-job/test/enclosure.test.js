import { mkdirSync, readdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { windowsPlatform } from "@shell-next/windows-job";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../scripts/test/tools.js";
import { countHandles, listDescendants } from "./support/handles.js";
import { breakCall, intercept, openEnclosure, startSpawner, useTempFolder } from "./support/rig.js";

const watchers = () => listDescendants().filter(({ name }) => name === "cmd.exe");

describe("an enclosure", needs("windows"), () => {
  test.for([
    ["CreateJobObjectW", 0],
    ["CreateNamedPipeW", -1],
    ["CreateProcessW", 0],
    ["CreateDirectoryW", 0],
  ])("leaves nothing behind when %s fails", async ([syscall, value]) => {
    const temp = useTempFolder();
    await (await openEnclosure()).close();
    const before = countHandles();
    breakCall(syscall, { value });
    await expect(windowsPlatform.open()).rejects.toThrow(`${syscall} failed`);
    expect(countHandles()).toBeLessThanOrEqual(before);
    expect([readdirSync(temp), watchers()]).toEqual([[], []]);
  });

  test("names a temp folder that is missing", async () => {
    const missing = join(useTempFolder(), "missing");
    vi.stubEnv("TEMP", missing);
    await expect(windowsPlatform.open()).rejects.toThrow(`private folder ${missing}`);
    expect(watchers()).toEqual([]);
  });

  test("inside another session, keeps its folder in that one's, if that still exists", async () => {
    const temp = useTempFolder();
    const outer = await openEnclosure();
    vi.stubEnv("sn_folder", outer.enclosure.folder);
    const inner = await openEnclosure();
    expect(join(inner.enclosure.folder, "..")).toBe(outer.enclosure.folder);
    await inner.close();
    await outer.close();
    expect(join((await openEnclosure()).enclosure.folder, "..")).toBe(temp);
  });

  test("lets go of the temp folder by the time it is disposed of", async () => {
    const temp = join(useTempFolder(), "inner");
    vi.stubEnv("TEMP", temp);
    for (let round = 0; round < 10; round++) {
      mkdirSync(temp);
      const { close } = await openEnclosure();
      await sleep(round * 10);
      expect(await close()).toEqual([]);
      rmdirSync(temp);
    }
  });

  test("reports a folder that is in use, and leaves no watcher trying", async () => {
    useTempFolder();
    const { enclosure, close } = await openEnclosure();
    const occupant = startSpawner({ cwd: enclosure.folder });
    onTestFinished(() => occupant.child.kill());
    await occupant.ask("sleep 0");
    expect(await close()).toMatchObject([{ code: "EBUSY" }]);
    expect(watchers()).toEqual([]);
  });

  test("reports a watcher whose end it cannot confirm", async () => {
    const { close } = await openEnclosure();
    breakCall("QueryInformationJobObject");
    expect(await close()).toMatchObject([{ syscall: "QueryInformationJobObject" }]);
  });

  test("starts its watcher hidden, with no handle of the host's and no text of the user's", async () => {
    const temp = useTempFolder();
    const { argumentsOf } = intercept();
    await openEnclosure();
    const [[program, line, , , inherit, flags, , cwd]] = argumentsOf("CreateProcessW");
    expect(program).toMatch(/^[a-z]:\\.*\\system32\\cmd\.exe$/i);
    expect([inherit, flags, cwd]).toEqual([0, 0x0800_0000, temp]);
    expect(line).not.toMatch(/é|中/);
  });
});
