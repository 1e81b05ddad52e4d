import type {
  CommandObserver,
  CommandRequest,
  Driver,
  DriverCommand,
} from "@shell-next/core/driver";
import type { TransferRun } from "./transfer-run.js";

/**
 * Makes the command for a transfer, whose code is loaded only now.
 *
 * @param driver - The session's driver.
 * @param request - The transfer.
 * @param observer - Hears how it goes.
 * @returns The command.
 */
function transferCommand(
  driver: Driver,
  request: CommandRequest,
  observer: CommandObserver,
): DriverCommand {
  let run: TransferRun;
  const loaded = import("./transfer-run.js").then((module) => {
    run = new module.TransferRun(driver, request, observer);
  });
  // A transfer takes no input and gives no output, so the frontend asks for nothing else.
  return {
    prepare: () => loaded.then(() => run.command.prepare()),
    execute: () => run.execute(),
    softStop: (graceMs) => run.softStop(graceMs),
    forceStop: () => run.command.forceStop(),
    release: () => loaded.then(() => run.release()),
  } as DriverCommand;
}

/**
 * Gives a driver `upload` and `download`. They use only its ordinary commands, so they work alike on
 * every machine, and under sudo.
 *
 * @param driver - A Bash driver.
 * @returns The same, with transfers.
 */
export function withTransfers(driver: Driver): Driver {
  return {
    ...driver,
    createCommand: (request, observer) =>
      request.transfer
        ? transferCommand(driver, request, observer)
        : driver.createCommand(request, observer),
  };
}
