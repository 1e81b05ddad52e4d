import { basename, dirname } from "node:path";
import type { Containment } from "@shell-next/core/driver";
import { NamedPipe } from "../pipes/named-pipe.js";
import { Job } from "../processes/job.js";
import { killAndCheck } from "../processes/kill.js";
import { ProcessHandle } from "../processes/process.js";
import type { Win32 } from "../win32/api.js";

/** `CREATE_NO_WINDOW`: a hidden console of its own, which the host's Ctrl-C does not reach. */
const NO_WINDOW = 0x0800_0000;
/** Bytes of `STARTUPINFOW` and `PROCESS_INFORMATION`, and the offsets of the latter's fields. */
const STARTUP_BYTES = 104;
const CREATED_BYTES = 24;
const THREAD_OFFSET = 8;
const PID_OFFSET = 16;
/** UTF-16 units for the system folder's path: `MAX_PATH`. */
const PATH_UNITS = 260;
/** Attempts at removal, a second apart, since processes that are being killed may hold files. */
const REMOVALS = 10;
/** Milliseconds that it gets to end by itself. It needs a few, unless the folder will not go. */
const FINISH_MS = 1000;

/**
 * Builds the watcher's command line. It runs in the folder's parent, so only names that we chose appear.
 *
 * @param system - The system folder.
 * @param pipe - A pipe that ends when the host does.
 * @param name - The folder's name.
 * @returns The command line.
 */
function commandLine(system: string, pipe: string, name: string): string {
  const pause = `if exist ${name} "${system}\\ping.exe" -n 2 127.0.0.1`;
  const remove = `for /l %n in (1,1,${REMOVALS}) do (rd /s /q ${name} & ${pause})`;
  return `cmd.exe /d /q /e:on /v:off /s /c "set /p line=<${pipe} & ${remove}"`;
}

/**
 * A process that removes a folder when the host dies, for no code of ours runs then. It is started
 * directly, as Node kills its own children on exit and gives detached ones visible consoles.
 */
export class FolderWatcher {
  readonly #pipe: NamedPipe;
  readonly #process: ProcessHandle;
  /** Only to see it and its helpers end. Closing it kills nothing, so they outlive the host. */
  readonly #job: Job;
  readonly #closed: Promise<unknown>;

  /**
   * Starts it.
   *
   * @param win32 - The system.
   * @param folder - An absolute path whose last part is letters, digits and dashes.
   * @throws If it cannot be started.
   */
  constructor(win32: Win32, folder: string) {
    const text = Buffer.alloc(PATH_UNITS * 2);
    const units = win32.call("GetSystemDirectoryW", text, PATH_UNITS);
    const system = text.toString("utf16le", 0, units * 2);
    const startup = Buffer.alloc(STARTUP_BYTES);
    startup.writeUInt32LE(STARTUP_BYTES);
    const created = Buffer.alloc(CREATED_BYTES);
    let closed!: (error?: Error) => void;
    this.#closed = new Promise((resolve) => {
      closed = resolve;
    });
    this.#pipe = new NamedPipe(win32, { connected: () => {}, closed });
    const line = commandLine(system, this.#pipe.path, basename(folder));
    const settings = [0, 0, 0, NO_WINDOW, 0, dirname(folder)];
    let job: Job | undefined;
    try {
      job = new Job(win32);
      win32.call("CreateProcessW", `${system}\\cmd.exe`, line, ...settings, startup, created);
    } catch (error) {
      job?.close();
      this.#pipe.close();
      throw error;
    }
    const pid = created.readUInt32LE(PID_OFFSET);
    this.#process = new ProcessHandle(win32, pid, created.readInt32LE());
    this.#job = job;
    job.assign(this.#process);
    win32.attempt("CloseHandle", created.readInt32LE(THREAD_OFFSET));
  }

  /**
   * Lets it finish, as it would at the host's death, and kills it if it lingers. Call it once.
   *
   * @returns Whether it went, and its console's host too. Never rejects.
   */
  async stop(): Promise<Containment> {
    this.#pipe.close();
    await this.#closed;
    const deadline = performance.now() + FINISH_MS;
    const containment = await killAndCheck(() => {
      if (performance.now() > deadline) {
        this.#process.kill();
        this.#job.kill();
      }
      return this.#process.isRunning ? [this.#process.pid] : this.#job.pids();
    });
    this.#process.close();
    this.#job.close();
    return containment;
  }
}
