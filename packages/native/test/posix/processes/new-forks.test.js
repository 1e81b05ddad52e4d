import { expect, test } from "vitest";
import { signalsForSubshell } from "../../../src/posix/processes/signals.js";

/** A Bash that has had an EXIT trap: it catches the fatal signals, and ignores QUIT. */
const SHELL = { caught: 0x43817efb, ignored: 0x4 };

test("a fork that still has its shell's handlers gets PIPE, of which Bash prints no notice", () => {
  expect(signalsForSubshell({ ...SHELL }, SHELL)).toEqual(["SIGPIPE"]);
  expect(signalsForSubshell({ ...SHELL, ignored: 0 }, SHELL)).toEqual(["SIGFPE", "SIGUSR2"]);
});
