export type { Backend } from "./contract/backend.js";
export type { CommandDiagnostic, SessionDiagnostic } from "./diagnostics/channels.js";
export {
  AbortError,
  CapabilityError,
  CaptureError,
  CommandError,
  CommandFailedError,
  CommandStartupError,
  CommandStoppedError,
  CommandTimeoutError,
  ConfigurationError,
  InputError,
  InteractionError,
  MockExpectationError,
  MockExpectationNotConsumedError,
  MockUnexpectedCommandError,
  MockUnexpectedInputError,
  PrivilegeAuthenticationError,
  PrivilegeCleanupError,
  PrivilegeError,
  PrivilegeExecutionError,
  PrivilegeUnsupportedError,
  SessionBrokenError,
  SessionBusyError,
  SessionClosedError,
  SessionError,
  SessionProtocolError,
  SessionReentrancyError,
  SessionStartupError,
  SessionStateError,
  WaitTimeoutError,
} from "./errors/families.js";
export { ShellError, type ShellErrorOptions } from "./errors/shell-error.js";
export { useShellSession } from "./frontend/use-shell-session.js";
export { argv } from "./models/argv.js";
export type { SessionCapabilities } from "./models/capabilities.js";
export type { Checkpoint } from "./models/checkpoint.js";
export {
  CommandResult,
  type CommandResultInit,
  type DecodeErrors,
} from "./models/command-result.js";
export { type Command, ProcessCommand, SessionScript } from "./models/commands.js";
export type { Environment } from "./models/environment.js";
export type { CommandHandle, CommandSnapshot, ExpectMatch, InputReceipt } from "./models/handle.js";
export {
  type ExpectPattern,
  type InputData,
  InputPlan,
  type InputStep,
  type Pattern,
  type StreamChoice,
} from "./models/input-plan.js";
export type { LateOutput } from "./models/late-output.js";
export type {
  Capture,
  CommandOptions,
  EventsOptions,
  ExpectOptions,
  InputSource,
  LinesOptions,
  ReadableOptions,
  ReadOptions,
  SendOptions,
  Tags,
  TeeTargets,
  TextOptions,
  Timeouts,
  WaitOptions,
} from "./models/options.js";
export type { PasswordProvider, PasswordRequest, PrivilegeRequest } from "./models/privilege.js";
export type {
  CleanupReport,
  CommandState,
  CommandStatus,
  CommandTiming,
  InputSummary,
  Outcome,
  OutputEvent,
  PrivilegeReport,
  ReadResult,
  SessionState,
  ShutdownReport,
  SignalName,
  StreamEnd,
  StreamName,
  TerminalSize,
} from "./models/reports.js";
export type {
  CommandScope,
  SessionClass,
  SessionSnapshot,
  ShellSession,
} from "./models/session.js";
export { SessionConfig, type SessionConfigInit } from "./models/session-config.js";
export { type StreamFacts, StreamResult } from "./models/stream-result.js";
export type { TemplateValue } from "./models/template.js";
export type { TransferOptions, TransferProgress } from "./models/transfer.js";
