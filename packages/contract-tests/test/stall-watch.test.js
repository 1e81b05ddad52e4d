import { afterEach, expect, test, vi } from "vitest";
import { watchForStall } from "../src/suite/stall-watch.js";

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

test("a stuck test is named after ten seconds and given up on after seventy; a slow one is left alone", async () => {
  vi.useFakeTimers();
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const busy = { state: "busy", activeCommandId: "s-1", backgroundJobs: 0, submitted: 1 };
  const watch = watchForStall(() => [busy, { ...busy, state: "idle", activeCommandId: null }]);
  const failure = watch.stalled.catch((error) => error.message);
  for (let look = 0; look < 10; look++) {
    busy.submitted++;
    vi.advanceTimersByTime(10_000);
  }
  expect(warn).not.toHaveBeenCalled();
  vi.advanceTimersByTime(10_000);
  expect(warn.mock.calls).toEqual([
    [expect.stringMatching(/10 s.*busy with command s-1.*is idle;/s)],
  ]);
  vi.advanceTimersByTime(60_000);
  expect(await failure).toContain("No progress for 70 s");
  watch.cancel();
  expect(vi.getTimerCount()).toBe(0);
});
