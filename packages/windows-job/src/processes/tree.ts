import type { Containment } from "@shell-next/core/driver";
import type { ProcessScope } from "@shell-next/core/platform";
import type { Win32 } from "../win32/api.js";
import { Job } from "./job.js";
import { killAndCheck } from "./kill.js";
import { Members } from "./members.js";
import { ProcessHandle } from "./process.js";

/** How often to look for newly started processes. Two do; the limit is for one that never rests. */
const MAX_ROUNDS = 16;

/** The processes of one command or background job. */
export interface WindowsScope extends ProcessScope {
  /** Suspends them for good, so that none can act on another's end. `kill` must follow. */
  freeze(): void;
  /** Kills their interpreter too. Other commands' processes stay. Never rejects. */
  killWithInterpreter(): Promise<Containment>;
}

/** A process that was set apart, and the nested job that catches what it starts afterwards. */
interface Branch {
  readonly root: ProcessHandle;
  readonly job: Job;
  readonly owner: WindowsScope;
}

/**
 * Sorts one interpreter's processes by the command that started them.
 *
 * A process cannot leave a job, so the interpreter cannot move to a new one for each command.
 * Instead, background jobs and whatever earlier commands left running are set apart in nested jobs.
 * The rest, called loose here, belongs to the latest command.
 */
export class ProcessTree {
  readonly members: Members;
  readonly #win32: Win32;
  readonly #branches = new Set<Branch>();
  #latest: WindowsScope = this.#makeScope();

  /**
   * Makes the outer job.
   *
   * @param win32 - The system.
   */
  constructor(win32: Win32) {
    this.#win32 = win32;
    this.members = new Members(win32);
  }

  /**
   * Starts a new command. When nothing was left running, this is one query.
   *
   * @returns What the interpreter starts from now on.
   */
  watchCommand(): WindowsScope {
    if (this.members.hasLeaked) this.#recapture();
    this.#setApart(this.#latest, (loose) => loose);
    this.#latest = this.#makeScope();
    return this.#latest;
  }

  /**
   * Sets a background job apart, with what it has started so far. An orphan is taken to be its own.
   *
   * @param pid - Its first process, which may have ended.
   * @returns Its processes.
   */
  watchJob(pid: number): WindowsScope {
    const { members } = this;
    const scope = this.#makeScope();
    if (members.hasLeaked) this.#recapture();
    this.#setApart(scope, (loose) => {
      const parents = new Map(members.visit(loose, (each) => [each.pid, each.parentPid] as const));
      const others = new Set(members.interpreters.map((each) => each.pid));
      for (const other of others) {
        for (const [child, parent] of parents) {
          if (parent === other && child !== pid) others.add(child);
        }
      }
      return loose.filter((each) => !others.has(each));
    });
    return scope;
  }

  /**
   * Kills the interpreter, then the whole job, and waits for its process count to reach zero.
   *
   * @returns Whether it did, and whether anything was still running.
   */
  async terminate(): Promise<Containment & { readonly forced: boolean }> {
    const { members } = this;
    let forced = false;
    const containment = await killAndCheck(() => {
      try {
        members.recapture();
        const pids = members.job.pids();
        const running = members.running(pids);
        forced ||= running.length > 0;
        members.each(running, (each) => each.suspend());
        return pids;
      } finally {
        for (const interpreter of members.interpreters) interpreter.kill();
        members.job.kill();
      }
    });
    return { ...members.qualify(containment), forced };
  }

  /** Closes every handle, which kills anything that is left. Call it once. */
  close(): void {
    for (const branch of this.#branches) this.#drop(branch);
    this.members.close();
  }

  /**
   * Makes a scope that has no processes yet. It holds nothing: the tree drops a branch that ended.
   *
   * @returns The scope.
   */
  #makeScope(): WindowsScope {
    const list = (): number[] => {
      this.#recapture();
      return this.members.running(this.#list(scope));
    };
    const freeze = (): number[] => {
      const pids = list();
      this.members.each(pids, (each) => each.suspend());
      return pids;
    };
    const kill = async (interpreters: readonly ProcessHandle[]): Promise<Containment> => {
      const containment = await killAndCheck(() => {
        for (const interpreter of interpreters) interpreter.suspend();
        try {
          // Were one killed while the next in its pipeline ran, that would read EOF and go on.
          const pids = freeze();
          for (const { job, owner } of this.#branches) if (owner === scope) job.kill();
          this.members.each(pids, (each) => each.kill());
          return [...interpreters.filter((each) => each.isRunning).map(({ pid }) => pid), ...pids];
        } finally {
          for (const interpreter of interpreters) interpreter.kill();
        }
      });
      return this.members.qualify(containment);
    };
    const scope: WindowsScope = {
      signal: async () => {},
      isEmpty: async () => list().length === 0,
      freeze,
      kill: () => kill([]),
      killWithInterpreter: () => kill(this.members.interpreters),
      release: () => {},
    };
    return scope;
  }

  /** Takes back the processes that started outside the job, each into its parent's branch. */
  #recapture(): void {
    for (const { pid, parent } of this.members.recapture()) {
      for (const { job } of this.#branches) {
        if (job.pids().includes(parent)) this.members.each([pid], (each) => job.assign(each));
      }
    }
  }

  /**
   * Sorts the job's processes, and drops the branches that have ended.
   *
   * @param scope - Whose processes to list. Without one, only the loose are listed.
   * @returns Their ids. Some may have just ended.
   */
  #list(scope?: WindowsScope): number[] {
    const loose = new Set(this.members.job.pids());
    const owned: number[] = [];
    for (const { pid } of this.members.interpreters) loose.delete(pid);
    for (const branch of this.#branches) {
      const pids = branch.job.pids();
      if (loose.has(branch.root.pid)) pids.push(branch.root.pid);
      if (pids.length === 0) this.#drop(branch);
      if (branch.owner === scope) owned.push(...pids);
      for (const pid of pids) loose.delete(pid);
    }
    return [...new Set([...owned, ...(!scope || scope === this.#latest ? loose : [])])];
  }

  /**
   * Gives loose processes a nested job each, since Windows nests only an empty job without fail.
   * It looks again until none is left, as one may start another meanwhile.
   *
   * @param owner - The scope that they join.
   * @param choose - Picks among the loose.
   */
  #setApart(owner: WindowsScope, choose: (loose: number[]) => number[]): void {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const pids = choose(this.#list());
      if (pids.length === 0) return;
      for (const pid of pids) this.#branch(pid, owner);
    }
  }

  /**
   * Sets one process apart. If Windows refuses to nest a job, the branch still names the process,
   * though not the children that it has later.
   *
   * @param pid - Its id.
   * @param owner - The scope that it joins.
   */
  #branch(pid: number, owner: WindowsScope): void {
    const job = new Job(this.#win32);
    const root = ProcessHandle.open(this.#win32, pid);
    if (root) {
      this.#branches.add({ root, job, owner });
      if (this.members.job.contains(root)) job.assign(root);
    } else {
      job.close();
    }
  }

  /**
   * Forgets a branch.
   *
   * @param branch - One of ours.
   */
  #drop(branch: Branch): void {
    this.#branches.delete(branch);
    branch.root.close();
    branch.job.close();
  }
}
