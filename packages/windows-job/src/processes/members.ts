import type { Containment } from "@shell-next/core/driver";
import { phrase, plainError } from "@shell-next/core/internal";
import type { Win32 } from "../win32/api.js";
import { findDescendants, listProcesses, type ProcessRow } from "./descendants.js";
import { Job } from "./job.js";
import { ProcessHandle } from "./process.js";

/** One interpreter's Job Object: which processes are in it, and which should have been. */
export class Members {
  readonly job: Job;
  /** The interpreter, after its launcher if it has one. They are held open, so keep their ids. */
  readonly interpreters: ProcessHandle[] = [];
  /** Whether a descendant has ever been found outside the job. */
  hasLeaked: boolean = false;
  readonly #win32: Win32;

  /**
   * Makes an empty job.
   *
   * @param win32 - The system.
   */
  constructor(win32: Win32) {
    this.#win32 = win32;
    this.job = new Job(win32);
  }

  /**
   * Puts an interpreter, or its launcher, in the job.
   *
   * @param pid - Its id.
   * @throws If it is gone, or Windows refuses.
   */
  adopt(pid: number): void {
    this.job.killOnClose();
    const interpreter = ProcessHandle.open(this.#win32, pid);
    if (!interpreter)
      throw plainError(phrase`process ${pid} ended before it could join a Job Object`);
    this.interpreters.push(interpreter);
    const refusal = this.job.assign(interpreter);
    if (refusal) throw refusal;
  }

  /**
   * Finds the members' descendants that started outside the job, and puts them in it.
   *
   * @returns Those that it found.
   * @throws If Windows will not list the processes.
   */
  recapture(): ProcessRow[] {
    const inside = new Set(this.job.pids());
    const rows = listProcesses(this.#win32);
    const ancestors = new Map<number, bigint>();
    for (const { pid, created } of [
      ...rows.filter((row) => inside.has(row.pid)),
      ...this.interpreters,
    ]) {
      ancestors.set(pid, created);
    }
    return findDescendants(rows, ancestors).filter(({ pid }) => {
      // A member may be newer than the job's list, and a console host older than the job.
      const [escaped] = this.visit(this.running([pid]), (each) => {
        if (this.job.contains(each) || !each.isRunning) return false;
        this.job.assign(each);
        return true;
      });
      this.hasLeaked ||= escaped === true;
      return escaped;
    });
  }

  /**
   * Withdraws a claim of containment that an empty job does not prove.
   *
   * @param containment - What a check of the job found.
   * @returns What can be claimed.
   */
  qualify(containment: Containment): Containment {
    if (!this.hasLeaked) return containment;
    const doubt = plainError(
      phrase`a process started outside the session's Job Object, as the children of Microsoft Store apps do, so others may have gone unseen`,
    );
    return { contained: false, errors: [doubt].concat(containment.errors ?? []) };
  }

  /**
   * Leaves out what has just ended, and console hosts, which end by themselves.
   *
   * @param pids - Process ids.
   * @returns Those of the programs that still run.
   */
  running(pids: readonly number[]): number[] {
    return this.visit(pids, (each) =>
      !each.isConsoleHost && each.isRunning ? [each.pid] : [],
    ).flat();
  }

  /**
   * Does something to each process that is in the job. An id may have passed to a stranger.
   *
   * @param pids - Their ids.
   * @param act - Called with each member.
   */
  each(pids: readonly number[], act: (member: ProcessHandle) => void): void {
    this.visit(pids, (each) => this.job.contains(each) && act(each));
  }

  /**
   * Opens each process for a moment.
   *
   * @param pids - Their ids. Those that are gone are passed over.
   * @param use - Called with each.
   * @returns What it returned.
   */
  visit<Value>(pids: readonly number[], use: (member: ProcessHandle) => Value): Value[] {
    return pids.flatMap((pid) => {
      const member = ProcessHandle.open(this.#win32, pid);
      if (!member) return [];
      const value = use(member);
      member.close();
      return [value];
    });
  }

  /** Closes every handle, which kills anything that is left. Call it once. */
  close(): void {
    for (const interpreter of this.interpreters.splice(0)) interpreter.close();
    this.job.close();
  }
}
