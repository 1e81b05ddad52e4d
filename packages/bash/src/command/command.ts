import { CommandStartupError } from "@shell-next/core";
import type { Awaitable, CommandExit, Containment } from "@shell-next/core/driver";
import {
  type DialectCommand,
  endLeftovers,
  type StreamPaths,
  type Transport,
} from "@shell-next/native";
import type { Runner } from "../runner/runner.js";
import type { Task } from "../task/task.js";
import type { CommandControl } from "./control.js";

/** The parts of one command, which `placement.ts` chooses. */
export interface CommandParts {
  readonly task: Task;
  readonly runner: Runner;
  readonly transport: Transport;
  readonly control: CommandControl;
}

/** One Bash command, as the native driver sees it. */
export class BashCommand implements DialectCommand {
  readonly transport: Transport;
  readonly control: CommandControl;
  readonly #task: Task;
  readonly #runner: Runner;

  /**
   * Opens nothing until `prepare`.
   *
   * @param parts - What runs, where, and how it is reached.
   */
  constructor(parts: CommandParts) {
    this.transport = parts.transport;
    this.control = parts.control;
    this.#task = parts.task;
    this.#runner = parts.runner;
  }

  /** Its processes, once it is a job. */
  get job(): DialectCommand["job"] {
    return this.#runner.job;
  }

  /**
   * Lets the task get ready.
   *
   * @returns A promise, if that takes time.
   */
  prepare(): Awaitable<void> {
    return this.#task.prepare?.();
  }

  /**
   * Runs the command.
   *
   * @param paths - Its streams.
   * @returns How it ended.
   * @throws A `SessionBrokenError` if the session's shell dies.
   */
  async execute(paths: StreamPaths): Promise<CommandExit> {
    try {
      let exit = await this.#runner.run(paths);
      const { scope, stopping } = this.control;
      if (this.job && scope && !stopping)
        exit = { ...exit, stopLeftovers: (graceMs) => endLeftovers(scope, graceMs) };
      return this.#task.conclude?.(exit, this.transport) ?? exit;
    } catch (error) {
      if (!(error instanceof CommandStartupError)) throw error;
      return { ...(await this.control.finish(null)), startupError: error };
    }
  }

  /**
   * Asks the command and its processes to end.
   *
   * @param graceMs - How long they have.
   */
  softStop(graceMs: number): void {
    this.control.softStop(graceMs);
  }

  /**
   * Signals the command's programs.
   *
   * @param name - The signal.
   * @returns A promise, if the command has begun.
   */
  signal(name: NodeJS.Signals): Awaitable<void> {
    return this.control.signal(name);
  }

  /**
   * Kills the command and keeps the session.
   *
   * @returns What a check then found, or undefined if its runner cannot.
   */
  killAlone(): Promise<Containment> | undefined {
    return this.#runner.killAlone?.();
  }

  /** Turns the command into a job. Only a command whose runner can do that is asked to. */
  async detach(): Promise<void> {
    await this.#runner.detach?.();
  }

  /**
   * Lets a stop that is under way finish without the shell.
   *
   * @param exit - The loss.
   * @returns The loss, and what became of the command's processes.
   */
  lost(exit: CommandExit): Promise<CommandExit> {
    return this.control.lose(exit);
  }

  /**
   * Frees what the runner and the task made.
   *
   * @returns A promise, if that takes time.
   */
  release(): Awaitable<void> {
    this.control.isOver = true;
    const [runner, task] = [this.#runner.release?.(), this.#task.release?.()];
    return runner ? runner.then(() => task) : task;
  }
}
