import { PassThrough } from "node:stream";
import { useShellSession } from "@shell-next/core";
import { MockScenario, recordScenario } from "@shell-next/mock";
import { afterEach, expect, test, vi } from "vitest";
import { scriptedBackend } from "../support/scripted-backend.js";
import { configFor, TOOL } from "../support/sessions.js";

afterEach(() => vi.restoreAllMocks());

test("keys typed at the host's terminal are not recorded, and a replay leaves that terminal alone", async () => {
  const keyboard = Object.assign(new PassThrough(), { isTTY: true, setRawMode: vi.fn() });
  const display = Object.assign(new PassThrough(), { isTTY: true, columns: 80, rows: 24 });
  vi.spyOn(process, "stdin", "get").mockReturnValue(keyboard);
  vi.spyOn(process, "stdout", "get").mockReturnValue(display);
  const write = vi.fn(async (data) => data.length);
  const play = async ({ emit }) => {
    emit("Password: ");
    keyboard.write("hunter2\r");
    await vi.waitUntil(() => write.mock.calls.length > 0);
  };
  const app = (config) =>
    useShellSession(config, (shell) => shell.run(TOOL, { terminal: "inherit" }));
  const json = await recordScenario(
    { backend: scriptedBackend(play, { command: { write } }) },
    app,
  );
  expect(json).not.toContain("hunter2");

  display.read();
  keyboard.setRawMode.mockClear();
  expect((await app(configFor(MockScenario.fromJSON(json)))).terminal.text()).toBe("Password: ");
  expect([display.read(), keyboard.setRawMode.mock.calls]).toEqual([null, []]);
});
