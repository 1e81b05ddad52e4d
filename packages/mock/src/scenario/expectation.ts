import type {
  Command,
  CommandStatus,
  Environment,
  SignalName,
  TerminalSize,
  TransferProgress,
} from "@shell-next/core";

/** Text, as UTF-8, or exact bytes. */
export type MockData = string | Uint8Array;

/** Where and how a command runs, as it stands at this moment. */
export interface MockContext {
  readonly command: Command;
  /** Which of the scenario's sessions, counting from 1 in the order they were opened. */
  readonly session: number;
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly elevated: boolean;
  readonly targetIdentity: string | undefined;
  readonly background: boolean;
  readonly guarded: boolean;
  readonly terminal: TerminalSize | undefined;
}

/** Output, or a function that makes it when it is due. */
export type MockOutput = MockData | ((context: MockContext) => MockData);

/**
 * A command, exact but for its placeholders; an expression, tried on a script's text or on a program and its arguments joined
 * by spaces; or a predicate.
 */
export type CommandMatcher =
  Command | RegExp | ((command: Command, context: MockContext) => boolean);

/** One thing a mocked command does. */
export type MockStep =
  /** Writes output, to stdout by default. `logicalStream` labels its events. */
  | {
      readonly emit: MockOutput;
      readonly stream?: "stdout" | "stderr";
      readonly logicalStream?: string;
    }
  /** Waits for exactly this input, or for one line that matches. No message shows a `secret` one. */
  | { readonly receive: MockData | RegExp; readonly secret?: boolean }
  /** Waits for one send, or for all input up to EOF, whatever it holds. */
  | { readonly receiveAny: "send" | "rest" }
  /** Waits for EOF, with no input before it. */
  | { readonly receiveEof: true }
  /** Stops reading. Unread input is then no mismatch, and later input is not submitted. */
  | { readonly closeStdin: true }
  /** Waits for `handle.signal` with this signal, which the command then handles and survives. */
  | { readonly receiveSignal: SignalName }
  /** Waits for `handle.detach`. */
  | { readonly receiveDetach: true }
  /** Calls the `onProgress` of an upload or download. */
  | { readonly progress: TransferProgress }
  /** Takes this many virtual milliseconds. */
  | { readonly advance: number }
  /** Runs until it is stopped. */
  | { readonly hang: true }
  /** Changes folder. Like `setEnv`, it lasts only where a real command's change would. */
  | { readonly chdir: string }
  | { readonly setEnv: Environment }
  /** Makes a stream lose bytes, fail to be read, or stay open in a process that outlives the command. */
  | { readonly fault: "truncated" | "failed" | "held"; readonly stream?: "stdout" | "stderr" }
  /**
   * Ends the shell itself, with the expectation's `code`, as `exit` does. That ends only the command if it
   * is guarded, unless `evenIfGuarded` is set.
   */
  | { readonly loseSession: true; readonly evenIfGuarded?: boolean };

/** One thing that a process does after the command that started it has ended. */
export type MockLateStep = Extract<MockStep, { emit: unknown } | { advance: unknown }>;

/** What a command does when a deadline, `stop()`, an abort or Ctrl-C asks it to end. */
export interface MockStop {
  /** It carries on, and is killed once the grace period has passed. */
  readonly ignore?: boolean;
  /** It ends, but the session does not survive. */
  readonly breaksSession?: boolean;
  /** False leaves it unverified that its processes are gone. */
  readonly contained?: boolean;
  /** What it does before it ends. */
  readonly steps?: readonly MockStep[];
  /** Defaults to 130, which shells report for an interrupt. */
  readonly code?: number | null;
}

/** How an elevated command is authenticated. With no fields, it needs no password. */
export interface MockPrivilege {
  /** Asked for until it is given, and then cached for the session. */
  readonly password?: MockData;
  /** Asks for a password this many times, whatever the answers. */
  readonly prompts?: number;
  /** The kind of `PrivilegeError` that the command then gets. */
  readonly failure?: "authentication" | "execution" | "unsupported" | "cleanup";
}

/** What a command does: its `steps`, then `stdout` and `stderr`, and then it exits with `code`. */
export interface MockBehavior {
  readonly steps?: readonly MockStep[];
  readonly stdout?: MockOutput;
  readonly stderr?: MockOutput;
  /** Defaults to 0. */
  readonly code?: number | null;
  /** The rest of the status, for a shell that keeps more than a code. */
  readonly status?: Omit<CommandStatus, "code">;
  /** The shell's verdict. Defaults to whether `code` is 0. */
  readonly success?: boolean;
  /** Why the command cannot be started, as for a missing program. */
  readonly startupFailure?: string;
  /** False undoes the script's `chdir` and `setEnv` steps, as a fatal error in a guarded script does. */
  readonly stateKept?: boolean;
  /** Why `handle.detach` is declined. */
  readonly detachFailure?: string;
  /** What its leftover processes write once it has ended, for `shell.lateOutput`. */
  readonly afterExit?: readonly MockLateStep[];
  readonly onStop?: MockStop;
  /** With this, only an elevated command matches. */
  readonly privilege?: MockPrivilege;
  /** Under option `terminal`: no echo, no CRLF, and Ctrl-C and Ctrl-D are plain input. */
  readonly rawTerminal?: boolean;
}

/** One command that the app is expected to run. */
export interface MockExpectation extends MockBehavior {
  readonly command: CommandMatcher;
  /** Exactly how often; `Infinity` for once or more. Defaults to 1. */
  readonly times?: number;
  /** It may be used less often, or never. */
  readonly optional?: boolean;
  /** It may be used at any point, and has no place in the order. */
  readonly unordered?: boolean;
  /** Only this session, counting from 1, may use it. Each session's expectations have their own order. */
  readonly session?: number;
}

/** What a recording keeps of any call, so that a replay can tell it from others like it. */
export interface RecordedCall {
  /** In a pool: its place among the calls of all sessions. */
  readonly order?: number;
  /** The folder and variables that the app gave with it. */
  readonly hints?: Readonly<Record<string, string>>;
}

/** Output that a recorded command's leftover processes wrote. */
export interface RecordedLateOutput {
  /** Which call of `shell.lateOutput` got it, counting from 1 after the command's end. */
  readonly read: number;
  readonly emit: MockData;
  readonly stream?: "stdout" | "stderr";
}

/** An expectation as the mock keeps it. */
export interface StoredExpectation extends MockExpectation, RecordedCall {
  /** Whether `***` in a recorded command stands for any text. */
  readonly wildcards?: boolean;
  readonly late?: readonly RecordedLateOutput[];
  /** The recorded pool whose sessions may all use it. */
  readonly pool?: number;
}

/** How a whole scenario behaves. */
export interface MockScenarioOptions {
  /** False lets unexpected commands succeed silently, and wrong input and leftovers pass. */
  readonly strict?: boolean;
  /** How many sessions the app opens. Leftovers are reported when the last one closes. */
  readonly sessions?: number;
  /** Stands in for the host's folder. */
  readonly cwd?: string;
  /** Stands in for the host's environment. */
  readonly env?: Environment;
  /** Folders that do not exist, nor anything in them. All others do. */
  readonly missingFolders?: readonly string[];
  /** Lets `capture.directory` write real files. */
  readonly captureFiles?: boolean;
  /** Lets `terminal: "inherit"` use the host's real terminal. */
  readonly hostTerminal?: boolean;
}
