// The orders of events that a real shell gives only by chance. PowerShell's and cmd's tests have the rest.
import { describe, expect, test, vi } from "vitest";
import { PlacedCommand } from "../../src/copies/command.js";
import { asJob, guarded } from "../../src/copies/placements.js";

const script = { command: { kind: "script" }, guarded: true };
const before = { cwd: "/", env: {} };

function fakeShells() {
  const shell = {
    interpreter: { child: { kill: vi.fn() } },
    conversation: {
      checkpoint: async () => before,
      killCommand: async () => ({ contained: true }),
    },
    driver: { getCwd: async () => "/", getEnvironment: async () => ({}) },
  };
  return { current: shell, replace: vi.fn(), override: async () => before, jobShell: () => shell };
}

describe("a guarded script", () => {
  test("that ends by itself while its shell is being killed is rolled back", async () => {
    const shells = fakeShells();
    const placement = await guarded(shells, script);
    await placement.kill();
    expect(await placement.settle({ status: { code: 0 } })).toMatchObject({ stateKept: false });
    expect(shells.replace.mock.calls).toEqual([[before]]);
  });

  test("that has just ended keeps its state, though it is detached", async () => {
    const shells = fakeShells();
    const placement = await guarded(shells, script);
    await placement.settle({ status: { code: 0 } });
    await placement.detach();
    expect(shells.replace).not.toHaveBeenCalled();
  });
});

test.for([guarded, asJob])(
  "a shell that ends as the session closes is a loss (%#)",
  async (place) => {
    const shells = { ...fakeShells(), isClosing: true };
    const exit = { status: { code: null }, sessionLost: new Error("closed") };
    expect(await (await place(shells, script)).settle(exit)).toMatchObject(exit);
  },
);

describe("a placed command", () => {
  test("passes on backpressure and a terminal's size", async () => {
    const inner = { prepare() {}, setPaused: vi.fn(), resize: vi.fn() };
    const shell = { driver: { createCommand: () => inner } };
    const command = new PlacedCommand(async () => ({ shell }), {}, {});
    await command.prepare();
    command.setPaused(true);
    command.resize({ columns: 9, rows: 2 });
    expect(inner.setPaused).toHaveBeenCalledWith(true);
    expect(inner.resize).toHaveBeenCalledWith({ columns: 9, rows: 2 });
  });

  test("ends a shell that arrives after it was given up, unused", async () => {
    const placement = { shell: { driver: { createCommand: vi.fn() } }, release: vi.fn() };
    const command = new PlacedCommand(async () => placement, {}, {});
    const [prepared] = await Promise.allSettled([command.prepare(), command.release()]);
    expect(prepared.status).toBe("rejected");
    expect(placement.shell.driver.createCommand).not.toHaveBeenCalled();
    expect(placement.release).toHaveBeenCalledOnce();
  });
});
