import type {
  Awaitable,
  CommandExit,
  CommandObserver,
  CommandRequest,
  Containment,
  Driver,
} from "@shell-next/core/driver";
import type { Enclosure, Platform, ProcessScope } from "@shell-next/core/platform";
import type { InterpreterProcess } from "../driver/interpreter-process.js";
import type { MainInterpreter } from "../driver/main-interpreter.js";
import type { StreamPaths, Transport } from "./transport.js";
import type { Wire } from "./wire.js";

/** One shell language, as `openNativeDriver` needs it. */
export interface Dialect<Host extends Enclosure = Enclosure> {
  /** A path, or a name to look up in the session's `PATH` and then the host's. */
  readonly executable: string;
  /** Loads the platform, so that one that is not used costs nothing. */
  platform(): Awaitable<Omit<Platform, "open"> & { open(signal: AbortSignal): Promise<Host> }>;
  /** Says how to start the interpreter. `env` is the whole of the session's environment. */
  launch(enclosure: Host, env: Readonly<Record<string, string>>): Awaitable<Launch<Host>>;
}

/** How to start one interpreter. Its standard input takes requests and its output gives replies. */
export interface Launch<Host extends Enclosure = Enclosure> {
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** Carries requests and replies in place of its standard input and output. */
  readonly wire?: Wire;
  /**
   * Greets the adopted interpreter. A rejection becomes a `SessionStartupError`, unless it is a
   * `ShellError` already.
   */
  connect(interpreter: InterpreterProcess<Host>): Promise<Conversation>;
}

/** All that is asked of a session's interpreter, in its own language. */
export interface Conversation extends Omit<Driver, "createCommand" | "close"> {
  /** Makes the object for one command, without I/O. */
  createCommand(request: CommandRequest, observer: CommandObserver): DialectCommand;
  /** Given by a language that may replace the interpreter during a session. */
  readonly main?: MainInterpreter;
  /** Sent on close, before the interpreter's input ends, to make it exit. */
  readonly farewell: string;
  /** Frees what it holds, once the interpreter is gone. */
  release?(): Awaitable<void>;
}

/**
 * The language's part of one command. The driver opens and ends the transport, reports the loss of
 * the interpreter, and forces a stop.
 */
export interface DialectCommand {
  /** Replaces the default, which is one `PipeTransport` that reports to the observer. */
  readonly transport?: Transport;
  /** A background job's processes, from before `detached` is called. `forceStop` kills only these. */
  readonly job?: Pick<ProcessScope, "kill">;
  /** Writes script files, for example. The transport is open by now. */
  prepare?(paths: StreamPaths): Awaitable<void>;
  /**
   * Runs the command. Resolves once the interpreter has closed the paths or handed them on, and is
   * done with the command's files. If the interpreter dies, it may reject or never settle.
   */
  execute(paths: StreamPaths): Promise<CommandExit>;
  /** Asks the command to end, in band or by signals. A promise resolves once it has been asked. */
  softStop?(graceMs: number): Awaitable<void>;
  /** Signals the command's programs. Needs capability `signals`. */
  signal?(name: NodeJS.Signals): Awaitable<void>;
  /** Does what needs the interpreter alive, just before force. Never rejects. */
  beforeForce?(): Promise<void>;
  /** Kills the command and keeps the session, or returns undefined if it cannot. */
  killAlone?(): Promise<Containment> | undefined;
  /** As for a `DriverCommand`. Afterwards, `job` is set. */
  detach?(): Promise<void>;
  /** Sees a loss before it is reported, and may add what it knows, such as `forced`. */
  lost?(exit: CommandExit): Awaitable<CommandExit>;
  /** Frees files and scopes. Always called, once, after any `prepare` has settled. */
  release?(): Awaitable<void>;
}
