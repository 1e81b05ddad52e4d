import type { StreamReports } from "../../capture/command-output.js";
import type { Backend } from "../../contract/backend.js";
import type { CommandExit, CommandRequest, Containment } from "../../contract/command.js";
import type { Mask } from "../../diagnostics/mask.js";
import { CommandFailedError } from "../../errors/families.js";
import { maskError } from "../../errors/masking.js";
import { phrase, verbatim } from "../../errors/phrase.js";
import { CommandResult } from "../../models/command-result.js";
import type { Tags } from "../../models/options.js";
import { explain, type Reason } from "../../models/reason.js";
import type { CleanupReport, InputSummary, PrivilegeReport } from "../../models/reports.js";
import { NO_EXIT, type Supervision } from "./supervisor.js";

/** The input of every command that reads EOF at once. */
export const NO_INPUT: InputSummary = Object.freeze({
  mode: "closed",
  state: "none",
  accepted: 0,
  submitted: 0,
  closed: true,
});

/** The lowest code that stands for a signal in a shell. Windows has its own, above it or negative. */
const SIGNAL_CODES: number = 128;

/** How a command got to its end. */
export interface CommandCourse {
  readonly submittedAt: number;
  readonly startedAt: number | null;
  /** Absent when it never reached execution. */
  readonly supervision: Supervision | undefined;
  /** Whether it ran apart from the shell: from its start, or since it was detached. */
  readonly isJob: boolean;
}

/** All that a result is made from. */
export interface CommandFacts {
  readonly sessionId: string;
  readonly backend: Backend;
  readonly request: CommandRequest;
  readonly tags: Tags;
  readonly course: CommandCourse;
  readonly finishedAt: number;
  readonly reason: Reason | undefined;
  readonly secondaryErrors: readonly Error[];
  readonly streams: StreamReports;
  readonly input: InputSummary;
  readonly privilege: PrivilegeReport;
  /** What closing the driver found, when the session broke under the command. */
  readonly teardown: Containment | undefined;
  readonly sessionReusable: boolean;
  readonly mask: Mask;
}

/**
 * Makes a command's result. It reads nothing but its argument, and changes nothing.
 *
 * @param facts - What happened.
 * @returns The result.
 */
export function buildResult(facts: CommandFacts): CommandResult {
  const { request, reason, finishedAt, mask } = facts;
  const { submittedAt, startedAt, supervision } = facts.course;
  const { stdout, stderr, terminal } = facts.streams;
  const exit = supervision ? reportedExit(supervision) : NO_EXIT;
  const errorOutput = terminal ?? (request.mergeStderr ? stdout : stderr);
  return new CommandResult(
    {
      sessionId: facts.sessionId,
      commandId: request.id,
      backend: facts.backend.name,
      kind: request.command.kind,
      command: request.command,
      outcome: reason?.outcome ?? "exited",
      success: !reason && succeeded(exit),
      status: exit.status,
      timing: {
        submittedAt,
        startedAt,
        finishedAt,
        duration: finishedAt - (startedAt ?? finishedAt),
      },
      stdout,
      stderr,
      terminal,
      input: facts.input,
      privilege: facts.privilege,
      cleanup: cleanupOf(facts),
      secondaryErrors: sealErrors(facts.secondaryErrors, mask),
      tags: facts.tags,
      sessionReusable: facts.sessionReusable,
      stateKept: wasStateKept(facts),
    },
    { mask, explain: (result) => explain(reason ?? failed(exit), result, errorOutput, mask) },
  );
}

/**
 * Reads the shell's verdict.
 *
 * @param exit - How the command ended.
 * @returns Whether its status is a success.
 */
export function succeeded(exit: CommandExit): boolean {
  return exit.success ?? exit.status.code === 0;
}

/**
 * Leaves out a status that our own stop caused, since it tells only which signal came first.
 *
 * @param supervision - How the command ended.
 * @returns Its exit, unless it was stopped and did not choose a code of its own.
 */
function reportedExit({ exit, softStop, forced }: Supervision): CommandExit {
  const code = exit.status.code ?? SIGNAL_CODES;
  return forced || (softStop && (code < 0 || code >= SIGNAL_CODES)) ? NO_EXIT : exit;
}

/**
 * Decides whether a command's changes persist. A program has none to lose, so it counts as a script
 * that ran in the shell.
 *
 * @param facts - What happened.
 * @returns False for one that never ran, ran in a copy of the state, was undone or lost its session.
 */
function wasStateKept({ course, request, backend, teardown }: CommandFacts): boolean {
  const { supervision, isJob } = course;
  if (!supervision || supervision.exit.startupError || teardown || isJob || request.background)
    return false;
  const inCopy =
    request.isolated || request.elevation || !backend.capabilities.persistentSessionState;
  if (inCopy && request.command.kind === "script") return false;
  return supervision.exit.stateKept ?? !supervision.forced;
}

/**
 * Reports what it took to end a command.
 *
 * @param facts - What happened.
 * @returns The report. A stop that nobody checked is not contained.
 */
function cleanupOf({ course, teardown, mask }: CommandFacts): CleanupReport {
  const { softStop = false, forced = false, containment } = course.supervision ?? {};
  if (!containment && !teardown)
    return { softStop, forced, contained: softStop ? false : null, errors: [] };
  const checks = [containment, teardown].filter((check) => check !== undefined);
  const errors = sealErrors(
    checks.flatMap((check) => check.errors ?? []),
    mask,
  );
  return { softStop, forced, contained: checks.every((check) => check.contained), errors };
}

/**
 * Makes errors fit for a result.
 *
 * @param errors - The errors.
 * @param mask - Hides secrets.
 * @returns A new list of them, masked and frozen.
 */
function sealErrors(errors: readonly Error[], mask: Mask): Error[] {
  return errors.map((error) => Object.freeze(maskError(error, mask)));
}

/**
 * Makes the reason for a command that ran to its end and failed.
 *
 * @param exit - How it ended.
 * @returns The reason.
 */
function failed(exit: CommandExit): Reason {
  const { code, terminatingError } = exit.status;
  const detail = terminatingError
    ? phrase`failed: ${terminatingError}`
    : verbatim(`failed with code ${code}`);
  return { outcome: "exited", kind: CommandFailedError, detail };
}
