import { setTimeout } from "node:timers/promises";
import type { MachineConnection, ProcessRow } from "@shell-next/native";

/** The longest pause between two looks, in milliseconds. The first pauses are shorter. */
const MAX_POLL_MS = 25;

/** Looks that killed processes may take to go: about half a second. */
const LOOKS_AFTER_KILL = 20;

/** The sudo that runs a command. */
export interface SudoProcess {
  /** Its id, or undefined if it never started. */
  readonly pid: Promise<number | undefined>;
  /** Settles when it has ended, and the shell is free for another step. */
  readonly ended: Promise<unknown>;
}

/** Signals processes as the target user, if sudoers allows that. */
export type PrivilegedKill = (signal: NodeJS.Signals, pids: readonly number[]) => Promise<void>;

/**
 * Stops a command that sudo is running. The host may signal sudo, which passes that on to its one
 * child. What that child leaves behind is another user's, so it takes a second sudo to end it.
 */
export class ElevatedStop {
  readonly #machine: MachineConnection;
  readonly #sudo: SudoProcess;
  readonly #mark: string | undefined;
  readonly #kill: PrivilegedKill;
  #hasEnded = false;
  #isForced = false;
  /** How sudo looked when it was first seen. */
  #first: ProcessRow | undefined;
  /** When each process at the last look started, by id. They stay the command's as orphans. */
  #known: ReadonlyMap<number, number> = new Map();
  /** The last signal that each process was sent. */
  readonly #sent = new Map<number, NodeJS.Signals>();

  /**
   * Sends nothing yet.
   *
   * @param machine - Where it runs.
   * @param sudo - The sudo.
   * @param mark - The mark that the command's processes have, unless it has been erased.
   * @param kill - Ends what the host may not.
   */
  constructor(
    machine: MachineConnection,
    sudo: SudoProcess,
    mark: string | undefined,
    kill: PrivilegedKill,
  ) {
    this.#machine = machine;
    this.#sudo = sudo;
    this.#mark = mark;
    this.#kill = kill;
    void Promise.allSettled([sudo.ended]).then(() => {
      this.#hasEnded = true;
    });
  }

  /**
   * Sends INT, then TERM once half the grace period has passed, and KILL once `force` is called.
   *
   * @param graceMs - How long the command has.
   * @returns Whether all of its processes that could be seen have gone.
   */
  async run(graceMs: number): Promise<boolean> {
    const pid = await this.#sudo.pid;
    const start = performance.now();
    let looksLeft = LOOKS_AFTER_KILL;
    for (let round = 0; looksLeft > 0; round++) {
      const hasEnded = this.#hasEnded;
      const pids = await this.#look(pid);
      if (hasEnded && pids.length === 0) return true;
      const isEarly = !hasEnded && performance.now() - start < graceMs / 2;
      const signal = this.#isForced ? "SIGKILL" : isEarly ? "SIGINT" : "SIGTERM";
      await this.#send(signal, hasEnded ? pids : [pid as number]);
      if (this.#isForced) looksLeft -= 1;
      await setTimeout(Math.min(1.5 ** round, MAX_POLL_MS));
    }
    return false;
  }

  /** Has `run` kill sudo, which frees the shell, and then the command. */
  force(): void {
    this.#isForced = true;
  }

  /**
   * Signals the processes that have not had this signal yet, through sudo where the host may not.
   *
   * @param signal - The signal.
   * @param pids - The processes.
   */
  async #send(signal: NodeJS.Signals, pids: readonly number[]): Promise<void> {
    const fresh = pids.filter((pid) => this.#sent.get(pid) !== signal);
    for (const pid of fresh) this.#sent.set(pid, signal);
    const denied = await this.#machine.signal(fresh.map((pid) => [pid, signal]));
    if (denied.length > 0 && this.#hasEnded) await this.#kill(signal, denied);
  }

  /**
   * Finds sudo and the command's processes.
   *
   * @param pid - sudo's id.
   * @returns Their ids, oldest first.
   */
  async #look(pid: number | undefined): Promise<number[]> {
    const { rows } = await this.#machine.processes.list();
    this.#first ??= rows.find((row) => row.pid === pid);
    const sudo = this.#first;
    if (!sudo) return [];
    const age = (a: ProcessRow, b: ProcessRow): number => a.started - b.started || a.pid - b.pid;
    const session = new Set(
      rows.filter((row) => row.session === sudo.session).map((row) => row.pid),
    );
    const members = new Map<number, number>();
    for (const row of rows.filter((other) => age(other, sudo) >= 0).sort(age)) {
      const isOrphan = row.group === sudo.group && row.mark === "" && !session.has(row.parent);
      const isKnown = age(row, sudo) === 0 || this.#known.get(row.pid) === row.started;
      if (isOrphan || isKnown || members.has(row.parent) || row.mark === this.#mark) {
        members.set(row.pid, row.started);
      }
    }
    this.#known = members;
    return [...members.keys()];
  }
}
