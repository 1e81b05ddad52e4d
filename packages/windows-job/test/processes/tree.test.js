import { once } from "node:events";
import { join } from "node:path";
import { windowsPlatform } from "@shell-next/windows-job";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs, windowsOnly } from "../../../../scripts/test/tools.js";
import { callWindows, countHandles } from "../support/handles.js";
import {
  breakCall,
  eventually,
  intercept,
  isRunning,
  openEnclosure,
  openGate,
  openInterpreter,
  startSpawner,
} from "../support/rig.js";

describe("the session's job", needs("windows"), () => {
  test("kills detached processes when its handle closes", async () => {
    const enclosure = await windowsPlatform.open();
    const inside = startSpawner(enclosure.launchOptions);
    enclosure.adopt(inside.child.pid);
    const [contained] = await inside.ask("sleep 1");
    // The control: with no job, such a process outlives its parent.
    const outside = startSpawner(enclosure.launchOptions);
    const [free] = await outside.ask("sleep 1");
    onTestFinished(() => process.kill(free));
    outside.child.kill();
    await once(outside.child, "exit");

    expect(await enclosure.dispose()).toEqual([]);
    await eventually(() => expect(isRunning(contained)).toBe(false));
    expect(isRunning(free)).toBe(true);
  });

  test("asks for kill-on-close and no breakaway, in a structure of the documented size", async () => {
    const { argumentsOf } = intercept();
    await openInterpreter();
    const [[, kind, limits, bytes]] = argumentsOf("SetInformationJobObject");
    expect([kind, bytes, limits.readUInt32LE(16)]).toEqual([9, 144, 0x2000]);
  });

  test("has those limits in force", windowsOnly("Wine reads job limits back as 0"), async () => {
    const { argumentsOf } = intercept();
    await openInterpreter();
    const [[job]] = argumentsOf("SetInformationJobObject");
    const limits = Buffer.alloc(144);
    callWindows("kernel32", "QueryInformationJobObject", job, 9, limits, limits.length, 0);
    expect(limits.readUInt32LE(16)).toBe(0x2000);
  });

  test("finds and ends more processes than its first list holds", async () => {
    const { enclosure, ask } = await openInterpreter();
    const scope = enclosure.watchCommand();
    const pids = await ask("sleep 12");
    while (pids.length < 16) {
      pids.push(...(await ask("sleep 1")));
      const { argumentsOf, restore } = intercept();
      await scope.isEmpty();
      expect(argumentsOf("OpenProcess").map((args) => args[2])).toEqual(
        expect.arrayContaining(pids),
      );
      restore();
    }
    expect(await enclosure.terminate()).toEqual({ contained: true, forced: true });
    expect(pids.filter(isRunning)).toEqual([]);
  });

  test("says why an interpreter could not be adopted", async () => {
    const { enclosure } = await openEnclosure();
    expect(() => enclosure.adopt(0x7fff_fff0)).toThrow(/ended before it could join/);
    const { child } = startSpawner(enclosure.launchOptions);
    breakCall("AssignProcessToJobObject");
    expect(() => enclosure.adopt(child.pid)).toThrow("AssignProcessToJobObject failed: error 5");
    await enclosure.terminate();
    await eventually(() => expect(isRunning(child.pid)).toBe(false));
  });

  test("spares an interpreter behind a launcher once that is adopted too", async () => {
    const { enclosure, ask, child: launcher } = await openInterpreter();
    const gate = join(enclosure.folder, "gate");
    const [interpreter] = await ask(`later ${gate}`);
    enclosure.adoptBehind(launcher.pid, interpreter);
    const command = enclosure.watchCommand();
    const child = await openGate(gate);
    expect(await command.kill()).toEqual({ contained: true });
    expect([interpreter, child].filter(isRunning)).toEqual([interpreter]);
  });

  test("kills, but claims nothing, when the job cannot be listed", async () => {
    const { enclosure, ask } = await openInterpreter();
    const [pid] = await ask("sleep 1");
    breakCall("QueryInformationJobObject");
    expect(await enclosure.terminate()).toMatchObject({
      contained: false,
      errors: [{ syscall: "QueryInformationJobObject", errno: 5 }],
    });
    await eventually(() => expect(isRunning(pid)).toBe(false));
  });

  test("never asks about the host's own job once it is closed", async () => {
    const { enclosure, close, ask } = await openInterpreter();
    const scope = enclosure.watchCommand();
    await ask("sleep 1");
    await close();
    const { argumentsOf } = intercept();
    expect(await scope.isEmpty()).toBe(true);
    expect(await enclosure.terminate()).toEqual({ contained: true, forced: false });
    expect(argumentsOf("QueryInformationJobObject")).toEqual([]);
    expect(argumentsOf("TerminateJobObject")).toEqual([[-1, 137]]);
  });
});

describe("a command's processes", needs("windows"), () => {
  test("cost one query to follow when nothing is left running", async () => {
    const { enclosure } = await openInterpreter();
    enclosure.watchCommand();
    const calls = [];
    intercept((name) => void calls.push(name));
    enclosure.watchCommand();
    // The second is for the console's host, where that joined the job.
    expect(calls.length).toBeLessThanOrEqual(2);
    expect(new Set(calls)).toEqual(new Set(["QueryInformationJobObject"]));
  });

  test("give their handles back once they end", async () => {
    const { enclosure, ask } = await openInterpreter();
    enclosure.watchCommand();
    const before = countHandles();
    const scope = enclosure.watchCommand();
    await ask("sleep 3");
    enclosure.watchCommand();
    expect(countHandles()).toBeGreaterThan(before);
    await scope.kill();
    await eventually(() => {
      enclosure.watchCommand();
      expect(countHandles()).toBeLessThanOrEqual(before);
    });
  });

  test("leave out an earlier process that Windows will not nest", async () => {
    const { enclosure, ask } = await openInterpreter();
    const [earlier] = await ask("sleep 1");
    breakCall("AssignProcessToJobObject");
    expect(await enclosure.watchCommand().kill()).toEqual({ contained: true });
    expect(isRunning(earlier)).toBe(true);
  });

  test("are not confused by one that ends between the list and the look", async () => {
    const { enclosure, ask } = await openInterpreter();
    await ask("sleep 1");
    const before = countHandles();
    breakCall("OpenProcess", { errnoCode: 87 });
    expect(await enclosure.watchCommand().isEmpty()).toBe(true);
    expect(countHandles()).toBeLessThanOrEqual(before);
  });

  test("are not called contained, or touched, when one cannot be shown to be ours", async () => {
    const { enclosure, ask } = await openInterpreter();
    const scope = enclosure.watchCommand();
    const [pid] = await ask("sleep 1");
    const { argumentsOf } = breakCall("OpenProcess");
    let now = performance.now();
    vi.spyOn(performance, "now").mockImplementation(() => (now += 1000));
    const { contained, errors } = await scope.kill();
    expect(contained).toBe(false);
    expect(errors[0].message).toBe(`still running after being killed: process ${pid}`);
    expect(await enclosure.watchCommand().isEmpty()).toBe(true);
    expect(argumentsOf("TerminateProcess")).toEqual([]);
    expect(argumentsOf("AssignProcessToJobObject")).toEqual([]);
  });
});

describe("a background job's processes", needs("windows"), () => {
  test("include what it left behind if it ended before it was watched", async () => {
    const { enclosure, ask } = await openInterpreter();
    enclosure.watchCommand();
    const [parent, orphan] = await ask("orphan");
    const job = enclosure.watchJob(parent);
    expect(await job.isEmpty()).toBe(false);
    await job.kill();
    expect(isRunning(orphan)).toBe(false);
  });
});

describe("a kill", needs("windows"), () => {
  test.for([
    ["of a command", ({ scope }) => scope.kill()],
    ["of a command and its interpreter", ({ scope }) => scope.killWithInterpreter()],
    ["of the session", ({ enclosure }) => enclosure.terminate()],
  ])("%s suspends every process before it ends any", async ([, kill]) => {
    const { enclosure, ask } = await openInterpreter();
    const scope = enclosure.watchCommand();
    const pids = await ask("family");
    const calls = [];
    intercept((name) => void calls.push(name));
    expect(await kill({ enclosure, scope })).toMatchObject({ contained: true });
    const firstKill = calls.findIndex((name) => name.startsWith("Terminate"));
    const suspended = calls.slice(0, firstKill).filter((name) => name === "NtSuspendProcess");
    expect(suspended.length).toBeGreaterThanOrEqual(pids.length);
    expect(pids.filter(isRunning)).toEqual([]);
  });
});

describe("several interpreters", needs("windows"), () => {
  async function addInterpreter(enclosure) {
    const added = startSpawner(enclosure.launchOptions);
    enclosure.adopt(added.child.pid);
    await added.ask("sleep 0");
    return added;
  }

  test("lose only one command and its interpreter, until the session ends", async () => {
    const { enclosure, ask, child } = await openInterpreter();
    const [earlier] = await ask("sleep 1");
    const second = await addInterpreter(enclosure);
    const scope = enclosure.watchCommand({ interpreter: child.pid });
    const [[own], [other]] = [await ask("sleep 1"), await second.ask("sleep 1")];
    expect(await scope.killWithInterpreter()).toEqual({ contained: true });
    await addInterpreter(enclosure);
    const all = [child.pid, own, earlier, second.child.pid, other];
    expect(all.filter(isRunning)).toEqual(all.slice(2));
    expect(await enclosure.terminate()).toEqual({ contained: true, forced: true });
    expect(all.filter(isRunning)).toEqual([]);
  });

  test("leave no handle behind as they come and go", async () => {
    const { enclosure } = await openInterpreter();
    const { argumentsOf } = intercept();
    await enclosure.watchCommand().killWithInterpreter();
    const [[job]] = argumentsOf("QueryInformationJobObject");
    await eventually(async () => {
      await addInterpreter(enclosure);
      expect(argumentsOf("CloseHandle")).toContainEqual([job]);
    });
  });
});

describe("a process that starts outside the job", needs("windows"), () => {
  /** A child from before its parent joined the job is outside it, as a Store app's child is. */
  async function openLeaky(request) {
    const { enclosure } = await openEnclosure();
    const { child, ask } = startSpawner(enclosure.launchOptions);
    const pids = await ask(request);
    enclosure.adopt(child.pid);
    return { enclosure, child, ask, pids };
  }
  const UNSURE = { contained: false, errors: [{ message: expect.stringMatching(/Store apps/) }] };

  test("is killed with its children, but containment is not claimed", async () => {
    const { enclosure, pids } = await openLeaky("family");
    expect(await enclosure.terminate()).toMatchObject(UNSURE);
    expect(pids.filter(isRunning)).toEqual([]);
  });

  test("is not what a member is that is newer than the job's list", async () => {
    const { enclosure, child, ask } = await openInterpreter();
    await ask("sleep 1");
    const stale = intercept((name) =>
      name === "QueryInformationJobObject" ? { value: 1 } : undefined,
    );
    enclosure.checkChildren(child.pid);
    stale.restore();
    expect((await enclosure.terminate()).contained).toBe(true);
  });

  test("is remembered once it has ended", async () => {
    const { enclosure, child, pids } = await openLeaky("sleep 1");
    enclosure.checkChildren(child.pid);
    process.kill(pids[0]);
    expect(await enclosure.watchCommand().kill()).toMatchObject(UNSURE);
    expect(await enclosure.watchJob(pids[0]).kill()).toMatchObject(UNSURE);
  });

  test("belongs to the same command as its parent", async () => {
    const { enclosure } = await openEnclosure();
    const { child, ask } = startSpawner(enclosure.launchOptions);
    const [[other], [parent, escaped]] = [await ask("sleep 1"), await ask("family")];
    enclosure.adopt(child.pid);
    // Only the first two are seen at first.
    const hidden = intercept((name, ...args) =>
      name === "OpenProcess" && args[2] === escaped ? { value: 0, errnoCode: 87 } : undefined,
    );
    enclosure.checkChildren(child.pid);
    const job = enclosure.watchJob(parent);
    const command = enclosure.watchCommand();
    hidden.restore();
    await command.kill();
    expect([other, parent, escaped].filter(isRunning)).toEqual([other, parent, escaped]);
    await job.kill();
    expect([other, parent, escaped].filter(isRunning)).toEqual([other]);
  });
});
