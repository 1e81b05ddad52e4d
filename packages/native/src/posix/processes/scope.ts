import { constants } from "node:os";
import type { Containment } from "@shell-next/core/driver";
import type { ProcessScope } from "@shell-next/core/platform";
import type { ProcessRow, Signal } from "../../machine/processes.js";
import { killAll } from "./kill.js";
import type { Listing, SessionProcesses } from "./session-processes.js";

/** Where a scope's processes come from. */
export interface ScopeOrigin {
  /** The id of the interpreter that starts them. */
  readonly interpreter: number;
  /** The number in the mark that the interpreter gives them, if it gives one. */
  readonly serial: number;
  /** For a command: the newest process that is not its own. */
  readonly lastPid?: number;
  /** For a background job: its first process. */
  readonly root?: number;
}

/** One look at a scope. */
export interface ScopeView {
  /** Undefined once it has ended. */
  readonly interpreter: ProcessRow | undefined;
  /** Each after its parent. */
  readonly members: readonly ProcessRow[];
}

/**
 * Reads one bit of a process's signal mask.
 *
 * @param mask - The mask, if the system tells it.
 * @param signal - The signal.
 * @returns Whether it is set.
 */
export function hasSignal(mask: number | undefined, signal: NodeJS.Signals): boolean {
  return (((mask ?? 0) >>> (constants.signals[signal] - 1)) & 1) === 1;
}

/** The processes of one command or background job. */
export class PosixScope implements ProcessScope {
  readonly origin: ScopeOrigin;
  readonly #processes: SessionProcesses;
  readonly #began = performance.now();
  /** What the interpreter and its forks run, which is remembered if it dies. */
  #image: string | undefined;
  #signal: NodeJS.Signals | undefined;
  /** The members at the last signal, and what they ran. They stay in the scope as orphans. */
  #told: ReadonlyMap<number, string> | undefined;

  /**
   * Notes when the command began.
   *
   * @param processes - The session's processes.
   * @param origin - How to tell this scope's from the others.
   */
  constructor(processes: SessionProcesses, origin: ScopeOrigin) {
    this.#processes = processes;
    this.origin = origin;
  }

  /**
   * Looks at the system's processes.
   *
   * @returns The interpreter and this scope's members.
   */
  async look(): Promise<ScopeView> {
    const listing = await this.#processes.list();
    const { interpreter: pid, serial } = this.origin;
    const interpreter = this.#processes.interpreters.has(pid)
      ? listing.members.get(pid)
      : undefined;
    this.#image ??= interpreter?.image;
    const trees = listing.unmarked.filter(([root]) => this.#isOwnRoot(root, listing));
    return { interpreter, members: [...trees.flat(), ...(listing.marked.get(serial) ?? [])] };
  }

  /**
   * Signals the members.
   *
   * @param signal - The signal. Repeating it reaches only newcomers.
   */
  async signal(signal: "SIGINT" | "SIGTERM"): Promise<void> {
    await this.deliver(await this.look(), signal);
  }

  /**
   * Signals the members of a look. On a repeat, what a signalled member has started is left to
   * it, since that is how it cleans up.
   *
   * @param view - The look.
   * @param signal - The signal.
   */
  async deliver(view: ScopeView, signal: "SIGINT" | "SIGTERM"): Promise<void> {
    const batch: Signal[] = [];
    const told = signal === this.#signal ? this.#told : undefined;
    const spared = new Set<number>();
    for (const member of view.members) {
      if (member.pid === this.origin.root && member.image === this.#image) continue;
      // A fork that is about to start its program notes a signal, and then forgets it.
      const forgot = told?.get(member.pid) === this.#image && member.image !== this.#image;
      if ((told?.has(member.pid) && !forgot) || spared.has(member.parent)) spared.add(member.pid);
      else batch.push([member.pid, this.#choose(member, signal)], [member.pid, "SIGCONT"]);
    }
    this.#signal = signal;
    this.#told = new Map(view.members.map(({ pid, image }) => [pid, image]));
    await this.#processes.machine.signal(batch);
  }

  /**
   * Signals the members that are programs, and not the interpreter's own forks.
   *
   * @param signal - Any signal.
   */
  async signalPrograms(signal: NodeJS.Signals): Promise<void> {
    const programs = (await this.look()).members.filter(({ image }) => image !== this.#image);
    await this.#processes.machine.signal(programs.map(({ pid }) => [pid, signal]));
  }

  /**
   * Checks for members.
   *
   * @returns Whether none is running.
   */
  async isEmpty(): Promise<boolean> {
    return (await this.look()).members.length === 0;
  }

  /**
   * Kills the members.
   *
   * @returns What a check then found.
   */
  kill(): Promise<Containment> {
    return this.#kill(false);
  }

  /**
   * Kills the interpreter, and then the members. What its earlier commands left lives on.
   *
   * @returns What a check then found.
   */
  killWithInterpreter(): Promise<Containment> {
    return this.#kill(true);
  }

  /** Holds nothing, so has nothing to free. */
  release(): void {}

  /**
   * Kills until a look finds nothing.
   *
   * @param withInterpreter - Whether the interpreter goes too.
   * @returns What that look found.
   */
  #kill(withInterpreter: boolean): Promise<Containment> {
    const list = async (): Promise<number[]> => {
      const { interpreter, members } = await this.look();
      this.#told = new Map(members.map(({ pid, image }) => [pid, image]));
      return [...(withInterpreter && interpreter ? [interpreter.pid] : []), ...this.#told.keys()];
    };
    return killAll(this.#processes.machine, list, 0);
  }

  /**
   * Picks the signal that will end a member. After INT, a subshell would go on with its script, so
   * it gets PIPE, which ends it silently through its EXIT trap. A job's own shell may trap TERM.
   *
   * @param member - The process.
   * @param signal - The signal that was asked for.
   * @returns The signal to send.
   */
  #choose(member: ProcessRow, signal: NodeJS.Signals): NodeJS.Signals {
    if (member.image !== this.#image) {
      return hasSignal(member.ignored, signal) ? "SIGTERM" : signal;
    }
    if (member.parent === this.origin.root) return "SIGTERM";
    return hasSignal(member.ignored, "SIGPIPE") ? "SIGKILL" : "SIGPIPE";
  }

  /**
   * Judges an unmarked process that is an orphan or the interpreter's child.
   *
   * @param member - The process.
   * @param listing - The look that found it.
   * @returns Whether it is the job's or in its group, or started after the command did.
   */
  #isOwnRoot(member: ProcessRow, listing: Listing): boolean {
    const { root, lastPid = 0 } = this.origin;
    if (this.#told?.has(member.pid)) return true;
    if (root !== undefined) return member.pid === root || member.session === root;
    const { interpreters, machine } = this.#processes;
    if (member.session !== this.origin.interpreter && interpreters.has(member.session))
      return false;
    const lead = listing.hostNow - this.#began - (listing.now - member.started);
    return Math.abs(lead) > machine.processes.resolutionMs ? lead > 0 : member.pid > lastPid;
  }
}
