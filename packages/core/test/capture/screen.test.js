import { CapabilityError, ConfigurationError } from "@shell-next/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { job, openPuppet } from "../support/puppet.js";

async function start(options) {
  const rig = await openPuppet();
  rig.handle = rig.shell.submit(job, { terminal: { columns: 6, rows: 3 }, ...options });
  return rig;
}

test("shows what is on the screen now, from before the first look and after", async () => {
  const { handle, last } = await start();
  last.emit("gone\r\none\r\n\x1b[31mtwo\x1b[m\r\n€");
  expect(await handle.screen()).toBe("one\ntwo\n€");
  last.emit("\x1b[?1049h\x1b[2;3Hmenu");
  expect(await handle.screen()).toBe("\n  menu");
  last.emit("\x1b[?1049l");
  await handle.stop();
  expect(await handle.screen()).toBe("one\ntwo\n€");
});

test.each([false, true])(
  "plays each piece at the size that it met (looked before: %j)",
  async (looked) => {
    const { handle, last } = await start();
    if (looked) await handle.screen();
    for (const piece of ["\x1b[1;99H", "a"]) last.emit(piece);
    handle.resize({ columns: 9 });
    last.emit("\x1b[2;99Hb");
    expect(await handle.screen()).toBe("     a\n        b");
  },
);

test("starts from the tail when the first output is no longer kept", async () => {
  const { handle, last } = await start({ capture: { subscriberBytes: 100 } });
  for (let count = 0; count < 50; count++) last.emit(`\r\n${count}`);
  expect(await handle.screen()).toBe("47\n48\n49");
});

test("holds the command back while the emulator is behind", async () => {
  const { handle, last } = await start();
  await handle.screen();
  last.emit(`${"\0".repeat(2 ** 21)}end`);
  expect([await handle.screen(), last.log]).toEqual(["end", ["execute", "pause", "resume"]]);
});

test("needs a terminal", async () => {
  const { handle } = await start({ terminal: false });
  await expect(handle.screen()).rejects.toThrow(ConfigurationError);
});

test("says what to install when the emulator cannot be loaded", async () => {
  vi.doMock("@xterm/headless", () => {
    throw new Error("not installed");
  });
  onTestFinished(() => vi.doUnmock("@xterm/headless"));
  const { handle } = await start();
  const error = await handle.screen().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(CapabilityError);
  expect(error.message).toContain("npm install @xterm/headless");
});
