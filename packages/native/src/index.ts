export type { CopyConversation, CopyDialect, CopyLaunch, ShellState } from "./copies/dialect.js";
export { openCopyingDriver } from "./copies/open.js";
export { checkShellState } from "./copies/state.js";
export { nativeCapabilities } from "./dialect/capabilities.js";
export type { Conversation, Dialect, DialectCommand, Launch } from "./dialect/dialect.js";
export type { InterimReply, Interpreter, ScriptFile } from "./dialect/interpreter.js";
export { checkBackendOptions } from "./dialect/options.js";
export type { StreamPaths, Transport } from "./dialect/transport.js";
export type { Wire } from "./dialect/wire.js";
export { mergeEnvironment } from "./driver/environment.js";
export { endLeftovers, escalate } from "./driver/escalation.js";
export type { InterpreterProcess, Loss } from "./driver/interpreter-process.js";
export { MainInterpreter } from "./driver/main-interpreter.js";
export { openNativeDriver } from "./driver/open.js";
export { PipeTransport } from "./driver/pipe-transport.js";
export { type InterpreterRequest, startInterpreter } from "./driver/start.js";
export { localMachine } from "./local/machine.js";
export type { CommandFile, FlushableOutput, PathWire, Terminal } from "./machine/channels.js";
export {
  INPUT_RELAY,
  type Launcher,
  type Machine,
  type MachineConnection,
} from "./machine/machine.js";
export { createMarker, MarkerScanner } from "./machine/marker.js";
export {
  completeRow,
  hiddenChildren,
  type ProcFeatures,
  resolutionOf,
} from "./machine/proc-rows.js";
export { parseStat } from "./machine/proc-stat.js";
export type {
  MachineProcess,
  ProcessRow,
  ProcessSnapshot,
  ProcessTable,
  Signal,
  SpawnRequest,
} from "./machine/processes.js";
export { CLEANUP_SCRIPT } from "./posix/cleanup.js";
export type { PosixEnclosure } from "./posix/enclosure.js";
export { createPosixPlatform, type PosixPlatform } from "./posix/platform.js";
export type { PosixScope, ScopeView } from "./posix/processes/scope.js";
export { hasSignal } from "./posix/processes/signals.js";
export { TerminalTransport } from "./terminal/terminal-transport.js";
export { MAX_CMD_LINE } from "./windows/batch-arguments.js";
export { checkCommandLine, joinArguments } from "./windows/command-line.js";
export { planWindowsLaunch, type WindowsLaunch } from "./windows/launch.js";
export type { LaunchState } from "./windows/lookup.js";
export { findVariable, readVariable, systemProgram } from "./windows/variables.js";
