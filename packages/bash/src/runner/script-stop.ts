import { SessionBrokenError } from "@shell-next/core";
import { phrase, verbatim } from "@shell-next/core/internal";
import { hasSignal, type PosixScope, type ProcessRow, type ScopeView } from "@shell-next/native";
import type { StopTarget } from "../command/control.js";
import { signalReplacement } from "../command/replacement.js";
import type { RunSite } from "./runner.js";

/**
 * Looks that must find a doubt before the shell is killed, which take about 0.1 s or more. A shell that has
 * left its script is asleep over the same children too, and its reply may still be on its way.
 */
const DOUBTS_BEFORE_KILL = 10;

/**
 * Stops a script that runs in the shell itself. Were `slow` in `rm -rf "$(slow)/x"` to end first, `rm`
 * would run. So the shell gets its stop signal first, and its children get theirs only once it has left
 * the script, or has slept through that signal, which it does only while it waits for a whole command.
 */
export class ScriptStop implements StopTarget {
  readonly #site: RunSite;
  readonly #scope: PosixScope;
  /** The children that the shell was last seen asleep over. Undefined before the first look. */
  #awaited: string | undefined;
  /** Whether the shell is known to run its trap before anything else. */
  #isProved = false;
  #doubts = 0;
  /**
   * How far the shell has come. It is `waiting` in its trap until its children are signalled, then `leaving`,
   * and `ending` while it runs an EXIT trap or a program has replaced it, when it must be left alone.
   */
  #phase: "running" | "waiting" | "leaving" | "ending" = "running";

  /**
   * Sends nothing until `signal`.
   *
   * @param site - The command.
   * @param scope - The script's processes.
   */
  constructor(site: RunSite, scope: PosixScope) {
    this.#site = site;
    this.#scope = scope;
  }

  /**
   * Signals the shell, and the script's processes if that is safe. It is called again and again.
   *
   * @param signal - The signal for those.
   */
  async signal(signal: "SIGINT" | "SIGTERM"): Promise<void> {
    const { control, request } = this.#site;
    if (this.#awaited === undefined) {
      this.#awaited = "";
      if (request.guarded) await this.#endReplacement();
      await this.#prompt();
    }
    const isWaiting = this.#phase === "waiting";
    const view = await this.#scope.look();
    const shell = view.interpreter;
    const children = view.members.filter(({ parent }) => parent === shell?.pid);
    if (control.isOver || isWaiting || (await this.#isSafe(view, children))) {
      // Under `set -m`, which gives children their own groups, one that dies of INT would end the shell.
      const { hints, options } = this.#site.shell.context;
      const controlsJobs =
        (hints.controlsJobs || options.includes("m")) &&
        children.some(({ group }) => group !== shell?.group);
      await this.#scope.deliver(view, controlsJobs ? "SIGTERM" : signal);
    }
    if (isWaiting && this.#phase === "waiting") this.#phase = "leaving";
    // This comes last, so that on a busy machine the shell has until the next look to fall asleep again.
    await this.#prompt();
  }

  /**
   * Checks for the script's processes.
   *
   * @returns Whether none is running.
   */
  isEmpty(): Promise<boolean> {
    return this.#scope.isEmpty();
  }

  /** Has the script's processes signalled next, and the shell continued after that. */
  letShellLeave(): void {
    this.#phase = "waiting";
  }

  /** Signals nothing more until the script is over, since what starts now is its own clean-up. */
  spareExitTrap(): void {
    this.#phase = "ending";
  }

  /** Sends the shell the signal that moves it on, if it is still in the script. */
  async #prompt(): Promise<void> {
    if (this.#site.control.isOver) return;
    if (this.#phase === "running") await this.#signalShell("SIGVTALRM");
    else if (this.#phase === "leaving") await this.#signalShell("SIGCONT");
  }

  /**
   * Signals the shell.
   *
   * @param signal - The signal.
   */
  async #signalShell(signal: NodeJS.Signals): Promise<void> {
    const { enclosure, pid } = this.#site.shell.interpreter;
    await enclosure.machine.signal([[pid, signal]]);
  }

  /** Asks a program that `exec` put in the shell's place to end. The stop signal would just kill it. */
  async #endReplacement(): Promise<void> {
    const { shell, control } = this.#site;
    control.isShellReplaced = await signalReplacement(shell, this.#scope, "SIGTERM");
    if (control.isShellReplaced) this.#phase = "ending";
  }

  /**
   * Decides whether the shell will run nothing more, and kills it if that can never be known.
   *
   * @param view - A look taken after the signal.
   * @param children - The shell's children in that look.
   * @returns Whether they may end.
   */
  async #isSafe(view: ScopeView, children: readonly ProcessRow[]): Promise<boolean> {
    const before = this.#awaited;
    if (this.#phase !== "running" || view.interpreter?.state !== "S") return false;
    this.#awaited = children.map(({ pid }) => pid).join();
    if (!before || before !== this.#awaited) return false;
    if (this.#isProved) return true;
    let doubt: string | undefined;
    if (hasSignal(view.interpreter.ignored, "SIGVTALRM")) doubt = "it ignores SIGVTALRM";
    else if (await this.#mayBeInSubstitution(view.interpreter, children))
      doubt = "it may have been in a substitution";
    if (doubt && ++this.#doubts >= DOUBTS_BEFORE_KILL) {
      // Nothing that reads from the shell may see it end, and go on.
      await this.#scope.freeze();
      this.#site.shell.interpreter.abandon(
        new SessionBrokenError(phrase`the shell was killed, as ${verbatim(doubt)}`),
      );
    }
    this.#isProved = !doubt;
    return this.#isProved;
  }

  /**
   * Looks for a substitution that has closed its output. The shell then waits for it as for a whole
   * command, and would run the command around it before any trap.
   *
   * @param shell - The shell.
   * @param children - Its children.
   * @returns Whether the newest may be such a substitution, and none writes where the shell does.
   */
  async #mayBeInSubstitution(shell: ProcessRow, children: readonly ProcessRow[]): Promise<boolean> {
    const { context, interpreter } = this.#site.shell;
    const { hints } = context;
    const isSuspect = ({ image, caught }: ProcessRow): boolean => {
      if (image !== shell.image) return hints.substitutes && hints.redirectsProgram;
      if (caught === undefined) return hints.substitutes && hints.redirectsShell;
      // A substitution keeps the shell's handlers for fatal signals, but for those that the shell traps.
      // A `( )` subshell has none of them, or all if it has an EXIT trap.
      return hasSignal(caught, "SIGXCPU") && !hasSignal(caught, "SIGVTALRM");
    };
    // The shell forks nothing while it waits for a substitution, so that would be its newest child.
    const newest = children.toSorted((a, b) => a.started - b.started || a.pid - b.pid).at(-1);
    if (!isSuspect(newest as ProcessRow)) return false;
    const pids = [shell, ...children].map(({ pid }) => pid);
    const [own, ...outputs] = await interpreter.enclosure.machine.processes.stdoutOf(pids);
    return own === undefined || !outputs.includes(own);
  }
}
