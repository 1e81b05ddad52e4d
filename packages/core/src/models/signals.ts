import type { SignalName } from "./reports.js";
import { type Check, oneOf } from "./validation.js";

/** Accepts the signals that Linux and macOS both have, whichever system the host itself runs. */
export const checkSignalName: Check<SignalName> = oneOf(
  ...`HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM CHLD CONT STOP TSTP TTIN TTOU
    URG XCPU XFSZ VTALRM PROF WINCH IO SYS`
    .split(/\s+/)
    .map((name) => `SIG${name}` as SignalName),
);
