import { SessionBrokenError } from "@shell-next/core";
import { expect, test } from "vitest";
import { mockTool, runTool, TOOL } from "../support/sessions.js";

const HANG = [{ hang: true }];
const timeOut = (onStop, steps = HANG) =>
  runTool({ steps, stdout: "never", onStop }, { timeout: 1000 });

test("by default the session survives a stop, and the rest is not played", async () => {
  expect(await timeOut()).toMatchObject({
    outcome: "timeout",
    status: { code: null },
    stdout: { received: 0 },
    cleanup: { softStop: true, forced: false, contained: true },
    sessionReusable: true,
  });
});

test("a command can clean up within the grace period", async () => {
  const result = await timeOut({ steps: [{ advance: 500 }, { emit: "cleaned" }], code: 0 });
  expect(result).toMatchObject({ success: false, status: { code: 0 }, timing: { duration: 1500 } });
  expect(result.text()).toBe("cleaned");
});

test("one that ignores the request is forced, which breaks the session", async () => {
  expect(await timeOut({ ignore: true })).toMatchObject({
    outcome: "timeout",
    status: { code: null },
    cleanup: { softStop: true, forced: true },
    timing: { duration: 11_000 },
    sessionReusable: false,
  });
});

test("one that ignores the request may still finish in time", async () => {
  const result = await timeOut({ ignore: true }, [{ advance: 1500 }]);
  expect([result.text(), result.cleanup.forced, result.sessionReusable]).toEqual([
    "never",
    false,
    true,
  ]);
});

test.each([{ breaksSession: true }, { steps: [{ loseSession: true }] }])(
  "%j breaks the session without force",
  async (onStop) => {
    expect(await timeOut(onStop)).toMatchObject({
      outcome: "timeout",
      cleanup: { forced: false },
      sessionReusable: false,
    });
  },
);

test("uncertain cleanup shows in the result and in the closing report", async () => {
  const { shell } = await mockTool({ steps: HANG, onStop: { contained: false } });
  expect((await shell.submit(TOOL).stop()).cleanup.contained).toBe(false);
  expect((await shell.close()).contained).toBe(false);
});

test("a lost session keeps the command's code and output", async () => {
  const { shell } = await mockTool({ steps: [{ emit: "bye" }, { loseSession: true }], code: 7 });
  const result = await shell.run(TOOL);
  expect([result.outcome, result.status.code, result.text()]).toEqual(["session_lost", 7, "bye"]);
  await expect(shell.getCwd()).rejects.toBeInstanceOf(SessionBrokenError);
});
