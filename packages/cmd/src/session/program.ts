import { setTimeout as sleep } from "node:timers/promises";
import type { ProcessCommand } from "@shell-next/core";
import type { CommandExit, Containment } from "@shell-next/core/driver";
import { type LaunchState, planWindowsLaunch } from "@shell-next/native";
import { programStatement, type Statement } from "../syntax/statement.js";
import { CmdCommand } from "./command.js";

/** Milliseconds between kills, while cmd may still be about to start the program. */
const KILL_INTERVAL_MS: number = 5;

/** A `ProcessCommand`. The shell only waits for it, so it outlives the program's being killed. */
export class ProgramCommand extends CmdCommand {
  #statement!: Statement;
  #waiting = true;
  #killing: Promise<Containment> | undefined;

  /**
   * Finds the program, and builds its command line.
   *
   * @param state - The folder and environment that it will have.
   * @returns A promise that rejects when it is missing, or cannot get its arguments exactly.
   */
  protected async plan(state: LaunchState): Promise<void> {
    const { executable, args } = this.request.command as ProcessCommand;
    this.#statement = programStatement(await planWindowsLaunch(executable, args, state));
  }

  /**
   * Hands the command line to the shell.
   *
   * @returns What to run.
   */
  protected stage(): Promise<string> {
    return this.shell.stage(this.#statement);
  }

  /**
   * Runs the program.
   *
   * @param line - The control line's command.
   * @returns Its exit code and, after a stop, whether its processes are gone.
   */
  protected async run(line: string): Promise<CommandExit> {
    const { code } = await this.shell.control.run(line).finally(() => {
      this.#waiting = false;
    });
    return { status: { code }, containment: await this.#killing };
  }

  /** Kills the program and all it started. */
  protected interrupt(): void {
    this.#killing = this.#kill();
  }

  /**
   * Kills until the shell has stopped waiting, and once more for what started last.
   *
   * @returns What the last check found.
   */
  async #kill(): Promise<Containment> {
    while (this.#waiting) {
      await this.shell.killCommand();
      await sleep(KILL_INTERVAL_MS);
    }
    return this.shell.killCommand();
  }
}
