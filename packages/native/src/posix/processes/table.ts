/** One live process. Zombies are left out. */
export interface ProcessRow {
  readonly pid: number;
  readonly parent: number;
  /** Its OS session or, where `ps` does not tell that, its process group. */
  readonly session: number;
  /** Whether it is waiting, and a signal would wake it. */
  readonly asleep: boolean;
  /** Milliseconds since it started, to within the table's `resolutionMs`. */
  readonly age: number;
  /** The same for a process and its forks, until they run another program. */
  readonly image: string;
  /** Bit masks of the first 31 signals, lowest first. Undefined where the system does not tell. */
  readonly ignored?: number;
  readonly caught?: number;
}

/** The system's list of processes. */
export interface ProcessTable {
  /** How far off a row's `age` may be. */
  readonly resolutionMs: number;
  /** Whether processes can carry marks. */
  readonly hasMarks: boolean;
  /** The ids of the processes that can be named without a full listing. */
  glance(): number[];
  /** Lists every process. It may leave out those in `unwanted`, if that is quicker. */
  list(unwanted?: readonly number[]): Promise<ProcessRow[]>;
  /**
   * Reads a process's soft limit on file locks. Linux ignores that limit, yet hands it down through
   * `fork`, `exec` and `setsid`, so it can say whose process this is.
   */
  markOf(pid: number): string;
  /** The id that the system gave out last, or 0 if it does not tell. */
  lastPid(): number;
}
