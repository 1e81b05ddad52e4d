import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { VirtualClock } from "../../src/clock/virtual-clock.js";

const deadline = (clock, ms) => new Promise((resolve) => clock.schedule(ms, resolve));

// These wait out real seconds, and do no work meanwhile.
describe.concurrent("a held clock", () => {
  test("stands still until every hold is cancelled, however often one is", async () => {
    const clock = new VirtualClock();
    const [first, second] = [clock.hold(), clock.hold()];
    const passed = deadline(clock, 1);
    first.cancel();
    first.cancel();
    await sleep(50);
    expect(clock.now()).toBe(0);
    second.cancel();
    await passed;
    expect(clock.now()).toBe(1);
  });

  test("reaches a day-long deadline when the stream is stuck", async () => {
    const clock = new VirtualClock();
    clock.hold();
    await deadline(clock, 86_400_000);
    expect(clock.now()).toBe(86_400_000);
  });

  test("reaches a deadline when the stream never ends", async () => {
    const clock = new VirtualClock();
    let hold = clock.hold();
    const progress = setInterval(() => {
      hold.cancel();
      hold = clock.hold();
    }, 5);
    await deadline(clock, 100);
    clearInterval(progress);
    expect(clock.now()).toBe(100);
  });

  test("plays a pause that the stream may be waiting for, and not the deadline after it", async () => {
    const clock = new VirtualClock();
    const hold = clock.hold();
    const timeout = clock.schedule(2000, () => {});
    await new Promise((resolve) => clock.delay(1000, resolve));
    await sleep(50);
    expect(clock.now()).toBe(1000);
    timeout.cancel();
    hold.cancel();
  });

  test("gives a silent stream longer than a silent app", async () => {
    const [held, free] = [new VirtualClock(), new VirtualClock()];
    const stalled = [];
    held.hold();
    const stall = (clock) => new Promise((resolve) => clock.whenStalled(resolve));
    await Promise.all([held, free].map((clock) => stall(clock).then(() => stalled.push(clock))));
    expect(stalled[0]).toBe(free);
  });
});
