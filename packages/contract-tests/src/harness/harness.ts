import type { Command, SessionConfigInit, SignalName } from "@shell-next/core";

/** One thing a test program does. It exits with 0 after its last step. */
export type ProgramStep =
  /** Writes the data, `times` over, to stdout unless `stream` says otherwise. */
  | { readonly emit: string | Uint8Array; readonly stream?: "stderr"; readonly times?: number }
  /** Reads exactly this input, and fails on any other. */
  | { readonly read: string | Uint8Array }
  /** Reads EOF, and fails on any input. */
  | { readonly readEof: true }
  /** Writes a line of JSON: its arguments, its folder, or its terminal's `[columns, rows]`. */
  | { readonly report: "args" | "cwd" | "terminal" }
  /** Writes a line of JSON: the values of these variables, with null for an unset one. */
  | { readonly reportEnv: readonly string[] }
  /** Does nothing for this many milliseconds. */
  | { readonly sleep: number }
  /** Ignores, from here on, every request to end that can be ignored. */
  | { readonly ignoreSignals: true }
  /** For capability `signals`: writes `ready` and a line feed, and waits for this signal. */
  | { readonly awaitSignal: SignalName }
  /** Starts a process that shares its output, keeps writing to stderr, and never ends. */
  | { readonly descendant: true }
  /** Never ends. */
  | { readonly hang: true }
  | { readonly exit: number };

/**
 * How a shell's language writes each statement. Names and words are ASCII letters, digits and
 * underscores, so they need no quoting.
 */
export interface ScriptSyntax {
  /** Writes the word as a line of stdout. */
  print(word: string): string;
  /** Exports a variable. */
  setEnv(name: string, word: string): string;
  /** Ends the script with this code, the way a script file would. */
  exit(code: string): string;
  /** Makes the shell's own process exit. */
  endShell(): string;
  /** For capability `shellLocalVariables`. */
  setVariable?(name: string, word: string): string;
  /** For capability `shellLocalVariables`: writes the variable's value as a line of stdout. */
  printVariable?(name: string): string;
  /** For capability `functions`: after it, the bare name is a statement that prints the word. */
  defineFunction?(name: string, word: string): string;
  /** For capability `aliases`: after it, the bare name is a statement that prints the word. */
  defineAlias?(name: string, word: string): string;
  /** For capability `logicalOutputStreams`: writes the word to the stream labelled `warning`. */
  warn?(word: string): string;
}

/** One statement of a test script: a method of `ScriptSyntax` with its arguments, or a bare name. */
export type Statement = readonly [verb: keyof ScriptSyntax | "call", ...words: string[]];

/** Turns the suite's programs and scripts into commands, wherever the driver runs them. */
export interface ContractHarness {
  /** Fields that every session of the suite needs, besides its backend. */
  readonly config?: Partial<SessionConfigInit>;
  /** Makes a command that takes the steps. `args` are what it reports as its arguments. */
  program(steps: readonly ProgramStep[], args?: readonly string[]): Command;
  script(statements: readonly Statement[]): Command;
  /** Makes a command whose program does not exist. */
  missingProgram(): Command;
  /** Makes a folder, beside all others it made, and returns the path that `getCwd` would. */
  folder(name: string): string | Promise<string>;
  /** Gives the path of a folder that does not exist. */
  missingFolder(): string;
  /** Counts the descendants, and the programs with a `hang` step, that are still running. */
  survivors(): number | Promise<number>;
  /** Runs after the last test. */
  dispose(): void | Promise<void>;
}
