import type { Containment } from "@shell-next/core/driver";
import type { ProcessScope } from "@shell-next/core/platform";
import type { ProcessRow, Signal } from "../../machine/processes.js";
import { Freezer } from "./freezer.js";
import { killAll } from "./kill.js";
import { Ownership, type ScopeOrigin } from "./ownership.js";
import { pause } from "./pause.js";
import type { SessionProcesses } from "./session-processes.js";
import { hasSignal, signalsForSubshell } from "./signals.js";

/** Looks at a fork that is running, about 0.1 s in all: time for a busy machine to give it a turn. */
const STARTING_LOOKS = 10;

/** One look at a scope. */
export interface ScopeView {
  /** Undefined once it has ended. */
  readonly interpreter: ProcessRow | undefined;
  /** Each after its parent. */
  readonly members: readonly ProcessRow[];
}

/** The processes of one command or background job. */
export class PosixScope implements ProcessScope {
  readonly origin: ScopeOrigin;
  readonly #processes: SessionProcesses;
  readonly #ownership: Ownership;
  /** Made on first use, since most commands are never stopped. */
  #freezer: Freezer | undefined;
  /** What the interpreter and its forks run, which is remembered if it dies. */
  #image: string | undefined;
  /** The last signal that was asked for, and what each member ran at the time. */
  #last: { readonly signal: NodeJS.Signals; readonly told: Map<number, string> } | undefined;

  /**
   * Notes when the command began.
   *
   * @param processes - The session's processes.
   * @param origin - How to tell this scope's from the others.
   */
  constructor(processes: SessionProcesses, origin: ScopeOrigin) {
    this.#processes = processes;
    this.#ownership = new Ownership(processes, origin);
    this.origin = origin;
  }

  /**
   * Looks at the machine's processes.
   *
   * @returns The interpreter and this scope's members.
   */
  async look(): Promise<ScopeView> {
    const listing = await this.#processes.list();
    const { interpreter: pid, root = pid } = this.origin;
    const isLive = this.#processes.interpreters.has(pid);
    // Where only groups can be listed, the interpreter's row is that of its whole group.
    const interpreter = isLive
      ? (listing.members.get(pid) ?? listing.members.get(-pid))
      : undefined;
    // A job may outlive its interpreter. Its first process, the supervisor, is a fork of that.
    this.#image ??= (interpreter ?? listing.members.get(root))?.image;
    return { interpreter, members: this.#ownership.pick(listing) };
  }

  /** Stops every member, until the next `signal` or `kill`. */
  async freeze(): Promise<void> {
    const look = async (): Promise<readonly ProcessRow[]> => (await this.look()).members;
    this.#freezer ??= new Freezer(this.#processes.machine);
    await this.#freezer.freeze(await look(), look);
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
   * Signals the members of a look and their newest children, all at one instant.
   *
   * @param view - The look.
   * @param signal - The signal. Repeating it reaches only newcomers.
   */
  async deliver(view: ScopeView, signal: "SIGINT" | "SIGTERM"): Promise<void> {
    let latest = view;
    // A fork on its way to a program still has handlers that only a noisy signal gets past. So it gets a
    // moment to arrive, or to fall asleep.
    const isStarting = ({ image, state, caught }: ProcessRow): boolean =>
      image === this.#image && state === "R" && hasSignal(caught, "SIGPIPE");
    for (let looks = 0; looks < STARTING_LOOKS; looks++) {
      if (!this.#targets(latest, signal).some(isStarting)) break;
      await pause(looks);
      latest = await this.look();
    }
    const toFreeze = (): readonly ProcessRow[] => {
      if (this.#targets(latest, signal).length === 0) return [];
      // Those that get no signal are frozen too. If a group's leader, such as a job's supervisor, exited
      // while another member was stopped, the system would hang the group up.
      const { interpreter, members } = latest;
      // With job control on, the interpreter would see its child stop, and go on without it.
      const controlsJobs = members.some(
        ({ pid, parent, group }) =>
          pid !== this.origin.root && parent === interpreter?.pid && group !== interpreter.group,
      );
      return controlsJobs ? [interpreter as ProcessRow, ...members] : members;
    };
    this.#freezer ??= new Freezer(this.#processes.machine);
    await this.#freezer.freeze(toFreeze(), async () => {
      latest = await this.look();
      return toFreeze();
    });
    const batch = this.#targets(latest, signal).flatMap((member) => this.#choose(member, signal));
    this.#last = { signal, told: new Map(latest.members.map(({ pid, image }) => [pid, image])) };
    await this.#freezer.thaw(batch);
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
    return killAll(this.#processes, async () => (await this.look()).members, 0);
  }

  /**
   * Kills the interpreter and the members. What its earlier commands left lives on.
   *
   * @returns What a check then found.
   */
  killWithInterpreter(): Promise<Containment> {
    const list = async (): Promise<readonly ProcessRow[]> => {
      const { interpreter, members } = await this.look();
      return interpreter ? [interpreter, ...members] : members;
    };
    return killAll(this.#processes, list, 0);
  }

  /** Holds nothing, so has nothing to free. */
  release(): void {}

  /**
   * Picks the members that are due a signal. A job's supervisor never is, so that it can report. On a
   * repeat, what a signalled member has started is left to it, since that is how it cleans up.
   *
   * @param view - A look.
   * @param signal - The signal.
   * @returns The members, each after its parent.
   */
  #targets(view: ScopeView, signal: NodeJS.Signals): ProcessRow[] {
    const told = this.#last?.signal === signal ? this.#last.told : undefined;
    const spared = new Set<number>();
    return view.members.filter(({ pid, parent, image }) => {
      if (pid === this.origin.root && image === this.#image) return false;
      // A fork that is about to start its program notes a signal, and then forgets it.
      const forgot = told?.get(pid) === this.#image && image !== this.#image;
      if ((told?.has(pid) && !forgot) || spared.has(parent)) spared.add(pid);
      return !spared.has(pid);
    });
  }

  /**
   * Picks the signals that will end a member. A job's own shell gets TERM, which it may trap.
   *
   * @param member - The process.
   * @param signal - The signal that was asked for.
   * @returns The signals to send.
   */
  #choose(member: ProcessRow, signal: NodeJS.Signals): Signal[] {
    const isProgram = member.image !== this.#image;
    if (!isProgram && member.parent !== this.origin.root) {
      return signalsForSubshell(member).map((name) => [member.pid, name]);
    }
    const takesInt = isProgram && signal === "SIGINT" && !hasSignal(member.ignored, signal);
    return takesInt ? [[member.pid, signal]] : this.#processes.termOnce(member);
  }
}
