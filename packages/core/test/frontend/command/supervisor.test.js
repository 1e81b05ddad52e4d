import { describe, expect, test, vi } from "vitest";
import { settle } from "../../support/manual-clock.js";
import { deferred, job, never, openPuppet } from "../../support/puppet.js";

const deaf = { softStop() {} };
const GUARDED = { guarded: true, timeouts: { softStop: 0 } };

/** Lets time pass as it does for a blocked event loop: the timers that fell due fire late. */
async function block(clock, ms) {
  await settle();
  clock.time += ms;
  for (const timer of clock.timers) timer.at = Math.max(timer.at, clock.time);
  await clock.advance(0);
}

describe("the grace period", () => {
  test("is ten seconds by default", async () => {
    const softStop = vi.fn();
    const rig = await openPuppet({ command: { softStop } });
    rig.shell.submit(job).stop();
    await rig.clock.advance(9999);
    expect([softStop.mock.calls, rig.last.log]).toEqual([[[10_000]], ["execute"]]);
    await rig.clock.advance(1);
    expect(rig.last.log).toContain("forceStop");
  });

  test.each([
    [3000, 3100],
    [Infinity, 5100],
  ])("starts once the command has been asked, which takes %d ms", async (askingMs, forcedAt) => {
    const asked = deferred();
    const rig = await openPuppet({ command: { softStop: () => asked.promise } });
    rig.clock.schedule(askingMs, asked.resolve);
    rig.shell.submit(job, { timeouts: { softStop: 100 } }).stop();
    await rig.clock.advance(forcedAt - 1);
    expect(rig.last.log).toEqual(["execute"]);
    await rig.clock.advance(1);
    expect(rig.last.log).toContain("forceStop");
  });

  test("leaves no timer when the command ends while it is being asked", async () => {
    const rig = await openPuppet({ command: { softStop: never } });
    const stopping = rig.shell.submit(job).stop();
    rig.last.exit(0);
    expect((await stopping).cleanup.forced).toBe(false);
    await settle();
    expect(rig.clock.timers.size).toBe(0);
  });

  test.each([0, 450, 999])(
    "is not used up by an event loop that blocks after %i ms",
    async (at) => {
      const rig = await openPuppet({ command: deaf });
      const stopping = rig.shell.submit(job, { timeouts: { softStop: 1000 } }).stop();
      await rig.clock.advance(at);
      await block(rig.clock, 60_000);
      await rig.clock.advance(99);
      rig.last.exit(0);
      expect(await stopping).toMatchObject({ cleanup: { forced: false }, sessionReusable: true });
    },
  );

  test("still ends for a host that blocks again and again", async () => {
    const rig = await openPuppet({ command: deaf });
    rig.shell.submit(job).stop();
    for (let count = 0; count < 11; count++) await block(rig.clock, 60_000);
    expect(rig.last.log).toContain("forceStop");
  });

  test("never ends when it is infinite", async () => {
    const rig = await openPuppet({ command: deaf });
    rig.shell.submit(job, { timeouts: { softStop: Infinity } }).stop();
    expect(rig.clock.timers.size).toBe(0);
  });
});

test.each([
  [0, 0],
  [3, 3],
  [127, 127],
  [130, null],
  [141, null],
  [154, null],
  [-1073741510, null],
  [3221225786, null],
  [null, null],
])("a stopped command that ends with %s reports %s", async (code, reported) => {
  const rig = await openPuppet({ command: deaf });
  const stopping = rig.shell.submit(job).stop();
  rig.last.exit(code);
  expect(await stopping).toMatchObject({ success: false, status: { code: reported } });
});

describe("a guarded command", () => {
  test("is forced without cost to the session or its jobs, once the shell is back", async () => {
    const rig = await openPuppet({ command: deaf });
    const server = await rig.shell.background(job, { guarded: true });
    const handle = rig.shell.submit(job, GUARDED);
    expect(rig.commands.map((command) => command.request.guarded)).toEqual([false, true]);
    const stopping = handle.stop();
    await rig.clock.advance(4000);
    expect(rig.shell.snapshot().state).toBe("busy");
    rig.last.exit(137);
    expect(await stopping).toMatchObject({
      outcome: "stopped",
      status: { code: null },
      cleanup: { forced: true, contained: true },
      sessionReusable: true,
      stateKept: false,
    });
    expect(server.snapshot().state).toBe("running");
  });

  test("breaks the session when the shell does not come back", async () => {
    const rig = await openPuppet({ command: deaf });
    const stopping = rig.shell.submit(job, GUARDED).stop();
    await rig.clock.advance(5000);
    expect((await stopping).sessionReusable).toBe(false);
    await expect(rig.shell.ping()).rejects.toThrow(
      "not back 5000 ms after a guarded command was killed",
    );
  });

  test("that its driver had to kill keeps the session", async () => {
    const rig = await openPuppet({ command: deaf });
    const stopping = rig.shell.submit(job, { guarded: true }).stop();
    rig.last.exit(null, { forced: true });
    expect(await stopping).toMatchObject({ sessionReusable: true, stateKept: false });
  });

  test("does not wait for the shell of a broken session", async () => {
    const rig = await openPuppet();
    const running = rig.shell.run(job, GUARDED);
    rig.context.lost(new Error("gone"));
    expect((await running).outcome).toBe("session_lost");
  });
});

describe("a job whose session is forced", () => {
  test("is lost with it, though it ends before the force is over", async () => {
    const rig = await openPuppet({ command: deaf });
    const server = await rig.shell.background(job);
    rig.command = {
      ...deaf,
      forceStop: () => settle(rig.commands[0].exit(137)).then(() => ({ contained: true })),
    };
    rig.shell.submit(job).stop();
    await rig.clock.advance(11_000);
    expect(await server.wait()).toMatchObject({ outcome: "session_lost", status: { code: null } });
  });

  test.each([
    [true, "session_lost"],
    [false, "exited"],
  ])("waits to hear whether the driver killed the shell (%s)", async (forced, outcome) => {
    const rig = await openPuppet({ command: deaf });
    const server = await rig.shell.background(job);
    rig.shell.submit(job).stop();
    rig.commands[0].exit(null);
    await settle();
    rig.last.exit(null, { forced });
    expect((await server.wait()).outcome).toBe(outcome);
  });

  test("is not what a job with no status is taken for otherwise", async () => {
    const rig = await openPuppet();
    const server = await rig.shell.background(job);
    rig.last.exit(null);
    expect((await server.wait()).outcome).toBe("exited");
  });
});
