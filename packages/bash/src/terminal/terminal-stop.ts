import { hasSignal, type MachineConnection, type PosixScope } from "@shell-next/native";
import type { StopTarget } from "../command/control.js";

/**
 * Stops a terminal command. An interactive shell takes INT as the end of a line, and ignores TERM, but
 * ends when its terminal is hung up. So that is what such a program is told, once it has no child left.
 */
export class TerminalStop implements StopTarget {
  readonly #scope: PosixScope;
  readonly #machine: MachineConnection;
  readonly #hungUp = new Set<number>();

  /**
   * Sends nothing until `signal`.
   *
   * @param scope - The command's processes.
   * @param machine - Where they run.
   */
  constructor(scope: PosixScope, machine: MachineConnection) {
    this.#scope = scope;
    this.#machine = machine;
  }

  /**
   * Signals the command's processes. It is called again and again.
   *
   * @param signal - INT at first, and later TERM.
   */
  async signal(signal: "SIGINT" | "SIGTERM"): Promise<void> {
    const view = await this.#scope.look();
    await this.#scope.deliver(view, signal);
    const parents = new Set(view.members.map(({ parent }) => parent));
    const deaf = view.members.filter(
      ({ pid, ignored }) =>
        !parents.has(pid) &&
        !this.#hungUp.has(pid) &&
        // Where the system does not tell what a process ignores, all get it with TERM.
        (ignored === undefined ? signal === "SIGTERM" : hasSignal(ignored, "SIGTERM")),
    );
    for (const { pid } of deaf) this.#hungUp.add(pid);
    await this.#machine.signal(deaf.map(({ pid }) => [pid, "SIGHUP"]));
  }

  /**
   * Checks for the command's processes.
   *
   * @returns Whether none is running.
   */
  isEmpty(): Promise<boolean> {
    return this.#scope.isEmpty();
  }
}
