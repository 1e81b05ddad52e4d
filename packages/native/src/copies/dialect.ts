import type { Awaitable, Containment } from "@shell-next/core/driver";
import type { Enclosure } from "@shell-next/core/platform";
import type { Conversation, Dialect, Launch } from "../dialect/dialect.js";
import type { InterpreterProcess } from "../driver/interpreter-process.js";

/** What every shell's state holds. It is plain JSON, and a language may add to it. */
export interface ShellState {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
}

/** A conversation with a shell that cannot fork, and so is copied through its state. */
export interface CopyConversation<State extends ShellState = ShellState> extends Conversation {
  /** Reads the idle shell's state. */
  checkpoint(): Promise<State>;
  /** Kills the processes of the latest command, and the interpreter unless that was a program. */
  killCommand(): Promise<Containment>;
}

/** How to start a shell that can be copied. */
export interface CopyLaunch<Host extends Enclosure, State extends ShellState> extends Launch<Host> {
  connect(interpreter: InterpreterProcess<Host>): Promise<CopyConversation<State>>;
}

/** A language whose shell cannot fork, as `openCopyingDriver` needs it. */
export interface CopyDialect<
  Host extends Enclosure = Enclosure,
  State extends ShellState = ShellState,
> extends Omit<Dialect<Host>, "launch"> {
  /** Whether one shell can run any number of programs as background jobs. */
  readonly runsJobs: boolean;
  /** Whether what a command in a copy leaves running is killed with the copy. */
  readonly killsLeftovers: boolean;
  /** Whether `Path` and `PATH` are one variable. */
  readonly caseInsensitiveEnvironment: boolean;
  /**
   * Says how to start a shell. With a state, `connect` gives the shell exactly that, or rejects. The
   * process starts in the state's folder, unless a guarded command has deleted that.
   */
  launch(
    enclosure: Host,
    env: Readonly<Record<string, string>>,
    state?: State,
  ): Awaitable<CopyLaunch<Host, State>>;
}
