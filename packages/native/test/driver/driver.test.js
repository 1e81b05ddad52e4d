import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CapabilityError } from "@shell-next/core";
import { openNativeDriver, PipeTransport, startInterpreter } from "@shell-next/native";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { needs } from "../../../../scripts/test/tools.js";
import { startChild } from "../../src/local/child.js";
import { findExecutable } from "../../src/local/executable.js";
import { posixPlatform } from "../support/posix-platform.js";

const REQUEST = { streams: ["stdout"], stdin: false };
const OBSERVER = { output() {}, ended() {} };

function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), "native-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Opens `sh` on its standard streams. A request's `part` is the dialect's part of the command. */
async function open({ signal = new AbortController().signal, connect, launch } = {}) {
  const session = { lost: vi.fn() };
  const conversation = { farewell: "exit\n", createCommand: (request) => request.part };
  const dialect = {
    executable: "sh",
    platform: () => posixPlatform,
    launch(enclosure, env) {
      launch?.(enclosure);
      return {
        args: [],
        env,
        async connect(interpreter) {
          session.interpreter = interpreter;
          await connect?.(interpreter);
          return conversation;
        },
      };
    },
  };
  const driver = await openNativeDriver(dialect, {
    env: {},
    inheritEnv: true,
    signal,
    lost: session.lost,
  });
  let closing;
  const close = (graceMs) => (closing ??= driver.close(graceMs));
  onTestFinished(() => close(0));
  const create = (part) => driver.createCommand({ ...REQUEST, part }, OBSERVER);
  return { ...session, close, create };
}

describe("the native driver", needs("posix"), () => {
  test("matches replies to requests", async () => {
    const { interpreter } = await open();
    const reply = (id, body) => `echo '${interpreter.token}[${id}:${body}]${interpreter.token}'\n`;
    const seen = [];
    const last = interpreter.request(
      (id) => reply(id + 1, "stray") + reply(id, "first") + reply(id, "last"),
      (body) => seen.push(body) < 2,
    );
    expect([await last, seen]).toEqual(["last", ["first", "last"]]);
  });

  test("reports a death between commands once, and fails what comes after it", async () => {
    const { interpreter, lost, create } = await open();
    const command = create({ execute: vi.fn() });
    await command.prepare();
    await expect(interpreter.request(() => "exit 3\n")).rejects.toThrow("code 3");
    expect(lost).toHaveBeenCalledOnce();
    await expect(interpreter.request(() => "")).rejects.toThrow("code 3");
    expect(await command.execute()).toMatchObject({
      status: { code: 3 },
      sessionLost: expect.any(Error),
    });
    expect(await command.write(Buffer.from("x"))).toBe(0);
    await command.release();
  });

  test("passes on a dialect's failure", async () => {
    const { create } = await open();
    const part = { execute: () => Promise.reject(new Error("fault")) };
    const command = create(part);
    await command.prepare();
    await expect(command.execute()).rejects.toThrow("fault");
    await command.release();
  });

  test("reports why the machine lost sight of the interpreter", async () => {
    const cut = new Error("the link was cut");
    const launch = ({ machine }) => {
      const { spawn } = machine;
      machine.spawn = async (request) => {
        const child = await spawn(request);
        return Object.assign(child, { exited: child.exited.then(() => cut) });
      };
    };
    const { interpreter } = await open({ launch });
    await expect(interpreter.request(() => "exit 3\n")).rejects.toBe(cut);
    expect(interpreter.loss).toEqual({ cause: cut, code: null });
  });

  test("numbers the requests of all of an enclosure's interpreters together", async () => {
    const { interpreter } = await open();
    const second = await startInterpreter(interpreter.enclosure, {
      file: interpreter.file,
      args: [],
      env: {},
    });
    const idOf = (each) => each.request((id) => `echo '${each.token}[${id}:${id}]${each.token}'\n`);
    expect([await idOf(interpreter), await idOf(second), await idOf(interpreter)]).toEqual([
      "1",
      "2",
      "3",
    ]);
    await second.child.kill();
  });

  test("kills an interpreter that its enclosure cannot adopt", async () => {
    const adopt = vi.fn().mockRejectedValue(new Error("refused"));
    const starting = startInterpreter({ adopt }, { file: "/bin/sh", args: [], env: {} });
    await expect(starting).rejects.toThrow("refused");
    expect(() => process.kill(adopt.mock.calls[0][0], 0)).toThrow("ESRCH");
  });

  test("lets go of a command that never answers", async () => {
    const { create, interpreter, lost } = await open();
    const command = create({ execute: () => new Promise(() => {}) });
    await command.prepare();
    void command.execute();
    await command.release();
    await expect(interpreter.request(() => "exit\n")).rejects.toThrow();
    expect(lost).toHaveBeenCalledOnce();
  });

  test("frees a command only when its preparing is over, even if that fails", async () => {
    const { create } = await open();
    const steps = [];
    const command = create({
      async prepare() {
        steps.push("prepare");
        throw new Error("fault");
      },
      release: () => void steps.push("release"),
    });
    await Promise.all([expect(command.prepare()).rejects.toThrow("fault"), command.release()]);
    expect(steps).toEqual(["prepare", "release"]);
  });

  test("writes private script files, and says so when it cannot", async () => {
    const { interpreter } = await open();
    const file = await interpreter.writeScript("text", ".sh");
    expect(readFileSync(file.path, "utf8")).toBe("text");
    await file.remove();
    expect(existsSync(file.path)).toBe(false);
    await expect(interpreter.writeScript("text", "x/y")).rejects.toMatchObject({ code: "ENOENT" });
  });

  test("kills an interpreter that does not exit within the grace period", async () => {
    const { interpreter, close } = await open();
    interpreter.send("sleep 60\n");
    expect(await close(50)).toEqual({ contained: true, forced: true, errors: [] });
  });

  test("checks again at close when the first check lacked a descriptor", async () => {
    const { interpreter, close } = await open();
    const errors = [Object.assign(new Error("EMFILE"), { syscall: "scandir" })];
    vi.spyOn(interpreter.enclosure, "terminate").mockResolvedValueOnce({
      contained: false,
      errors,
    });
    expect(await close(0)).toMatchObject({ contained: true, errors: [] });
  });

  test("leaves nothing when the start is aborted or refused", async () => {
    const folder = tempFolder();
    vi.stubEnv("TMPDIR", folder);
    onTestFinished(() => vi.unstubAllEnvs());
    const controller = new AbortController();
    const connect = (interpreter) => {
      controller.abort(new Error("too slow"));
      return interpreter.request(() => "\n");
    };
    await expect(open({ signal: controller.signal, connect })).rejects.toThrow("too slow");
    const launch = () => {
      throw new CapabilityError("refused");
    };
    await expect(open({ launch })).rejects.toBeInstanceOf(CapabilityError);
    expect(readdirSync(folder)).toEqual([]);
    vi.stubEnv("TMPDIR", join(folder, "missing"));
    await expect(open()).rejects.toMatchObject({
      code: "SESSION_STARTUP",
      cause: { code: "ENOENT" },
    });
  });
});

describe("spawning", needs("posix"), () => {
  test("rejects with the cause", async () => {
    await expect(startChild("/no/such", [], {})).rejects.toMatchObject({ code: "ENOENT" });
    await expect(startChild("sh", ["\0"], {})).rejects.toThrow(/null bytes/);
  });

  test("survives a write to a process that has closed its input", async () => {
    const child = await startChild("sh", ["-c", "exec <&-; echo closed; exec sleep 60"], {});
    await new Promise((resolve) => child.process.stdout.once("data", resolve));
    expect(await new Promise((resolve) => child.process.stdin.write("x", resolve))).toMatchObject({
      code: "EPIPE",
    });
    await child.kill();
    expect(await child.exited).toBe(137);
  });

  test(
    "rejects, and does not crash the host, when descriptors run out",
    needs("linux"),
    async () => {
      const limit = (soft) =>
        execFileSync("prlimit", ["--pid", `${process.pid}`, `--nofile=${soft}:`]);
      const [, usual] = /open files +(\d+)/.exec(readFileSync("/proc/self/limits", "utf8"));
      const restorer = await startChild(
        "sh",
        ["-c", `read _; prlimit --pid ${process.pid} --nofile=${usual}:`],
        {},
      );
      limit(readdirSync("/proc/self/fd").length + 30);
      const error = await startChild("sh", [], { stdio: Array(100).fill("pipe") }).catch(
        (thrown) => thrown,
      );
      restorer.hold();
      restorer.process.stdin.end("\n");
      await restorer.exited;
      expect(error.code).toBe("EMFILE");
    },
  );

  test("finds only files that may be run", async () => {
    const folder = tempFolder();
    writeFileSync(join(folder, "sh"), "");
    expect(await findExecutable("sh", { PATH: folder })).toMatch(/bin\/sh$/);
    expect(await findExecutable(folder, {})).toBeUndefined();
  });
});

test("on Windows, an interpreter is looked up by Windows' rules", async () => {
  const original = Object.getOwnPropertyDescriptor(process, "platform");
  Object.defineProperty(process, "platform", { value: "win32" });
  onTestFinished(() => Object.defineProperty(process, "platform", original));
  expect(await findExecutable("no-such-shell", { PATH: "/bin" })).toBeUndefined();
});

test("a transport reports a failed read, and waits for a pipe that is slow to let go", async () => {
  const observer = { ended: vi.fn() };
  const error = new Error("EIO");
  const openOutput = (sink) => ({
    path: "out",
    async release() {
      await null;
      sink.end(error);
    },
  });
  const transport = new PipeTransport({ openOutput }, REQUEST, observer);
  expect(transport.open()).toEqual({ stdout: "out" });
  await transport.release();
  expect(observer.ended).toHaveBeenCalledWith("stdout", "failed", error);
});
