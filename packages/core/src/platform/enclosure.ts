import type { Awaitable, Containment } from "../contract/command.js";
import type { InputChannel, OutputChannel, OutputSink } from "./channels.js";

/** What an operating system gives the native driver. */
export interface Platform {
  /** Whether `Path` and `PATH` are one variable. */
  readonly caseInsensitiveEnvironment: boolean;
  /** Makes the enclosure for one interpreter. On failure, it leaves nothing behind. */
  open(): Promise<Enclosure>;
}

/** How the interpreter must be spawned, in the words of `node:child_process`. */
export interface LaunchOptions {
  readonly detached: boolean;
  readonly windowsHide: boolean;
}

/** Some of an enclosure's processes. It never includes the interpreter. */
export interface ProcessScope {
  /** Asks them to end; a repeat reaches only newcomers. Does nothing where there are no signals. */
  signal(signal: "SIGINT" | "SIGTERM"): Promise<void>;
  /** Checks that none is running. */
  isEmpty(): Promise<boolean>;
  /** Kills them and checks, within a few seconds. Never rejects. */
  kill(): Promise<Containment>;
  /** Lets go. Processes that still run stay in the enclosure. */
  release(): void;
}

/**
 * One interpreter's processes, pipes and private folder. All of them go when the host does, even if
 * it is killed. Only a pending call keeps the host alive: an open channel does not.
 */
export interface Enclosure {
  /** An absolute path that only this user can enter. */
  readonly folder: string;
  /** The path that reads as empty and swallows writes. */
  readonly nullDevice: string;
  readonly launchOptions: LaunchOptions;
  /** Takes charge of the interpreter and all it will start. It is sent nothing until this settles. */
  adopt(pid: number): Awaitable<void>;
  /** Lends a pipe that no earlier writer can reach. */
  openOutput(sink: OutputSink): Awaitable<OutputChannel>;
  /** Lends a pipe that no earlier reader can reach. */
  openInput(): Awaitable<InputChannel>;
  /**
   * Follows what the interpreter starts from now on, and their descendants, but not what earlier
   * processes start. It is called before every command, so it must be cheap.
   */
  watchCommand(): ProcessScope;
  /** Follows a process that the interpreter started, and its descendants, as a background job. */
  watchJob(pid: number): ProcessScope;
  /**
   * Kills the interpreter first, then all it started, and checks, within a few seconds. It may be
   * called again, before `adopt`, and after `dispose` if a system call had failed. Never rejects.
   *
   * @param graceMs - Where there are signals, how long the others get to end on request first.
   * @returns What the check found, and whether anything had to be killed.
   */
  terminate(graceMs?: number): Promise<Containment & { readonly forced: boolean }>;
  /**
   * Closes every channel, released or not, and removes the folder. Called once, after `terminate`.
   *
   * @returns What could not be released. Never rejects.
   */
  dispose(): Promise<readonly Error[]>;
}
