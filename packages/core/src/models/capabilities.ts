/** What a backend can do. A request that needs a false capability gets a `CapabilityError`. */
export interface SessionCapabilities {
  /** State that one command leaves is seen by the next. */
  readonly persistentSessionState: boolean;
  /** `chdir` and `getCwd` work. */
  readonly portableWorkingDirectory: boolean;
  /** `setEnv`, `unsetEnv` and `getEnv` work. */
  readonly portableEnvironment: boolean;
  /** Variables that are not exported persist. */
  readonly shellLocalVariables: boolean;
  readonly functions: boolean;
  readonly aliases: boolean;
  readonly sessionScript: boolean;
  readonly processCommand: boolean;
  readonly separateStdoutStderr: boolean;
  /** Events can carry a `logicalStream` label. */
  readonly logicalOutputStreams: boolean;
  /** A `ProcessCommand`'s bytes arrive unchanged. */
  readonly rawProcessBytes: boolean;
  /** Commands take input: a plan, `input` or manual sends. */
  readonly sequentialInput: boolean;
  /** `expect` works. */
  readonly promptMatching: boolean;
  /** A `ProcessCommand` reads that input as its stdin. */
  readonly nativeStdinInteraction: boolean;
  /** The shell's own prompts, which bypass the standard streams, can be answered. */
  readonly hostPromptInteraction: boolean;
  /** Option `terminal` works. */
  readonly terminalMode: boolean;
  /** A command can be asked to end before it is killed. */
  readonly softStop: boolean;
  readonly forceStop: boolean;
  /** Ending the session ends all it started. */
  readonly processContainment: boolean;
  /** A soft stop can leave the session usable. */
  readonly sessionSurvivalAfterInterruption: boolean;
  readonly privilegeExecution: boolean;
  readonly interactivePrivilegeAuthentication: boolean;
  readonly strictPrivilegedCleanup: boolean;
  /** `background` works. */
  readonly backgroundJobs: boolean;
  /** Option `isolated` works. */
  readonly isolatedScripts: boolean;
  /** Options `cwd` and `env` work. */
  readonly commandOverrides: boolean;
  /** Option `mergeStderr` works. */
  readonly mergedStderr: boolean;
  /** `Path` and `PATH` are one variable. */
  readonly caseInsensitiveEnvironment: boolean;
  /** Option `guarded` works. */
  readonly guardedCommands: boolean;
  /** `handle.detach` works. */
  readonly detach: boolean;
  /** `handle.signal` works. */
  readonly signals: boolean;
  /** `checkpoint`, `config.restore` and `fork` work. */
  readonly checkpoints: boolean;
  /** `lateOutput` works. */
  readonly lateOutput: boolean;
  /** `background` takes option `terminal`. */
  readonly terminalBackgroundJobs: boolean;
  /** `upload` and `download` work. */
  readonly fileTransfer: boolean;
}

/** Every capability, false: a backend claims only what it names, so new ones default to refusal. */
const NO_CAPABILITIES: SessionCapabilities = {
  persistentSessionState: false,
  portableWorkingDirectory: false,
  portableEnvironment: false,
  shellLocalVariables: false,
  functions: false,
  aliases: false,
  sessionScript: false,
  processCommand: false,
  separateStdoutStderr: false,
  logicalOutputStreams: false,
  rawProcessBytes: false,
  sequentialInput: false,
  promptMatching: false,
  nativeStdinInteraction: false,
  hostPromptInteraction: false,
  terminalMode: false,
  softStop: false,
  forceStop: false,
  processContainment: false,
  sessionSurvivalAfterInterruption: false,
  privilegeExecution: false,
  interactivePrivilegeAuthentication: false,
  strictPrivilegedCleanup: false,
  backgroundJobs: false,
  isolatedScripts: false,
  commandOverrides: false,
  mergedStderr: false,
  caseInsensitiveEnvironment: false,
  guardedCommands: false,
  detach: false,
  signals: false,
  checkpoints: false,
  lateOutput: false,
  terminalBackgroundJobs: false,
  fileTransfer: false,
};

/**
 * Completes a backend's list of capabilities.
 *
 * @param supported - The capabilities the backend has.
 * @returns A frozen record in which all others are false.
 */
export function defineCapabilities(supported: Partial<SessionCapabilities>): SessionCapabilities {
  return Object.freeze({ ...NO_CAPABILITIES, ...supported });
}
