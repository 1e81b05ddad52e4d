import type { ProcessCommand } from "@shell-next/core";
import type { Awaitable, CommandRequest, Containment } from "@shell-next/core/driver";
import type { Enclosure, ProcessScope } from "@shell-next/core/platform";
import type { Dialect, Interpreter, InterpreterProcess } from "@shell-next/native";

/** The processes of one command. */
export interface CommandProcesses {
  readonly scope: ProcessScope & {
    /** Suspends them until they are next signalled or killed. */
    freeze(): Awaitable<unknown>;
    killWithInterpreter(): Promise<Containment>;
  };
  /** What the host is to mark them with, or empty where processes carry no mark. */
  readonly mark: string;
  /** Follows them as a background job from now on, given the first. */
  setApart(pid: number): ProcessScope;
}

/** What differs between operating systems. */
export interface System {
  readonly caseInsensitiveEnvironment: boolean;
  readonly terminalMode: boolean;
  readonly signals: boolean;
  readonly platform: Dialect["platform"];
  /** The variables by which programs know their session. They are no part of its state. */
  sessionVariables(enclosure: Enclosure): Record<string, string>;
  /** Makes the private folder again if it was deleted, or throws a `SessionBrokenError`. */
  repairFolder(enclosure: Enclosure): void;
  /** Throws a `ConfigurationError` for a program that could never be started. */
  checkProgram(command: ProcessCommand): void;
  /** Makes sure that the enclosure holds a host, given its own id, which differs behind a launcher. */
  enclose(interpreter: InterpreterProcess, pid: number): Promise<void>;
  /** Gives a program's file and arguments as the host takes them. Rejects with a `CommandStartupError`. */
  planProgram(
    interpreter: Interpreter,
    command: ProcessCommand,
    request: CommandRequest,
  ): string[] | Promise<string[]>;
  /** Follows the interpreter's next command. */
  watch(interpreter: Interpreter): CommandProcesses;
  /** Asks a stopped command's processes to end, as gently as the system can. A kill says what it left. */
  interrupt(scope: ProcessScope, signal: "SIGINT" | "SIGTERM"): Promise<Containment | undefined>;
}
