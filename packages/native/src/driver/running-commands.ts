import { Roster } from "@shell-next/core/internal";

/** Milliseconds in the longest timer that Node accepts. This one is never meant to fire. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

/**
 * A driver's commands that have begun and not ended. They keep the host alive, which their pipes do
 * not, and which their interpreter cannot do while it is being replaced.
 */
export class RunningCommands<Command> {
  readonly #commands = new Roster<Command>();
  readonly #keepAlive: NodeJS.Timeout = setInterval(Boolean, LONGEST_DELAY_MS).unref();

  /** A copy of the list, oldest first. */
  get items(): Command[] {
    return this.#commands.items;
  }

  /**
   * Adds a command.
   *
   * @param command - One that is about to run.
   */
  add(command: Command): void {
    this.#commands.add(command);
    this.#keepAlive.ref();
  }

  /**
   * Removes a command.
   *
   * @param command - One that has ended.
   * @returns Whether it was there.
   */
  delete(command: Command): boolean {
    const wasRunning = this.#commands.delete(command);
    if (this.#commands.size === 0) this.#keepAlive.unref();
    return wasRunning;
  }

  /** Frees the timer, once the driver is closed. */
  close(): void {
    clearInterval(this.#keepAlive);
  }
}
