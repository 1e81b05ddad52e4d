/** Bytes as a string with one character for each (Latin-1), since Bash's text need not be UTF-8. */
export type Bytes = string;

/** A shell variable. */
export interface Variable {
  readonly name: string;
  /** The letters that `declare` takes, such as `Ax` for an exported associative array. */
  readonly attributes: string;
  /** An array's is its keys and values. It is missing where the variable is only declared. */
  readonly value?: Bytes | readonly (readonly [Bytes, Bytes])[];
}

/** A shell function. */
export interface ShellFunction {
  readonly name: Bytes;
  /** Any of `r` (read-only), `t` (traced) and `x` (exported). */
  readonly attributes: string;
  /** The code after `name ()`. It is missing where Bash could not print it correctly. */
  readonly body?: Bytes;
}

/** A resource limit, by its `ulimit` letter. */
export interface Limit {
  readonly letter: string;
  readonly soft: string;
  readonly hard: string;
}

/** Whether each option is on, by name. */
export type Switches = Readonly<Record<string, boolean>>;

/** All that can be copied from one Bash to another. It is plain JSON, and may hold secrets. */
export interface ShellState {
  /** The working folder, and the rest of the `pushd` stack from its top. */
  readonly folder: { readonly path: Bytes; readonly stack: readonly Bytes[] };
  readonly variables: readonly Variable[];
  readonly functions: readonly ShellFunction[];
  readonly aliases: readonly { readonly name: Bytes; readonly text: Bytes }[];
  /** The options of `set -o`. */
  readonly options: Switches;
  /** The options of `shopt`. */
  readonly shopts: Switches;
  /** In octal. */
  readonly umask: string;
  readonly limits: readonly Limit[];
  readonly traps: readonly { readonly signal: string; readonly action: Bytes }[];
  /** `$1` and onwards. */
  readonly parameters: readonly Bytes[];
}

/** The start of every name that the session itself defines in Bash. */
export const SESSION_PREFIX = "sn_";

/** The variables that each Bash sets for itself. Only whether they are exported is copied. */
export const BASH_VARIABLES: ReadonlySet<string> = new Set(
  `_ BASH BASHOPTS BASHPID BASH_ALIASES BASH_ARGC BASH_ARGV BASH_ARGV0 BASH_CMDS BASH_COMMAND
  BASH_EXECUTION_STRING BASH_LINENO BASH_MONOSECONDS BASH_REMATCH BASH_SOURCE BASH_SUBSHELL
  BASH_TRAPSIG BASH_VERSINFO BASH_VERSION BASH_XTRACEFD COMP_WORDBREAKS DIRSTACK EPOCHREALTIME
  EPOCHSECONDS EUID FUNCNAME GROUPS HISTCMD HOSTTYPE LINENO MACHTYPE OSTYPE PIPESTATUS PPID PWD
  RANDOM SECONDS SHELLOPTS SRANDOM UID`.split(/\s+/),
);

/** The options that say how a Bash was started, or that would keep the next one from running commands. */
export const STARTUP_OPTIONS: ReadonlySet<string> = new Set([
  "emacs",
  "login_shell",
  "noexec",
  "onecmd",
  "privileged",
  "restricted_shell",
  "vi",
]);
