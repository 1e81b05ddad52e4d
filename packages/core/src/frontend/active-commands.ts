import type { CommandResult } from "../models/command-result.js";
import type { Reason } from "../models/reason.js";
import type { CommandState } from "../models/reports.js";
import type { Latch } from "../time/latch.js";

/** What a session needs from a command that has started. */
export interface ActiveCommand {
  readonly state: CommandState;
  /** Opens when the driver's part is over. */
  readonly released: Latch;
  /** Opens when `result` is there. */
  readonly finished: Latch;
  readonly result: CommandResult | undefined;
  /** Stops it within a grace period of at most `maxGraceMs`. Returns false if it was already ending. */
  terminate(reason: Reason, maxGraceMs?: number): boolean;
  /** Ends it by force, even if it has been asked to end. */
  kill(reason: Reason): void;
}

/** The commands of one session that have started and not finished. */
export class ActiveCommands {
  #foreground: ActiveCommand | undefined;
  readonly #jobs = new Set<ActiveCommand>();

  /** The command that has the shell, if any. */
  get foreground(): ActiveCommand | undefined {
    return this.#foreground;
  }

  /** How many run apart from the shell. */
  get jobCount(): number {
    return this.#jobs.size;
  }

  /** A copy, oldest first, so it is safe to go through while commands leave. */
  get all(): ActiveCommand[] {
    return this.#foreground ? [...this.#jobs, this.#foreground] : [...this.#jobs];
  }

  /**
   * Adds the command that has just been given the shell.
   *
   * @param command - The command.
   */
  add(command: ActiveCommand): void {
    this.#foreground = command;
  }

  /**
   * Counts the foreground command as a job from now on.
   *
   * @param command - The command.
   */
  detach(command: ActiveCommand): void {
    this.#foreground = undefined;
    this.#jobs.add(command);
  }

  /**
   * Removes a command, if it is there.
   *
   * @param command - The command.
   */
  delete(command: ActiveCommand): void {
    if (this.#foreground === command) this.#foreground = undefined;
    else this.#jobs.delete(command);
  }
}
