import { type SessionCapabilities, SessionStartupError } from "@shell-next/core";
import type { Awaitable } from "@shell-next/core/driver";
import { phrase } from "@shell-next/core/internal";
import type { Enclosure, InputChannel, LaunchOptions, OutputSink } from "@shell-next/core/platform";
import { randomDigits } from "../driver/random.js";
import type { FlushableOutput } from "../machine/channels.js";
import type { Machine, MachineConnection } from "../machine/machine.js";
import type { ProcessRow } from "../machine/processes.js";
import { type KillReport, killAll } from "./processes/kill.js";
import type { ScopeOrigin } from "./processes/ownership.js";
import { PosixScope } from "./processes/scope.js";
import { SessionProcesses } from "./processes/session-processes.js";

/** Digits that tell one session's marks from another's. */
const SESSION_DIGITS = 9;

/** The last serial before they start again, so that one always fits in a mark. */
const MAX_SERIAL = 999_999_999;

/** What is lost where a command's processes cannot be told from its shell's. */
const GROUPS_ONLY: Partial<SessionCapabilities> = {
  processContainment: false,
  softStop: false,
  sessionSurvivalAfterInterruption: false,
  signals: false,
};

/**
 * One session's interpreters, processes and pipes on a machine. Each interpreter leads an OS session,
 * and marks each command's processes itself.
 */
export class PosixEnclosure implements Enclosure {
  readonly machine: MachineConnection;
  readonly folder: string;
  readonly nullDevice = "/dev/null";
  readonly launchOptions: LaunchOptions = { detached: true, windowsHide: true };
  /** The session's own mark. A command's is greater by its serial. */
  readonly mark: string;
  /** Gives `terminate` any reasons to doubt that nothing is left, where sudo has been used. Never rejects. */
  lastCheck: (() => Promise<Error[]>) | undefined;
  readonly #processes: SessionProcesses;
  #serial = 0;
  #newestInterpreter = 0;

  /**
   * Connects to a machine.
   *
   * @param machine - The machine.
   * @param signal - Gives up.
   * @param executable - The session's Bash, which the machine may need too.
   * @returns The enclosure.
   */
  static async open(
    machine: Machine,
    signal?: AbortSignal,
    executable?: string,
  ): Promise<PosixEnclosure> {
    const prefix = randomDigits(SESSION_DIGITS);
    const connection = await machine.connect(prefix, signal, executable);
    return new PosixEnclosure(new SessionProcesses(connection, prefix));
  }

  /**
   * Starts with no interpreter.
   *
   * @param processes - Finds the session's processes on its machine.
   */
  private constructor(processes: SessionProcesses) {
    this.machine = processes.machine;
    this.folder = processes.machine.folder;
    this.mark = processes.mark(0);
    this.#processes = processes;
  }

  /** What a session cannot do on this machine, whatever its backend can. Undefined if nothing. */
  get limitations(): Partial<SessionCapabilities> | undefined {
    const { hasMarks, hidesOthers, groupsOnly } = this.machine.processes;
    if (groupsOnly) return GROUPS_ONLY;
    return hasMarks && !hidesOthers ? undefined : { processContainment: false };
  }

  /**
   * Takes charge of one more interpreter.
   *
   * @param pid - The leader of a new OS session.
   */
  adopt(pid: number): void {
    this.#newestInterpreter = pid;
    this.#processes.adopt(pid);
  }

  /**
   * Notes that an interpreter has exited. What it started stays in the enclosure.
   *
   * @param pid - The interpreter.
   */
  retire(pid: number): void {
    this.#processes.retire(pid);
  }

  /**
   * Checks that the process that was started is the shell itself, as stops must signal the shell.
   *
   * @param pid - The process that was started.
   * @param reportedPid - What the shell says that its own id is.
   * @throws {SessionStartupError} When they differ.
   */
  checkInterpreter(pid: number, reportedPid: number): void {
    if (pid === reportedPid) return;
    throw new SessionStartupError(
      phrase`\`executable\` started process ${pid}, but the shell says that it is ${reportedPid}, so its commands could not be stopped; a wrapper must \`exec\` the shell, in the same PID namespace`,
    );
  }

  /**
   * Numbers a request or a command.
   *
   * @returns A number that no other has, whichever interpreter it is for.
   */
  nextSerial(): number {
    this.#serial = (this.#serial % MAX_SERIAL) + 1;
    return this.#serial;
  }

  /**
   * Lends a pipe, to be opened once.
   *
   * @param sink - Receives the bytes.
   * @returns The channel.
   */
  openOutput(sink: OutputSink): Awaitable<FlushableOutput> {
    return this.machine.openOutput(sink);
  }

  /**
   * Lends a pipe. A write to a full one waits for `release`, even if its reader has left.
   *
   * @returns The channel.
   */
  openInput(): Awaitable<InputChannel> {
    return this.machine.openInput();
  }

  /**
   * Follows the next command.
   *
   * @param origin - Its interpreter and mark. By default, the newest interpreter and a new mark.
   * @returns Its scope.
   */
  watchCommand(origin?: ScopeOrigin): PosixScope {
    return new PosixScope(
      this.#processes,
      origin ?? {
        interpreter: this.#newestInterpreter,
        serial: this.nextSerial(),
        lastPid: this.machine.processes.lastPid(),
      },
    );
  }

  /**
   * Follows a background job.
   *
   * @param pid - Its first process. If that is a fork of the interpreter, only `kill` reaches it.
   * @param command - The scope of the command that started it, whose mark it carries.
   * @returns Its scope.
   */
  watchJob(pid: number, command?: PosixScope): PosixScope {
    if (!this.machine.processes.hasMarks) this.#processes.guardGroup(pid);
    const origin = command?.origin ?? { interpreter: this.#newestInterpreter, serial: 0 };
    return new PosixScope(this.#processes, { ...origin, root: pid });
  }

  /**
   * Spells a scope's mark, which the interpreter sets as its soft limit on file locks.
   *
   * @param scope - A command's scope.
   * @returns The mark, where processes can carry one.
   */
  markOf(scope: PosixScope): string | undefined {
    return this.machine.processes.hasMarks ? this.#processes.mark(scope.origin.serial) : undefined;
  }

  /**
   * Remembers the session's processes before an interpreter exits. Without marks, a child in a group
   * of its own, as under `set -m`, is known only by its parent.
   */
  async noteProcesses(): Promise<void> {
    await Promise.allSettled([this.#processes.list()]);
  }

  /**
   * Ends every process. The interpreters are killed after the first look, while their children still
   * show their descent, and before any of those.
   *
   * @param graceMs - How long the others may take over TERM.
   * @returns What a check then found.
   */
  async terminate(graceMs: number = 0): Promise<KillReport> {
    const processes = this.#processes;
    const list = async (): Promise<ProcessRow[]> => [...(await processes.list()).members.values()];
    const report = await killAll(processes, list, graceMs);
    if (report.contained) processes.clear();
    const doubts = (report.contained && (await this.lastCheck?.())) || [];
    return doubts.length > 0 ? { ...report, contained: false, errors: doubts } : report;
  }

  /**
   * Closes the pipes, removes the folder and dismisses the watcher.
   *
   * @returns What could not be removed.
   */
  dispose(): Promise<readonly Error[]> {
    this.#processes.stopSweeping();
    return this.machine.close();
  }
}
