import { PassThrough } from "node:stream";
import { CapabilityError, ConfigurationError } from "@shell-next/core";
import { afterEach, expect, test, vi } from "vitest";
import { settle } from "../support/manual-clock.js";
import { job, openPuppet } from "../support/puppet.js";

const INHERIT = { terminal: "inherit" };

afterEach(() => vi.restoreAllMocks());

/** Gives the host a pretend terminal. The Bash backend's tests do the same on a real one. */
function pretendTerminal({ on = "stdout", ...size } = {}) {
  const keyboard = Object.assign(new PassThrough(), { isTTY: true, isRaw: false });
  keyboard.setRawMode = (isRaw) => Object.assign(keyboard, { isRaw });
  const display = Object.assign(new PassThrough(), { isTTY: true, columns: 100, rows: 30 }, size);
  vi.spyOn(process, "stdin", "get").mockReturnValue(keyboard);
  vi.spyOn(process, "stdout", "get").mockReturnValue(new PassThrough());
  vi.spyOn(process, on, "get").mockReturnValue(display);
  return { keyboard, display, shown: () => `${display.read(display.readableLength) ?? ""}` };
}

async function start(options, config) {
  const rig = await openPuppet(config);
  rig.handle = rig.shell.submit(job, { ...INHERIT, ...options });
  await settle();
  return rig;
}

test("passes keys, output and the size on, and leaves nothing behind", async () => {
  const { keyboard, display, shown } = pretendTerminal();
  const listeners = () => ["exit", "SIGTERM"].map((event) => process.listenerCount(event));
  const before = listeners();
  const { handle, last } = await start({}, { defaults: { tee: true, stdin: "manual" } });
  expect([last.request.terminal, keyboard.isRaw]).toEqual([{ columns: 100, rows: 30 }, true]);
  expect(last.request.hostTerminal).toBe(true);
  keyboard.write("\x03");
  Object.assign(display, { columns: 90 }).emit("resize");
  display.emit("error", new Error("EIO"));
  for (const piece of ["é\r", "\ndown\n"]) last.emit(piece);
  await settle();
  last.exit(0);
  expect((await handle.wait()).terminal.text()).toBe("é\r\ndown\n");
  expect([shown(), last.stdin]).toEqual(["é\r\ndown\v", ["\x03"]]);
  expect(last.log).toContainEqual({ columns: 90, rows: 30 });
  expect([keyboard.isRaw, keyboard.isPaused(), display.listenerCount("resize")]).toEqual([
    false,
    true,
    0,
  ]);
  expect(listeners()).toEqual(before);
});

test("uses stderr when stdout is redirected, and the usual size when the terminal has none", async () => {
  const { shown } = pretendTerminal({ on: "stderr", columns: 0, rows: 0 });
  const { handle, last } = await start();
  last.emit("seen");
  await handle.stop();
  expect([shown(), last.request.terminal]).toEqual(["seen", { columns: 80, rows: 24 }]);
});

test.each([
  ["\x1b[?1049h\x1b[?25l\x1b[?1000;2004h", "\x1b[?1049l\x1b[?25h\x1b[?1000l\x1b[?2004l"],
  ["\x1b[31m\x1b=\x1b[2;9r\x1b[5 q", "\x1b[m\x1b>\x1b7\x1b[r\x1b8\x1b[0 q"],
  ["\x1b[>4;2m\x1b[>1u", "\x1b[>4m\x1b[<u"],
  ["\x1b[?1049h\x1b[1m\x1b=\x1b[>4;2m\x1b[>4;m\x1b>\x1b[0m\x1b[?1049l", ""],
])("undoes what %j leaves switched on", async (output, undoing) => {
  const { shown } = pretendTerminal();
  const { handle, last } = await start();
  for (const character of output) last.emit(character);
  await handle.stop();
  expect(shown()).toBe(output + undoing);
});

test.each([
  ["exit", 0],
  ["SIGHUP", 1],
])("restores the terminal when the host meets %s", async (event, kills) => {
  const { keyboard, shown } = pretendTerminal();
  const kill = vi.spyOn(process, "kill").mockReturnValue(true);
  const { handle, last } = await start();
  last.emit("\x1b[?25l");
  process.listeners(event)[0]();
  expect([keyboard.isRaw, shown()]).toEqual([false, "\x1b[?25l\x1b[?25h"]);
  expect(kill.mock.calls).toEqual(Array(kills).fill([process.pid, event]));
  await handle.stop();
});

test("leaves a signal that the app handles to the app", async () => {
  pretendTerminal();
  const [kill, handler] = [vi.spyOn(process, "kill").mockReturnValue(true), vi.fn()];
  process.once("SIGHUP", handler);
  const { handle } = await start();
  process.emit("SIGHUP");
  expect([handler.mock.calls.length, kill.mock.calls]).toEqual([1, []]);
  await handle.stop();
});

test("masks secrets, and holds an echoed key back only for a moment", async () => {
  const { shown } = pretendTerminal();
  const { handle, last, clock } = await start({}, { secrets: ["hunter2"] });
  for (const piece of ["hun", "ter2 h"]) last.emit(piece);
  expect(shown()).toBe("*** ");
  await clock.advance(30);
  expect(shown()).toBe("h");
  last.emit("h");
  await handle.stop();
  expect([shown(), clock.timers.size]).toEqual(["h", 0]);
});

test("shows them when redact is false", async () => {
  const { shown } = pretendTerminal();
  const { handle, last } = await start({ capture: { redact: false } }, { secrets: ["hunter2"] });
  last.emit("hunter2");
  await handle.stop();
  expect(shown()).toBe("hunter2");
});

test("leaves the keyboard to a password provider until elevation is granted", async () => {
  const { keyboard } = pretendTerminal();
  const { handle, last } = await start({ privilege: { requirement: "elevated" } });
  expect([keyboard.isRaw, keyboard.listenerCount("data")]).toEqual([false, 0]);
  last.observer.authenticated();
  await settle();
  expect([keyboard.isRaw, keyboard.listenerCount("data")]).toEqual([true, 1]);
  await handle.stop();
  last.observer.authenticated();
  expect(keyboard.isRaw).toBe(false);
});

test("runs with a terminal of its own on a runtime that leaves the host's alone", async () => {
  const { keyboard } = pretendTerminal();
  const { last } = await start({}, { runtime: { usesHostTerminal: false } });
  expect(keyboard.isRaw).toBe(false);
  expect(last.request).toMatchObject({ terminal: { columns: 80, rows: 24 }, stdin: false });
});

test("only one command has the terminal at a time", async () => {
  const { keyboard } = pretendTerminal();
  const [first, second] = [await start(), await start()];
  await expect(second.handle.wait()).rejects.toThrow("Another command has the host's terminal");
  expect(keyboard.isRaw).toBe(true);
  await first.handle.stop();
});

test("is refused with no terminal, in the background, and with other input", async () => {
  const { shell } = await openPuppet();
  const { keyboard } = pretendTerminal();
  await expect(shell.background(job, INHERIT)).rejects.toThrow(ConfigurationError);
  for (const input of [{ input: "" }, { stdin: "manual" }])
    await expect(shell.run(job, { ...INHERIT, ...input })).rejects.toThrow(ConfigurationError);
  keyboard.isTTY = false;
  await expect(shell.run(job, INHERIT)).rejects.toThrow(CapabilityError);
  await expect(shell.run(job, INHERIT)).rejects.toThrow("is not in a terminal");
});
