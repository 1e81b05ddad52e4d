// The behaviour that every platform shares. Node stands in for the interpreter.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  existsSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { bundleApp } from "../../../windows-job/test/support/bundle.js";
import {
  collect,
  connect,
  eventually,
  isRunning,
  openGate,
  readToEnd,
  rigFor,
  SPAWNER,
} from "./platform-rig.js";

/** A host that prints its folder and processes, and lives until its input ends. It closes nothing. */
const hostSource = (name, from) => `
  import { spawn } from "node:child_process";
  import { once } from "node:events";
  import { writeFileSync } from "node:fs";
  import { ${name} } from ${JSON.stringify(from)};
  process.stdin.resume();
  const enclosure = await ${name}.open();
  // On POSIX an interpreter marks its processes itself.
  const marker = enclosure.mark ? ["prlimit", "--locks=" + enclosure.mark + ":"] : [];
  const [file, ...args] = [...marker, process.execPath, ${JSON.stringify(SPAWNER)}];
  const child = spawn(file, args, enclosure.launchOptions);
  await enclosure.adopt(child.pid);
  await enclosure.openOutput({ data() {}, end() {} });
  (await enclosure.openInput()).close();
  writeFileSync(enclosure.folder + "/script", "");
  child.stdin.write("apart\\n");
  const [apart] = await once(child.stdout, "data");
  for (const part of [child, ...child.stdio]) part.unref();
  console.log(JSON.stringify({ folder: enclosure.folder, pids: [child.pid, Number(apart)] }));
`;

function describeEnclosure({ openEnclosure, openInterpreter }) {
  test("has a folder of its own until it is disposed of", async () => {
    const [first, second] = [await openEnclosure(), await openEnclosure()];
    const { folder } = first.enclosure;
    expect(isAbsolute(folder)).toBe(true);
    writeFileSync(join(folder, "script"), "text");
    expect(await first.close()).toEqual([]);
    expect([folder, second.enclosure.folder].map((path) => existsSync(path))).toEqual([
      false,
      true,
    ]);
  });

  test("disposes of itself when its folder is already gone", async () => {
    const { enclosure, close } = await openEnclosure();
    rmSync(enclosure.folder, { recursive: true });
    expect(await close()).toEqual([]);
  });

  test("names a device that swallows writes and reads as empty", async () => {
    const { nullDevice } = (await openEnclosure()).enclosure;
    // Node would take a bare Windows device name for a file in the current folder.
    const path = isAbsolute(nullDevice) ? nullDevice : `\\\\.\\${nullDevice}`;
    writeFileSync(path, "text");
    expect(readFileSync(path, "utf8")).toBe("");
  });

  test("has nothing to end before it adopts", async () => {
    const { enclosure } = await openEnclosure();
    expect(await enclosure.terminate()).toMatchObject({ contained: true, forced: false });
  });

  test("ends the interpreter and all it started, and no other enclosure's", async () => {
    const [{ enclosure, child, ask }, other] = [await openInterpreter(), await openInterpreter()];
    const pids = [child.pid];
    for (const line of ["family", "orphan", "apart"]) pids.push(...(await ask(line)));
    const others = [other.child.pid, ...(await other.ask("sleep 1"))];
    expect(await enclosure.terminate()).toMatchObject({ contained: true, forced: true });
    expect([...pids, ...others].filter(isRunning)).toEqual(others);
    expect(await enclosure.terminate()).toMatchObject({ contained: true, forced: false });
  });

  test.for([0, 1])("forces only what an interpreter that exited left: %i", async (count) => {
    const { enclosure, child, ask } = await openInterpreter();
    const left = (await ask(`sleep ${count}`)).slice(0, count);
    child.stdin.end();
    await once(child, "exit");
    expect(await enclosure.terminate()).toMatchObject({ contained: true, forced: count > 0 });
    expect(left.filter(isRunning)).toEqual([]);
  });
}

function describeScopes({ openInterpreter }) {
  test("a command's scope leaves out what an earlier command's process starts meanwhile", async () => {
    const { enclosure, child, ask } = await openInterpreter();
    const gate = join(enclosure.folder, "gate");
    const first = enclosure.watchCommand();
    const [earlier] = await ask(`later ${gate}`);
    const second = enclosure.watchCommand();
    const earlierChild = await openGate(gate);
    expect(await second.isEmpty()).toBe(true);

    const own = [...(await ask("family")), ...(await ask("orphan"))];
    expect(await second.isEmpty()).toBe(false);
    expect(await second.kill()).toMatchObject({ contained: true });
    second.release();
    const all = [child.pid, earlier, earlierChild, ...own];
    expect(all.filter(isRunning)).toEqual([child.pid, earlier, earlierChild]);

    expect(await first.kill()).toMatchObject({ contained: true });
    expect(all.filter(isRunning)).toEqual([child.pid]);
  });

  test("a job's scope has what it started before and after it was watched, and no more", async () => {
    const { enclosure, ask } = await openInterpreter();
    const gate = join(enclosure.folder, "gate");
    const command = enclosure.watchCommand();
    const siblings = await ask("family");
    const early = await ask("family");
    const earlyJob = enclosure.watchJob(early[0]);
    const [parent] = await ask(`later ${gate}`);
    const lateJob = enclosure.watchJob(parent);
    const late = [parent, await openGate(gate)];
    const all = [...siblings, ...early, ...late];

    expect(await earlyJob.kill()).toMatchObject({ contained: true });
    expect(all.filter(isRunning)).toEqual([...siblings, ...late]);
    expect(await lateJob.kill()).toMatchObject({ contained: true });
    expect(all.filter(isRunning)).toEqual(siblings);
    expect(await command.kill()).toMatchObject({ contained: true });
    expect(all.filter(isRunning)).toEqual([]);
  });

  test("a scope never reaches the interpreter, and what it lets go stays enclosed", async () => {
    const { enclosure, child, ask } = await openInterpreter();
    const empty = enclosure.watchCommand();
    await empty.signal("SIGTERM");
    expect(await empty.kill()).toMatchObject({ contained: true });
    const scope = enclosure.watchCommand();
    const pids = [child.pid, ...(await ask("sleep 1"))];
    scope.release();
    expect(pids.filter(isRunning)).toEqual(pids);
    await enclosure.terminate();
    expect(pids.filter(isRunning)).toEqual([]);
  });
}

export function describeOutput({ openEnclosure }) {
  const openOutput = async () => collect((await openEnclosure()).enclosure);
  const ended = (end) => eventually(() => expect(end.mock.calls).toEqual([[undefined]]));

  test("comes live, in order, and ends with its writer", async () => {
    const { channel, end, text } = await openOutput();
    const writer = await connect(channel, "w");
    await writer.write("prompt: ");
    await eventually(() => expect(text()).toBe("prompt: "));
    const bulk = Array.from({ length: 300_000 }, (_, index) => index).join();
    await writer.writeFile(bulk);
    channel.finish();
    await sleep(20);
    expect(end).not.toHaveBeenCalled();
    await writer.close();
    await ended(end);
    expect(text() === `prompt: ${bulk}`).toBe(true);
    await channel.release();
    expect(end).toHaveBeenCalledOnce();
  });

  test.for(["never came", "wrote nothing"])("ends at once when its writer %s", async (fate) => {
    const { channel, end } = await openOutput();
    if (fate === "wrote nothing") closeSync(openSync(channel.path, "w"));
    channel.finish();
    expect(end.mock.calls).toEqual([[undefined]]);
    expect(channel.release()).toBeUndefined();
  });

  test("blocks its writer while it is paused", async () => {
    const { channel, end, text } = await openOutput();
    channel.setPaused(true);
    const writer = await connect(channel, "w");
    const written = writer.writeFile("x".repeat(4_000_000)).then(() => writer.close());
    expect(await Promise.race([written, sleep(100, "blocked")])).toBe("blocked");
    channel.finish();
    expect(text()).toBe("");
    channel.setPaused(false);
    await ended(end);
    expect(text()).toHaveLength(4_000_000);
  });

  test("on release delivers the end too if its writer has gone, even when paused", async () => {
    const { channel, end, text } = await openOutput();
    channel.setPaused(true);
    writeFileSync(channel.path, "last words");
    channel.finish();
    await channel.release();
    expect([text(), end.mock.calls]).toEqual(["last words", [[undefined]]]);
  });

  test("lets a writer outlast its release, and gives the late bytes to nobody", async () => {
    const { enclosure } = await openEnclosure();
    const first = await collect(enclosure);
    first.channel.setPaused(true);
    const writer = await connect(first.channel, "w");
    await writer.write("in time");
    first.channel.finish();
    await first.channel.release();
    expect(first.text()).toBe("in time");

    const second = await collect(enclosure);
    first.channel.setPaused(true);
    await writer.writeFile("x".repeat(4_000_000));
    await writer.close();
    writeFileSync(second.channel.path, "own");
    second.channel.finish();
    await ended(second.end);
    expect([first.text(), second.text(), first.end.mock.calls]).toEqual(["in time", "own", []]);
  });

  test("is inert once released, whatever is lent next", async () => {
    const { enclosure } = await openEnclosure();
    const stale = await collect(enclosure);
    stale.channel.finish();
    await stale.channel.release();
    const { channel, end, text } = await collect(enclosure);
    stale.channel.setPaused(true);
    stale.channel.finish();
    await stale.channel.release();
    const writer = await connect(channel, "w");
    await writer.write("live");
    await eventually(() => expect(text()).toBe("live"));
    expect(end).not.toHaveBeenCalled();
  });

  test("does not pass off the enclosure's end as its own", async () => {
    const { enclosure, close } = await openEnclosure();
    const [unopened, held] = [await collect(enclosure), await collect(enclosure)];
    await connect(held.channel, "w");
    held.channel.finish();
    await close();
    for (const { end } of [unopened, held]) expect(end.mock.calls).toEqual([[expect.any(Error)]]);
  });
}

export function describeInput({ openEnclosure }) {
  test("carries any writes exactly, whenever its reader comes", async () => {
    const { enclosure } = await openEnclosure();
    const sizes = fc.array(fc.constantFrom(0, 1, 999, 32_768, 65_535, 65_536, 65_537, 200_000));
    const carries = async (lengths, delay) => {
      const input = await enclosure.openInput();
      const read = sleep(delay).then(() => readToEnd(input));
      const sent = lengths.map((length, index) => Buffer.alloc(length, `${index}-${length}`));
      for (const data of sent) {
        const borrowed = Buffer.from(data);
        expect(await input.write(borrowed)).toBe(data.length);
        borrowed.fill(0);
      }
      input.close();
      expect(await input.write(Buffer.from("late"))).toBe(0);
      expect((await read).equals(Buffer.concat(sent))).toBe(true);
      input.release();
    };
    await fc.assert(fc.asyncProperty(sizes, fc.nat(15), carries), { seed: 5, numRuns: 40 });
  });

  test("reaches a reader live, who sees the end on release", async () => {
    const input = await (await openEnclosure()).enclosure.openInput();
    const reader = await connect(input, "r");
    const read = async () => {
      const { buffer, bytesRead } = await reader.read();
      return buffer.toString("utf8", 0, bytesRead);
    };
    expect(await input.write(Buffer.from("answer"))).toBe(6);
    expect(await read()).toBe("answer");
    input.release();
    expect(await read()).toBe("");
  });

  test.for(["never comes", "never reads", "leaves"])(
    "counts a part when its reader %s",
    async (fate) => {
      const { enclosure } = await openEnclosure();
      const input = await enclosure.openInput();
      const reader = fate === "never comes" ? undefined : await connect(input, "r");
      const taken = input.write(Buffer.alloc(4_000_000));
      await sleep(50);
      if (fate === "leaves") await reader.close();
      input.release();
      expect(await taken).toBeLessThanOrEqual(1_048_576);
      expect(await input.write(Buffer.alloc(1))).toBe(0);

      const next = await enclosure.openInput();
      await next.write(Buffer.from("own"));
      next.close();
      expect(String(await readToEnd(next))).toBe("own");
    },
  );

  test("settles a pending write when the enclosure ends", async () => {
    const { enclosure, close } = await openEnclosure();
    const taken = (await enclosure.openInput()).write(Buffer.alloc(4_000_000));
    await close();
    expect(await taken).toBeLessThan(4_000_000);
  });
}

function describeHost(name, from) {
  test.for(["is killed", "ends without closing"])("that %s leaves nothing", async (fate) => {
    const work = mkdtempSync(join(tmpdir(), "platform-host-"));
    onTestFinished(() => eventually(() => rmSync(work, { recursive: true })));
    writeFileSync(join(work, "host.mjs"), hostSource(name, from));
    const app = await bundleApp(join(work, "host.mjs"), work);
    const host = spawn(process.execPath, [app], { detached: true });
    onTestFinished(() => host.kill("SIGKILL"));
    host.stderr.pipe(process.stderr);
    const { value } = await createInterface(host.stdout)[Symbol.asyncIterator]().next();
    const { folder, pids } = JSON.parse(value);
    expect([pids.filter(isRunning), existsSync(folder)]).toEqual([pids, true]);
    if (fate === "is killed") host.kill("SIGKILL");
    else host.stdin.end();
    await once(host, "exit");
    await eventually(() =>
      expect([pids.filter(isRunning), existsSync(folder)]).toEqual([[], false]),
    );
  });
}

/**
 * Registers the tests.
 *
 * @param name - The name under which the platform is exported.
 * @param platform - The platform.
 * @param settings - `from` is the package that exports it; `options` says what the tests need.
 */
export function describePlatform(name, platform, { from, options }) {
  const rig = rigFor(platform);
  describe(name, options, () => {
    describe("an enclosure", () => describeEnclosure(rig));
    describe("scopes", () => describeScopes(rig));
    describe("output", () => describeOutput(rig));
    describe("input", () => describeInput(rig));
    describe("a host", () => describeHost(name, from));
  });
}
