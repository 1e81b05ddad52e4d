import type { Environment, SessionCapabilities, TerminalSize } from "@shell-next/core";
import type { Awaitable } from "@shell-next/core/driver";
import type { InputChannel, OutputSink } from "@shell-next/core/platform";
import type { FlushableOutput, PathWire, Terminal } from "./channels.js";
import type { MachineProcess, ProcessTable, Signal, SpawnRequest } from "./processes.js";

/** The program that copies an input channel into an ordinary pipe, where `hidesInputEnd` is set. */
export const INPUT_RELAY = "/bin/cat";

/** A POSIX computer on which a shell can run: this one, an SSH host or a container. */
export interface Machine {
  /** Says which one, for messages and `backend.settings`. It holds no secret. */
  readonly name: string;
  /** What sessions there cannot do, such as `terminalMode`, if that is known without I/O. */
  readonly capabilities?: Partial<SessionCapabilities>;
  /**
   * Starts the watcher and makes the private folder, for one session. On failure it leaves nothing
   * behind. A rejection becomes a `SessionStartupError`, unless it is a `ShellError` already.
   *
   * @param markPrefix - The digits with which the marks of the session's processes start.
   * @param signal - Aborts when the session's start is given up.
   * @param executable - The session's Bash, for a machine that needs one to serve the connection.
   */
  connect(
    markPrefix: string,
    signal?: AbortSignal,
    executable?: string,
  ): Promise<MachineConnection>;
}

/** What it takes to start an interpreter and give it files, on POSIX and on Windows. */
export interface Launcher {
  /** What a session inherits there. Another machine's never holds the host's variables. */
  readonly environment: Environment;
  /** Finds a program by path, or by name in the `PATH` of `env` and then of `environment`. */
  findExecutable(name: string, env: Environment): Promise<string | undefined>;
  isFolder(path: string): Awaitable<boolean>;
  /** Starts a program. On POSIX, it leads a new OS session with no controlling terminal. */
  spawn(request: SpawnRequest): Promise<MachineProcess>;
  /** Writes a new file that only this user can read. On failure, none of it is left. */
  writeFile(path: string, content: Iterable<string> | Uint8Array): Promise<void>;
  /** Removes a file. Never rejects: what cannot be removed goes with the private folder. */
  removeFile(path: string): Awaitable<void>;
}

/**
 * One session's access to a machine. Paths and process ids are that machine's. Only a pending call,
 * or a process that is held, keeps the host alive.
 */
export interface MachineConnection extends Launcher {
  /** The absolute path of a new folder that only this user can enter. */
  readonly folder: string;
  readonly processes: ProcessTable;
  /**
   * Whether a program that waits for events, as Node and Go do on macOS, would never see the end of
   * an input channel. It must then read through `INPUT_RELAY`, given the path.
   */
  readonly hidesInputEnd?: boolean;
  /** Opens the request and reply pipes of one interpreter. */
  openWire(): Promise<PathWire>;
  /** Lends a pipe that no earlier writer can reach. On another machine, it ends when its first writers have closed it. */
  openOutput(sink: OutputSink): Awaitable<FlushableOutput>;
  /** Lends a pipe that no earlier reader can reach. */
  openInput(): Awaitable<InputChannel>;
  /**
   * Makes a pseudoterminal. Rejects with a `CapabilityError` where there can be none.
   *
   * @param signal - Aborts when the command is given up, for a machine on which this can take long.
   */
  openTerminal(size: TerminalSize, signal?: AbortSignal): Promise<Terminal>;
  /**
   * Sends signals in the order given, with as little time between them as can be.
   *
   * @returns The ids that this user may not signal. A process that has gone counts as signalled.
   */
  signal(batch: readonly Signal[]): Awaitable<readonly number[]>;
  /**
   * Has the watcher end an OS session or a process group if the host dies or the link is cut. The
   * watcher also ends the marked processes and all descendants, and removes the folder.
   */
  guard(id: number): void;
  /** Undoes `guard`, because those processes are gone and the id may become another's. */
  unguard(id: number): void;
  /**
   * Closes every channel, removes the folder and dismisses the watcher. Called once.
   *
   * @returns What could not be released. Never rejects.
   */
  close(): Promise<readonly Error[]>;
}
