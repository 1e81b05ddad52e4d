import { expect, onTestFinished, test } from "vitest";
import { afterPromises } from "../../src/clock/event-loop.js";

test("in Deno too, a turn of the event loop comes after every promise reaction", async () => {
  process.versions.deno = "2.9.0";
  onTestFinished(() => delete process.versions.deno);
  let steps = 0;
  const seen = new Promise((resolve) => afterPromises(() => resolve(steps)));
  for (; steps < 50; steps++) await null;
  expect(await seen).toBe(50);
});
