import type { Backend } from "../../contract/backend.js";
import type { CommandRequest, Elevation } from "../../contract/command.js";
import {
  CapabilityError,
  PrivilegeCleanupError,
  PrivilegeUnsupportedError,
} from "../../errors/families.js";
import { verbatim } from "../../errors/phrase.js";
import { chooseStreams } from "../../input/streams.js";
import type { SessionCapabilities } from "../../models/capabilities.js";
import type { Command } from "../../models/commands.js";
import { type Environment, isHostVariable } from "../../models/environment.js";
import { InputPlan } from "../../models/input-plan.js";
import type { StreamName, TerminalSize } from "../../models/reports.js";
import { DEFAULT_TERMINAL, type Settings } from "../../models/settings.js";

/** The session method through which a command came. */
export type SubmissionMode = "run" | "command" | "submit" | "background";

/** The streams a command has in each mode, shared by all requests. */
const STREAMS = {
  separate: Object.freeze<StreamName[]>(["stdout", "stderr"]),
  merged: Object.freeze<StreamName[]>(["stdout"]),
  terminal: Object.freeze<StreamName[]>(["terminal"]),
};

/**
 * Refuses what a backend cannot do.
 *
 * @param backend - The backend.
 * @param capability - What is needed.
 * @param feature - What needs it, for the message.
 * @param kind - The error to raise.
 * @throws {CapabilityError} When the capability is false.
 */
export function requireCapability(
  backend: Backend,
  capability: keyof SessionCapabilities,
  feature: string,
  kind: typeof CapabilityError = CapabilityError,
): void {
  if (backend.capabilities[capability]) return;
  throw new kind(
    verbatim(`The ${backend.name} backend does not support ${feature} (capability ${capability})`),
  );
}

/**
 * Checks a command's variables against its backend.
 *
 * @param backend - The backend.
 * @param env - Option `env`.
 * @returns The variables, less those of the host's own that the backend cannot carry, such as `_`.
 * @throws {ShellError} When it cannot carry any other.
 */
export function carriedVariables(backend: Backend, env: Environment): Environment {
  const entries = Object.entries(env).filter(([name, value]) => {
    try {
      backend.checkVariable?.(name, value);
      return true;
    } catch (refusal) {
      if (isHostVariable(name, value)) return false;
      throw refusal;
    }
  });
  return Object.fromEntries(entries);
}

/**
 * Puts a command and its settings in the driver's terms.
 *
 * @param backend - The backend.
 * @param id - The command's id.
 * @param command - The command.
 * @param settings - Its merged settings.
 * @param mode - The session method through which it came.
 * @param elevation - Its privilege request, if any.
 * @returns The request.
 */
export function toRequest(
  backend: Backend,
  id: string,
  command: Command,
  settings: Settings,
  mode: SubmissionMode,
  elevation: Elevation | undefined,
): CommandRequest {
  const { stdin = "closed", terminal, mergeStderr = false } = settings;
  const background = mode === "background";
  const plain = mergeStderr ? STREAMS.merged : STREAMS.separate;
  return {
    id,
    command,
    streams: terminal ? STREAMS.terminal : plain,
    stdin: stdin !== "closed" || settings.input !== undefined,
    cwd: settings.cwd,
    env: settings.env && carriedVariables(backend, settings.env),
    isolated: settings.isolated === true && command.kind === "script",
    guarded: settings.guarded === true && !background,
    detachable: mode !== "run" && !background && Boolean(settings.guarded || settings.isolated),
    background,
    mergeStderr: mergeStderr && !terminal,
    terminal: terminal
      ? { ...DEFAULT_TERMINAL, ...(terminal as Partial<TerminalSize>) }
      : undefined,
    elevation,
    transfer: settings.transfer,
  };
}

/**
 * Refuses a request that the backend cannot serve exactly, before anything is queued.
 *
 * @param backend - The backend.
 * @param request - The request.
 * @param settings - Its merged settings.
 * @throws {CapabilityError} When it needs a capability that is false.
 * @throws {ConfigurationError} When its plan reads a stream it lacks, or the backend's checks refuse it.
 */
export function admit(backend: Backend, request: CommandRequest, settings: Settings): void {
  const { elevation, env } = request;
  const isProcess = request.command.kind === "process";
  if (elevation)
    requireCapability(backend, "privilegeExecution", "elevation", PrivilegeUnsupportedError);
  if (elevation?.strictCleanup)
    requireCapability(backend, "strictPrivilegedCleanup", "strictCleanup", PrivilegeCleanupError);
  if (elevation?.password) {
    requireCapability(
      backend,
      "interactivePrivilegeAuthentication",
      "passwords",
      PrivilegeUnsupportedError,
    );
  }
  if (isProcess) requireCapability(backend, "processCommand", "a ProcessCommand");
  else requireCapability(backend, "sessionScript", "a SessionScript");
  if (request.background) requireCapability(backend, "backgroundJobs", "background jobs");
  if (request.isolated) requireCapability(backend, "isolatedScripts", "option isolated");
  if (request.guarded) requireCapability(backend, "guardedCommands", "option guarded");
  if (request.mergeStderr) requireCapability(backend, "mergedStderr", "option mergeStderr");
  if (request.terminal) requireCapability(backend, "terminalMode", "option terminal");
  if (request.terminal && request.background)
    requireCapability(backend, "terminalBackgroundJobs", "a terminal for a background job");
  if (request.cwd || env) requireCapability(backend, "commandOverrides", "options cwd and env");
  if (request.stdin) requireCapability(backend, "sequentialInput", "input");
  if (request.stdin && isProcess)
    requireCapability(backend, "nativeStdinInteraction", "input to a program");
  if (settings.stdin instanceof InputPlan && settings.input === undefined) {
    for (const step of settings.stdin.steps) {
      if (!("expect" in step)) continue;
      requireCapability(backend, "promptMatching", "expect");
      chooseStreams(step.stream, request.streams);
    }
  }
  backend.checkCommand?.(request);
}
