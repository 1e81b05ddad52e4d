import type { Wire } from "../dialect/wire.js";

/** How to start an interpreter. */
export interface SpawnRequest {
  /** An absolute path. */
  readonly file: string;
  readonly args: readonly string[];
  /** Undefined for the machine's own default. */
  readonly cwd: string | undefined;
  /** The whole environment. Its values must not show in any process's arguments. */
  readonly env: Readonly<Record<string, string>>;
  /**
   * Whether its standard input and output are its wire; otherwise they are the null device. Bash
   * never asks for that, so only the local machine offers it.
   */
  readonly piped: boolean;
  /**
   * The device of an open terminal, which the program will open as its controlling one. Another
   * machine's terminal controls an OS session from the start, so there the program takes that over.
   */
  readonly terminal?: string | undefined;
}

/** A process that a machine started. */
export interface MachineProcess {
  readonly pid: number;
  /**
   * Its exit code, or 128 plus the signal that ended it, once the replies that it wrote have been
   * delivered. An error says why the machine lost sight of it, as when a link is cut. Never rejects.
   */
  readonly exited: Promise<number | Error>;
  /** The last few thousand characters of its standard error. */
  readonly lastWords: string;
  /** Its standard input and output, if the request was `piped`. */
  readonly wire?: Wire;
  /** Keeps the host alive until the matching `letGo`. It is called for each request. */
  hold(): void;
  letGo(): void;
  /** Sends KILL if it still runs, waits for `exited`, and frees what it held. Never rejects. */
  kill(): Promise<void>;
}

/** A process id and the signal to send it. 0 only asks whether it may be signalled. */
export type Signal = readonly [pid: number, signal: NodeJS.Signals | 0];

/** One live process. Zombies are left out. */
export interface ProcessRow {
  readonly pid: number;
  readonly parent: number;
  /** Its process group. */
  readonly group: number;
  /** Its OS session, or its process group where the system does not tell. */
  readonly session: number;
  /** As `ps` prints it: `S` while it waits and a signal would wake it, `T` while it is stopped. */
  readonly state: string;
  /** When it started, in milliseconds on the machine's clock. With the id, this identifies it. */
  readonly started: number;
  /** Starts with the program's name. It is the same for a process and its forks until they `exec`. */
  readonly image: string;
  /**
   * Its soft limit on file locks, in decimal, or empty. Linux ignores that limit, yet hands it down
   * through `fork`, `exec` and `setsid`, so it can say whose process this is.
   */
  readonly mark: string;
  /** Bit masks of the first 31 signals, lowest first. Undefined where the system does not tell. */
  readonly ignored?: number;
  readonly caught?: number;
}

/** The processes at one moment. */
export interface ProcessSnapshot {
  /** That moment, in milliseconds on the machine's clock. */
  readonly now: number;
  readonly rows: readonly ProcessRow[];
}

/** A machine's list of processes. */
export interface ProcessTable {
  /** How many milliseconds off `started` and `now` may be: infinite where no start is told. */
  readonly resolutionMs: number;
  /** Whether processes can carry marks. */
  readonly hasMarks: boolean;
  /** Whether other users' processes are left out, as under the `hidepid` mount option. */
  readonly hidesOthers: boolean;
  /** Set where no process can be listed, so that each row stands for a guarded process group. */
  readonly groupsOnly?: true;
  /**
   * Lists the processes. It may leave out those that are older than the connection, and must not
   * miss the child of one that forks and exits meanwhile. Rejects if it cannot tell.
   */
  list(): Promise<ProcessSnapshot>;
  /** Names what each process's standard output is, as `/proc/PID/fd/1` does, where it can be told. */
  stdoutOf(pids: readonly number[]): Promise<(string | undefined)[]>;
  /** The id that the system gave out last, or 0 if that cannot be told at once. */
  lastPid(): number;
}
