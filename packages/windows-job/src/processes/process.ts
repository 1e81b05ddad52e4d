import type { Win32 } from "../win32/api.js";

/** `PROCESS_TERMINATE`, `_SET_QUOTA`, `_QUERY_INFORMATION`, `_SUSPEND_RESUME` and `SYNCHRONIZE`. */
const ACCESS: number = 0x1 | 0x100 | 0x400 | 0x800 | 0x10_0000;
/** `ERROR_INVALID_PARAMETER`, which is how `OpenProcess` says that no process has the id. */
const NO_SUCH_PROCESS = 87;
/** Bytes of `PROCESS_BASIC_INFORMATION`, and the offset of its parent's id. */
const BASIC_BYTES = 48;
const PARENT_OFFSET = 40;
/** UTF-16 units for an image's path. A longer one does not fit, and is not the console host's. */
const PATH_UNITS = 260;

/** The exit code of a process that we kill: that of SIGKILL, which no program chooses for itself. */
export const KILLED_CODE = 137;

/** A hold on one process. While it lasts, Windows gives its id to no other. */
export class ProcessHandle {
  readonly #win32: Win32;
  readonly pid: number;
  /** Zero when access was denied. Such a process counts as running, and cannot be killed. */
  readonly handle: number;

  /**
   * Takes ownership of a handle.
   *
   * @param win32 - The system.
   * @param pid - The process's id.
   * @param handle - Its handle, or zero.
   */
  constructor(win32: Win32, pid: number, handle: number) {
    this.#win32 = win32;
    this.pid = pid;
    this.handle = handle;
  }

  /**
   * Opens a process.
   *
   * @param win32 - The system.
   * @param pid - Its id.
   * @returns The hold, or undefined if the process is gone.
   */
  static open(win32: Win32, pid: number): ProcessHandle | undefined {
    const { value, errnoCode } = win32.attempt("OpenProcess", ACCESS, 0, pid);
    if (value === 0 && errnoCode === NO_SUCH_PROCESS) return undefined;
    return new ProcessHandle(win32, pid, value);
  }

  /** Whether it has yet to exit. */
  get isRunning(): boolean {
    return this.#win32.attempt("WaitForSingleObject", this.handle, 0).value !== 0;
  }

  /** Whether it is the helper that Windows gives a console, which ends just after its last client. */
  get isConsoleHost(): boolean {
    const path = Buffer.alloc(PATH_UNITS * 2);
    const units = Buffer.alloc(4);
    units.writeUInt32LE(PATH_UNITS);
    this.#win32.attempt("QueryFullProcessImageNameW", this.handle, 0, path, units);
    return /\\system32\\conhost\.exe\0/i.test(path.toString("utf16le"));
  }

  /** The id of the process that started it, which may be gone; zero if it cannot be read. */
  get parentPid(): number {
    const basic = Buffer.alloc(BASIC_BYTES);
    this.#win32.attempt("NtQueryInformationProcess", this.handle, 0, basic, BASIC_BYTES, 0);
    return basic.readUInt32LE(PARENT_OFFSET);
  }

  /** When it started, in Windows' own units. */
  get created(): bigint {
    const [created, unused] = [Buffer.alloc(8), Buffer.alloc(8)];
    this.#win32.call("GetProcessTimes", this.handle, created, unused, unused, unused);
    return created.readBigInt64LE();
  }

  /** Stops all its threads, for good. */
  suspend(): void {
    this.#win32.attempt("NtSuspendProcess", this.handle);
  }

  /** Starts to end it. The call fails for one that is ending already, so only a check can tell. */
  kill(): void {
    this.#win32.attempt("TerminateProcess", this.handle, KILLED_CODE);
  }

  /** Lets go. Call it once. */
  close(): void {
    this.#win32.attempt("CloseHandle", this.handle);
  }
}
