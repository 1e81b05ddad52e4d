import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CapabilityError, ProcessCommand, SessionStartupError } from "@shell-next/core";
import { launcher } from "@shell-next/remote";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs, tools } from "../../../../scripts/test/tools.js";
import { isRunning, openSession, tempFolder } from "../../../bash/test/support/sessions.js";
import { openOn } from "../support/sessions.js";

const AMPLE = { timeout: 30_000 };

/** This computer, reached through the agent, with these changes to its environment. */
const here = (...words) => launcher(["env", ...words]);

async function connect(machine = here()) {
  const connection = await machine.connect("123456789");
  onTestFinished(() => connection.close());
  return connection;
}

/** Opens an output, and runs a Bash script whose standard output it is. */
async function watch(connection, script, { paused = false } = {}) {
  const seen = { data: [], late: [], ends: [] };
  const channel = connection.openOutput({
    data: (data) => seen.data.push(Buffer.from(data)),
    late: (data) => seen.late.push(Buffer.from(data)),
    end: (error) => seen.ends.push(error),
  });
  channel.setPaused(paused);
  const cwd = tempFolder();
  const args = ["-c", `exec >${channel.path}; ${script}`];
  const child = await connection.spawn({
    file: tools.bash,
    args,
    cwd,
    env: connection.environment,
  });
  onTestFinished(() => child.kill());
  const reached = (name) => vi.waitFor(() => fs.statSync(join(cwd, name)), AMPLE);
  return { channel, child, seen, cwd, reached, bytes: () => Buffer.concat(seen.data) };
}

describe("a connection", needs("linux"), () => {
  for (const tool of ["bash", "bash44", "bash51", "bash53"]) {
    test(`carries every byte, in bursts of every size (${tool})`, needs(tool), async () => {
      const { shell, text } = await openOn(here("LC_ALL=C.UTF-8"), { executable: tools[tool] });
      const all = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
      const short = Array.from({ length: 8 }, (_, index) =>
        all.subarray(index * 32, index * 32 + 32),
      );
      const capture = { tailBytes: 4_000_000 };
      for (const input of [...short, all, all.subarray(1), randomBytes(3_000_000)]) {
        const result = await shell.run(new ProcessCommand("tee", ["/dev/stderr"]), {
          input,
          capture,
        });
        expect([input.equals(result.stdout.tail), input.equals(result.stderr.tail)]).toEqual([
          true,
          true,
        ]);
      }
      const value = "\x01\x7f é\\n\n".repeat(2000);
      await shell.setEnv("VALUE", value);
      expect(await shell.getEnv("VALUE")).toBe(value);
      expect(await text(`echo long # ${"é".repeat(3000)}`)).toBe("long");
      expect(await text(`echo longer # ${"é".repeat(300_000)}`)).toBe("longer");
      expect(await text("echo short")).toBe("short");
    });
  }

  test("gives the shell the machine's variables and umask, and none of the agent's", async () => {
    const long = `a=b\\n\n${"é".repeat(700)}`;
    const words = [
      "-i",
      `PATH=${process.env.PATH}`,
      "a.b=odd",
      `token=${long}`,
      "helpers=1",
      "TMOUT=1",
    ];
    const { shell, text } = await openOn(here(...words), { env: { id: "mine" } });
    const { PWD, SHLVL, OLDPWD, ...env } = await shell.getEnv();
    expect(env).toEqual({
      PATH: process.env.PATH,
      "a.b": "odd",
      token: long,
      helpers: "1",
      TMOUT: "1",
      id: "mine",
    });
    expect(await text("printenv a.b")).toBe("odd");
    expect(Number.parseInt(await text("umask"), 8)).toBe(process.umask());
    expect(await text("ls /proc/self/fd")).toBe(
      await (await openSession()).text("ls /proc/self/fd"),
    );
    expect(await text("grep SigIgn /proc/self/status")).toMatch(/\t0+$/);
  });

  test("can give it none of them", async () => {
    const { text } = await openOn(here("a.b=odd", "PLAIN=1"), { inheritEnv: false });
    expect(await text("/usr/bin/env")).not.toMatch(/a\.b|PLAIN|LC_ALL|PATH/);
  });

  test("refuses a variable that only an argument could carry", async () => {
    await expect(openOn(here(), { env: { "a.b": "x" } })).rejects.toThrow('"a.b" cannot be set');
  });

  test.each([
    [() => launcher(["no-such-client"]), "no-such-client ENOENT"],
    [() => launcher(["false"]), "the client ended with 1"],
    [() => launcher(["sh", "-c", "kill $$"]), "the client ended with SIGTERM"],
    [() => launcher(["sh", "-c", "echo This account is not available."]), "not available"],
    [() => here("TMPDIR=/no/folder"), "/no/folder"],
  ])("that cannot start says why (%#)", async (machine, words) => {
    const opening = openOn(machine());
    await expect(opening).rejects.toThrow(SessionStartupError);
    await expect(opening).rejects.toThrow(words);
  });

  test("finds Bash where the launcher sets no PATH", async () => {
    const { text } = await openOn(here("-i"));
    expect(await text("echo found")).toBe("found");
  });

  test("ends though something else keeps the client's pipes open", async () => {
    const hold = "exec 9<&0; sleep 2 <&9 & echo Refused >&2";
    await expect(openOn(launcher(["sh", "-c", hold]))).rejects.toThrow("Refused");
  });

  test("breaks the session, naming the cause, when its folder is deleted", async () => {
    const folder = tempFolder();
    const { shell, run } = await openOn(here(`TMPDIR=${folder}`));
    await run("echo first");
    fs.rmSync(join(folder, fs.readdirSync(folder)[0]), { recursive: true });
    const { outcome, error } = await run("echo second");
    expect([outcome, shell.isUsable]).toEqual(["session_lost", false]);
    expect(error.message).toContain(folder);
  });

  test("writes a file whole or not at all", async () => {
    const connection = await connect();
    const path = join(connection.folder, "file");
    const data = randomBytes(600_000);
    await connection.writeFile(path, data);
    expect(data.equals(fs.readFileSync(path))).toBe(true);
    expect(fs.statSync(path).mode & 0o777).toBe(0o600);
    fs.symlinkSync("/dev/full", `${path}3`);
    await expect(connection.writeFile(`${path}3`, ["text"])).rejects.toThrow("No space left");
    expect(await connection.findExecutable("no-such-program", {})).toBeUndefined();
    expect(fs.readdirSync(connection.folder)).not.toContain("file3");
  });

  test("holds a paused writer back, and loses nothing", async () => {
    const script = "head -c 200000000 /dev/zero; : >done";
    const connection = await connect();
    const { channel, seen, cwd, bytes } = await watch(connection, script, { paused: true });
    const waits = async () => {
      const { rows } = await connection.processes.list();
      const writer = rows.find((row) => row.image.includes("head"));
      const written = () => fs.readFileSync(`/proc/${writer.pid}/io`, "utf8");
      const before = written();
      await sleep(300);
      expect(written()).toBe(before);
    };
    await vi.waitFor(waits, AMPLE);
    expect([seen.data.length, fs.existsSync(join(cwd, "done"))]).toEqual([0, false]);
    channel.setPaused(false);
    await vi.waitFor(() => expect(seen.ends).toEqual([undefined]), AMPLE);
    expect(bytes().length).toBe(200_000_000);
  });

  test("flushes what was written while paused, and passes on what comes after release", async () => {
    const script = "seq 20000; : >wrote; until [ -e go ]; do sleep .01; done; echo late";
    const { channel, seen, cwd, reached, bytes } = await watch(await connect(), script, {
      paused: true,
    });
    await reached("wrote");
    await channel.finish();
    expect(seen.data).toEqual([]);
    await channel.flush();
    expect(String(bytes())).toMatch(/^1\n[\d\n]+\n20000\n$/);
    await channel.release();
    fs.writeFileSync(join(cwd, "go"), "");
    await vi.waitFor(() => expect(String(Buffer.concat(seen.late))).toBe("late\n"), AMPLE);
    expect(seen.ends).toEqual([]);
  });

  test("flushes a flood without leaving a trace in it", async () => {
    const { channel, child, seen, bytes } = await watch(await connect(), "exec yes");
    await vi.waitFor(() => expect(seen.data).not.toEqual([]), AMPLE);
    for (let round = 0; round < 10; round++) await channel.flush();
    await child.kill();
    await vi.waitFor(() => expect(seen.ends).toEqual([undefined]), AMPLE);
    expect(bytes().equals(Buffer.alloc(bytes().length, "y\n"))).toBe(true);
  });

  test("ends an output that nobody opened", async () => {
    const end = vi.fn();
    const channel = (await connect()).openOutput({ data: end, end });
    await Promise.all([channel.finish(), channel.finish()]);
    await vi.waitFor(() => expect(end.mock.calls).toEqual([[undefined]]), AMPLE);
  });

  test("reports a program's end, its last words, and where it writes", async () => {
    const connection = await connect();
    const { channel, child, reached } = await watch(
      connection,
      "echo oh >&2; : >up; exec sleep 600",
    );
    await reached("up");
    const outputs = await connection.processes.stdoutOf([child.pid, 2 ** 30]);
    expect(connection.processes.lastPid()).toBe(0);
    expect(outputs).toEqual([channel.path, undefined]);
    expect(
      await connection.signal([
        [2 ** 30, 0],
        [child.pid, "SIGTERM"],
      ]),
    ).toEqual([]);
    expect([await child.exited, child.lastWords]).toEqual([143, "oh\n"]);
  });

  test("takes input for a reader that is slow to come, and ends it once", async () => {
    const connection = await connect();
    const input = connection.openInput();
    const writing = input.write(Buffer.alloc(1_000_000));
    const { seen, bytes } = await watch(connection, `sleep .7; wc -c <${input.path}`);
    expect(await writing).toBe(1_000_000);
    input.close();
    input.close();
    await vi.waitFor(() => expect(seen.ends).toEqual([undefined]), AMPLE);
    expect(String(bytes())).toBe("1000000\n");
  });

  test("holds a wire's replies while it is paused, and removes its files", async () => {
    const connection = await connect();
    const before = fs.readdirSync(connection.folder);
    const wire = await connection.openWire();
    const receive = vi.fn();
    wire.listen(receive);
    wire.setPaused(true);
    wire.openCommandFile(join(connection.folder, "command")).write("true");
    await connection.isFolder("/");
    fs.writeFileSync(wire.replyPath, "a");
    await sleep(50);
    expect(receive).not.toHaveBeenCalled();
    wire.setPaused(false);
    await vi.waitFor(() => expect(receive).toHaveBeenCalledWith(Buffer.from("a")), AMPLE);
    for (const each of [wire, wire, await connection.openWire()]) each.close();
    await connection.isFolder("/");
    await vi.waitFor(() => expect(fs.readdirSync(connection.folder)).toEqual(before), AMPLE);
  });

  test("is given up when one of the agent's helpers is killed, and then fails every call", async () => {
    const connection = await connect(launcher(["env"], { linkTimeout: 2500 }));
    const { child } = await watch(connection, "kill -9 $PPID; exec sleep 600");
    expect((await child.exited).message).toContain("was killed");
    await vi.waitFor(() => expect(isRunning(child.pid)).toBe(false), AMPLE);
    await expect(watch(connection, "true")).rejects.toThrow("lost the link");
    await expect(connection.processes.list()).rejects.toThrow("lost the link");
    expect(await connection.signal([[child.pid, 0]])).toEqual([child.pid]);
    expect(await connection.close()).toEqual([await child.exited]);
  });

  test("lets the host exit once a program that was held has ended", async () => {
    const held = () => process.getActiveResourcesInfo().filter((kind) => kind === "ProcessWrap");
    const connection = await connect();
    const before = held();
    const { child } = await watch(connection, "exec sleep 600");
    child.hold();
    expect(held()).toHaveLength(before.length + 1);
    await child.kill();
    expect(held()).toEqual(before);
  });

  test("has no terminal through a plain launcher", async () => {
    await expect((await connect()).openTerminal()).rejects.toThrow(CapabilityError);
  });
});
