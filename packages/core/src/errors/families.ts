import { ShellError } from "./shell-error.js";

/** A setting, option or argument is not valid. Nothing ran. */
export class ConfigurationError extends ShellError {
  static override readonly code: string = "CONFIGURATION";
}

/** The backend cannot do what was asked. Nothing ran. */
export class CapabilityError extends ShellError {
  static override readonly code: string = "CAPABILITY";
}

/** Input could not be sent. */
export class InputError extends ShellError {
  static override readonly code: string = "INPUT";
}

/** Output was not kept, stored or followed in full. */
export class CaptureError extends ShellError {
  static override readonly code: string = "CAPTURE";
}

/** One wait ran out of time. The command goes on. */
export class WaitTimeoutError extends ShellError {
  static override readonly code: string = "WAIT_TIMEOUT";
}

/** A caller's signal aborted. `cause` is the signal's reason. */
export class AbortError extends ShellError {
  static override readonly code: string = "ABORT";
}

/** The family of errors about a session as a whole. */
export class SessionError extends ShellError {
  static override readonly code: string = "SESSION";
}

/** The shell could not be started, or a `startup` command failed. */
export class SessionStartupError extends SessionError {
  static override readonly code: string = "SESSION_STARTUP";
}

/** The session already has a command, or its queue is full. */
export class SessionBusyError extends SessionError {
  static override readonly code: string = "SESSION_BUSY";
}

/** A call would wait for the very command from whose scope it was made. */
export class SessionReentrancyError extends SessionBusyError {
  static override readonly code: string = "SESSION_REENTRANCY";
}

/** The shell is gone or cannot be trusted. Open a new session. */
export class SessionBrokenError extends SessionError {
  static override readonly code: string = "SESSION_BROKEN";
}

/** The session is closing or closed. */
export class SessionClosedError extends SessionError {
  static override readonly code: string = "SESSION_CLOSED";
}

/** The shell did not answer as its protocol requires. */
export class SessionProtocolError extends SessionError {
  static override readonly code: string = "SESSION_PROTOCOL";
}

/** The shell declined a state operation, such as `chdir` to a missing folder. It stays usable. */
export class SessionStateError extends SessionError {
  static override readonly code: string = "SESSION_STATE";
}

/** The family of errors about one command. */
export class CommandError extends ShellError {
  static override readonly code: string = "COMMAND";
}

/** The command could not be started. */
export class CommandStartupError extends CommandError {
  static override readonly code: string = "COMMAND_STARTUP";
}

/** The command ran to its end and did not succeed. */
export class CommandFailedError extends CommandError {
  static override readonly code: string = "COMMAND_FAILED";
}

/** One of the command's deadlines passed. */
export class CommandTimeoutError extends CommandError {
  static override readonly code: string = "COMMAND_TIMEOUT";
}

/** The command was stopped by its caller or by closing the session. */
export class CommandStoppedError extends CommandError {
  static override readonly code: string = "COMMAND_STOPPED";
}

/** An expected prompt did not come. */
export class InteractionError extends CommandError {
  static override readonly code: string = "INTERACTION";
}

/** The family of errors about running as another user. */
export class PrivilegeError extends ShellError {
  static override readonly code: string = "PRIVILEGE";
}

/** Elevation is not available here. Also a `CapabilityError`. */
export class PrivilegeUnsupportedError extends PrivilegeError {
  static override readonly code: string = "PRIVILEGE_UNSUPPORTED";
  static override readonly alsoCode: string = CapabilityError.code;
}

/** Strict cleanup cannot be guaranteed, so nothing ran. Also a `CapabilityError`. */
export class PrivilegeCleanupError extends PrivilegeError {
  static override readonly code: string = "PRIVILEGE_CLEANUP";
  static override readonly alsoCode: string = CapabilityError.code;
}

/** No password was accepted, or none could be had. */
export class PrivilegeAuthenticationError extends PrivilegeError {
  static override readonly code: string = "PRIVILEGE_AUTHENTICATION";
}

/** The elevated command was refused. */
export class PrivilegeExecutionError extends PrivilegeError {
  static override readonly code: string = "PRIVILEGE_EXECUTION";
}

/** The family of errors raised when a run departs from its mock scenario. */
export class MockExpectationError extends ShellError {
  static override readonly code: string = "MOCK_EXPECTATION";
}

/** No expectation matches the command. */
export class MockUnexpectedCommandError extends MockExpectationError {
  static override readonly code: string = "MOCK_UNEXPECTED_COMMAND";
}

/** The input is not what the scenario expects. */
export class MockUnexpectedInputError extends MockExpectationError {
  static override readonly code: string = "MOCK_UNEXPECTED_INPUT";
}

/** A required expectation was never used. */
export class MockExpectationNotConsumedError extends MockExpectationError {
  static override readonly code: string = "MOCK_EXPECTATION_NOT_CONSUMED";
}

/**
 * Tells the errors that say a request was wrong from those that say how a command fared.
 *
 * @param error - Any error.
 * @returns Whether it is raised even without `check`.
 */
export function isRefusal(error: unknown): boolean {
  return [ConfigurationError, CapabilityError, PrivilegeError, MockExpectationError].some(
    (family) => error instanceof family,
  );
}
