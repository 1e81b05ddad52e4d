import type { Containment, Driver } from "@shell-next/core/driver";
import type { Enclosure } from "@shell-next/core/platform";
import { PosixEnclosure } from "./enclosure.js";

/**
 * Withdraws a claim of containment.
 *
 * @param report - What a check of the processes in sight found.
 * @returns The same, but not `contained`.
 */
function unclaimed<Report extends Containment>(report: Report): Report {
  return { ...report, contained: false };
}

/**
 * Makes a driver say what its machine cannot do. There, a daemon can escape unseen, so a check that
 * finds no process proves nothing, and no report is `contained`.
 *
 * @param driver - A new driver.
 * @param enclosure - Its enclosure.
 * @returns The driver itself, unless the machine limits it.
 */
export function withLimitations(driver: Driver, enclosure: Enclosure): Driver {
  const limitations = enclosure instanceof PosixEnclosure && enclosure.limitations;
  if (!limitations) return driver;
  return {
    ...driver,
    capabilities: { ...driver.capabilities, ...limitations },
    createCommand(request, observer) {
      const command = driver.createCommand(request, observer);
      const execute = command.execute.bind(command);
      const forceStop = command.forceStop.bind(command);
      command.execute = async () => {
        const exit = await execute();
        return { ...exit, containment: exit.containment && unclaimed(exit.containment) };
      };
      command.forceStop = async () => unclaimed(await forceStop());
      return command;
    },
    async close(graceMs) {
      await enclosure.noteProcesses();
      return unclaimed(await driver.close(graceMs));
    },
  };
}
