import { AsyncResource } from "node:async_hooks";
import { stat } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { VirtualClock } from "../../src/clock/virtual-clock.js";

// The package checks run real file jobs on Node 26. This stands one in, so that any Node can run it.
test("the clock waits for a file job that Node does not list, and for no refused request", async () => {
  const real = Object.getOwnPropertyDescriptor(process.versions, "node");
  Object.defineProperty(process.versions, "node", { value: "26.0.0" });
  onTestFinished(() => Object.defineProperty(process.versions, "node", real));
  const clock = new VirtualClock();
  expect(() => stat(42, () => {})).toThrow(TypeError);
  const job = new AsyncResource("FSREQCALLBACK");
  clock.schedule(5, () => {});
  await sleep(30);
  expect(clock.now()).toBe(0);
  job.runInAsyncScope(() => {});
  await expect.poll(() => clock.now(), { timeout: 2000 }).toBe(5);
});
