import type { Awaitable, CommandExit, Containment } from "@shell-next/core/driver";
import type { ProcessScope } from "@shell-next/core/platform";
import { escalate, type PosixScope } from "@shell-next/native";
import type { Shell } from "../session/shell.js";
import { signalReplacement } from "./replacement.js";

/** What a stop is sent to. */
export type StopTarget = Pick<ProcessScope, "signal" | "isEmpty">;

/** Takes stops and signals to one command's processes. They may be asked for before there are any. */
export class CommandControl {
  /** The command's processes, once it has been sent to a shell. */
  scope: PosixScope | undefined;
  /** Whether the shell is done with the command, and so will start no more of it. */
  isOver = false;
  /** Whether a stop found that `exec` had put a program in the shell's place, and asked that to end. */
  isShellReplaced = false;
  /** Set once a stop is under way. It resolves to whether the processes ended in time. */
  stopping: Promise<Containment> | undefined;
  #makeTarget: (() => StopTarget) | undefined;
  #graceMs: number | undefined;
  readonly #ownShell: Shell | undefined;

  /**
   * Starts with no processes.
   *
   * @param ownShell - The shell, if the command is a script that runs in it, and so may replace it.
   */
  constructor(ownShell: Shell | undefined) {
    this.#ownShell = ownShell;
  }

  /** Whether a stop has been asked for. A command that has not begun must then not begin. */
  get isStopped(): boolean {
    return this.#graceMs !== undefined;
  }

  /**
   * Names the command's processes, and sends them what was asked for earlier.
   *
   * @param scope - The processes.
   * @param makeTarget - Makes what a stop goes through, if it takes more than signalling them.
   */
  attach(scope: PosixScope, makeTarget: () => StopTarget = () => scope): void {
    this.scope = scope;
    this.#makeTarget = makeTarget;
    if (this.#graceMs !== undefined) this.softStop(this.#graceMs);
  }

  /**
   * Asks the command and its processes to end.
   *
   * @param graceMs - How long they have.
   */
  softStop(graceMs: number): void {
    this.#graceMs = graceMs;
    const target = this.#makeTarget?.();
    this.stopping ??= target && escalate(target, graceMs, () => this.isOver);
  }

  /**
   * Signals the programs that the command is running now.
   *
   * @param name - The signal.
   */
  async signal(name: NodeJS.Signals): Promise<void> {
    const { scope } = this;
    if (!scope) return;
    await scope.signalPrograms(name);
    if (this.#ownShell) await signalReplacement(this.#ownShell, scope, name);
  }

  /**
   * Notes that the shell is done with the command, and lets a stop that is under way finish.
   *
   * @param code - The command's status.
   * @returns How it ended.
   */
  finish(code: number | null): Awaitable<CommandExit> {
    this.isOver = true;
    return this.settle({ status: { code } });
  }

  /**
   * Adds the outcome of any stop to an exit.
   *
   * @param exit - How the command ended.
   * @returns The same, once the stop is over. One that came before the command began had nothing to end.
   */
  settle(exit: CommandExit): Awaitable<CommandExit> {
    if (!this.isStopped) return exit;
    const stopping = this.stopping ?? Promise.resolve({ contained: true });
    return stopping.then((containment) => ({ ...exit, containment }));
  }

  /**
   * Does the same for a command whose shell has died. A stop that cost the shell counts as forced.
   *
   * @param exit - The loss.
   * @returns The loss, and what became of the command's processes.
   */
  async lose(exit: CommandExit): Promise<CommandExit> {
    this.isOver = true;
    const containment = await this.stopping;
    return containment ? { ...exit, forced: !this.isShellReplaced, containment } : exit;
  }
}
