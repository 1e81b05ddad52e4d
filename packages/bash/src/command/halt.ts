import { SessionBrokenError } from "@shell-next/core";
import type { ProcessScope } from "@shell-next/core/platform";
import { hasSignal, type PosixScope, type ScopeView } from "@shell-next/native";
import type { Shell } from "../session/shell.js";

/**
 * Stops a script that runs in the shell itself. Were `slow` in `rm -rf "$(slow)/x"` to end first,
 * `rm` would run. So the shell is signalled first, and its children only once it has left the
 * script, or has slept through a signal, which it does only while it waits for a whole command.
 */
export class Halt implements Pick<ProcessScope, "signal" | "isEmpty"> {
  readonly #shell: Shell;
  readonly #scope: PosixScope;
  readonly #isOver: () => boolean;
  /** The children that the shell was last seen asleep over. */
  #awaited: string | undefined;
  /** Whether the shell is known to run its trap before anything else. */
  #isProved = false;

  /**
   * Sends nothing yet.
   *
   * @param shell - The shell.
   * @param scope - The script's processes.
   * @param isOver - Whether the shell has left the script or died.
   */
  constructor(shell: Shell, scope: PosixScope, isOver: () => boolean) {
    this.#shell = shell;
    this.#scope = scope;
    this.#isOver = isOver;
  }

  /**
   * Signals the shell, and the script's processes if that is safe.
   *
   * @param signal - The signal for those.
   */
  async signal(signal: "SIGINT" | "SIGTERM"): Promise<void> {
    if (this.#awaited === undefined) await this.#nudge();
    const view = await this.#scope.look();
    if (this.#isOver() || (await this.#isSafe(view))) {
      await this.#scope.deliver(view, this.#shell.memory.mayControlJobs ? "SIGTERM" : signal);
    }
    // Last, so that on a busy machine the shell has until the next look to fall asleep again.
    await this.#nudge();
  }

  /**
   * Checks for the script's processes.
   *
   * @returns Whether none is running.
   */
  isEmpty(): Promise<boolean> {
    return this.#scope.isEmpty();
  }

  /** Tells the shell to leave the script, if it is still in it. */
  async #nudge(): Promise<void> {
    const { enclosure, pid } = this.#shell.line.interpreter;
    if (!this.#isOver()) await enclosure.machine.signal([[pid, "SIGVTALRM"]]);
  }

  /**
   * Decides whether the shell will run nothing more, and kills it if that can never be known.
   *
   * @param view - A look taken after the signal.
   * @returns Whether its children may end.
   */
  async #isSafe(view: ScopeView): Promise<boolean> {
    const { interpreter } = this.#shell.line;
    const children = view.members.filter((member) => member.parent === interpreter.pid);
    const before = this.#awaited;
    this.#awaited ??= "";
    if (view.interpreter?.state !== "S") return false;
    this.#awaited = children.map((child) => child.pid).join();
    if (!before || before !== this.#awaited) return false;
    if (this.#isProved) return true;
    let reason = hasSignal(view.interpreter.ignored, "SIGVTALRM") && "it ignores SIGVTALRM";
    if (this.#shell.memory.mayHideSubstitution) {
      const pids = [interpreter.pid, ...children.map((child) => child.pid)];
      const [own, ...outputs] = await interpreter.enclosure.machine.processes.stdoutOf(pids);
      const isPlain = own !== undefined && outputs.includes(own);
      reason ||= !isPlain && "it may have been in a substitution";
    }
    if (reason) interpreter.abandon(new SessionBrokenError(`the shell was killed, as ${reason}`));
    this.#isProved = !reason;
    return this.#isProved;
  }
}
