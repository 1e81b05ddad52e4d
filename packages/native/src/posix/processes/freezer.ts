import type { MachineConnection } from "../../machine/machine.js";
import type { ProcessRow, Signal } from "../../machine/processes.js";
import { pause } from "./pause.js";

/** Looks for which a process may still be on its way to stopping. It runs none of its own code. */
const SETTLING_LOOKS = 4;

/** The most looks in one freeze. Only processes that may not be signalled keep forking so long. */
const MAX_LOOKS = 20;

/**
 * Holds processes still while they are signalled. Signalled one by one, the first in a pipeline
 * could end before the last has its signal, and that would take the end of its input for success.
 */
export class Freezer {
  readonly #machine: Pick<MachineConnection, "signal">;
  /** The stopped processes, parents first. */
  readonly #frozen = new Set<number>();
  /** Whether a freeze has met a process that this user may not signal. */
  wasDenied = false;

  /**
   * Starts with nothing frozen.
   *
   * @param machine - Where the processes run.
   */
  constructor(machine: Pick<MachineConnection, "signal">) {
    this.#machine = machine;
  }

  /**
   * Stops processes, and those that they start meanwhile, until a look finds no new one.
   *
   * @param first - The processes, parents first, so that no shell sees its child stop and goes on.
   * @param look - Finds them again.
   * @returns The last look.
   * @throws The look's error, after letting the processes go on.
   */
  async freeze(
    first: readonly ProcessRow[],
    look: () => Promise<readonly ProcessRow[]>,
  ): Promise<readonly ProcessRow[]> {
    const denied = new Set<number>();
    let rows = first;
    try {
      for (let looks = 0; looks < MAX_LOOKS; looks++) {
        const fresh = rows.map(({ pid }) => pid).filter((pid) => !this.#frozen.has(pid));
        if (fresh.length > 0) {
          for (const pid of fresh) this.#frozen.add(pid);
          const refused = await this.#machine.signal(fresh.map((pid) => [pid, "SIGSTOP"]));
          for (const pid of refused) denied.add(pid);
          this.wasDenied ||= denied.size > 0;
        } else {
          // One that has yet to stop may be in the middle of a fork.
          const isSettled = rows.every(({ pid, state }) => state !== "R" || denied.has(pid));
          if (isSettled || looks > SETTLING_LOOKS) break;
          await pause(looks);
        }
        rows = await look();
      }
      return rows;
    } catch (error) {
      await this.thaw([]);
      throw error;
    }
  }

  /**
   * Sends signals, and lets the frozen processes go on, children first. A process that is to be
   * killed stays frozen and goes last: if its death left a group with a stopped member and no parent
   * in the OS session, the system would hang that group up.
   *
   * @param batch - The signals.
   * @returns The ids that this user may not signal.
   */
  async thaw(batch: readonly Signal[]): Promise<readonly number[]> {
    const kills = batch.filter(([, signal]) => signal === "SIGKILL");
    for (const [pid] of kills) this.#frozen.delete(pid);
    const resumed = [...this.#frozen].reverse().map((pid): Signal => [pid, "SIGCONT"]);
    this.#frozen.clear();
    const all = [...batch.filter(([, signal]) => signal !== "SIGKILL"), ...resumed, ...kills];
    return all.length > 0 ? this.#machine.signal(all) : [];
  }
}
