import { AbortError, SessionProtocolError } from "../../errors/families.js";
import { phrase, plainError, verbatim } from "../../errors/phrase.js";
import { type ShellError, toError } from "../../errors/shell-error.js";
import type { CommandResult } from "../../models/command-result.js";
import { explain, reasonFrom, sessionLost } from "../../models/reason.js";
import { EXPIRED, within } from "../../time/deadline.js";
import type { Latch } from "../../time/latch.js";
import { INHERITED } from "./authenticator.js";
import type { Failures } from "./failures.js";
import type { CommandHost } from "./host.js";
import type { CommandIo } from "./io.js";
import { buildResult, type CommandCourse, NO_INPUT } from "./result.js";
import { NO_EXIT } from "./supervisor.js";

/** A command that has ended, or will never start. */
export interface Ending extends CommandCourse {
  readonly host: CommandHost;
  readonly io: CommandIo;
  readonly failures: Failures;
  /** Whether it got as far as having the shell. */
  readonly hadShell: boolean;
  /** Is opened when the driver's part is over. */
  readonly released: Latch;
}

/**
 * Says why force costs a session.
 *
 * @param commandId - The command that had the shell.
 * @returns The cause of the break.
 */
export function killed(commandId: string): Error {
  return plainError(verbatim(`command ${commandId} had to be killed`));
}

/**
 * Takes the rest of a command's output, lets go of everything, and makes its result.
 *
 * @param ending - The command.
 * @returns The result. It never rejects.
 */
export async function finalize(ending: Ending): Promise<CommandResult> {
  const { host, io, failures, supervision, isJob } = ending;
  const { clock, settings, request, capture, input, authenticator, mask } = io;
  const { exit = NO_EXIT, forced, driverError } = supervision ?? {};
  if (driverError)
    failures.add(
      reasonFrom("internal_failure", "failed in its driver", driverError, SessionProtocolError),
    );
  failures.addExit(exit);
  input?.writer.halt(failures.reason ? "aborted" : "partial");
  authenticator?.end();
  if (exit.sessionLost) host.break(exit.sessionLost);
  if (forced && !isJob && !request.guarded) host.break(killed(request.id));

  capture.ending(false);
  const ran = supervision && !exit.startupError;
  if (ran && !capture.drained.isOpen)
    await within(clock, settings.timeouts.drain, capture.drained.opened);
  // Always yields, so that a queue of commands that fail at once is not a chain of nested calls.
  await release(ending);
  ending.released.open();
  const end = forced ? "forced" : "drain_timeout";
  const sealing = capture.close(ran ? end : "not_started", !!failures.reason);
  if (sealing) await sealing;
  if (input) await within(clock, settings.timeouts.finalize, input.finish());
  if (isJob && exit.status.code === null && !failures.reason) await explainVanishedJob(ending);
  const teardown = host.brokenBy && ending.hadShell ? await host.tearDown(0) : undefined;

  return buildResult({
    sessionId: host.id,
    backend: host.backend,
    request,
    tags: settings.tags,
    course: ending,
    finishedAt: clock.now(),
    reason: failures.reason,
    secondaryErrors: failures.secondary,
    streams: capture.report(mask),
    input: input?.writer.summarize(input.mode) ?? NO_INPUT,
    privilege: authenticator?.report() ?? INHERITED,
    teardown,
    sessionReusable: host.isUsable,
    mask,
  });
}

/**
 * Finds what a call rejects with even without `check`.
 *
 * @param ending - The command.
 * @param result - Its result.
 * @returns The caller's own abort, or a refusal, if there was either.
 */
export function rejectionOf(
  { io, failures }: Ending,
  result: CommandResult,
): ShellError | undefined {
  const { signal } = io.settings;
  if (!signal?.aborted) return failures.reason?.refusal ? result.error : undefined;
  const { outcome, stderr } = result;
  const reason = { outcome, kind: AbortError, detail: phrase`was aborted`, cause: signal.reason };
  return explain(reason, result, stderr, io.mask);
}

/**
 * Lets go of the driver's side of a command. One that cannot be let go of might reach a later command.
 *
 * @param ending - The command.
 * @returns When that is done, or the session is broken.
 */
async function release({ host, io, failures }: Ending): Promise<void> {
  const limitMs = io.settings.timeouts.finalize;
  try {
    const releasing = io.driverCommand?.release();
    if (releasing && (await within(io.clock, limitMs, releasing)) === EXPIRED)
      throw new SessionProtocolError(
        phrase`The driver did not release the command within ${limitMs} ms`,
      );
  } catch (thrown) {
    failures.addSecondary(toError(thrown));
    host.break(toError(thrown));
  }
  io.disconnect();
}

/**
 * Finds out whether a job that ended with no status went down with its session. A driver that kills
 * its shell to stop another command may report the job's end before that command's.
 *
 * @param ending - The job.
 * @returns When the stop that is under way, if any, has shown what it cost.
 */
async function explainVanishedJob({ host, failures }: Ending): Promise<void> {
  const { foreground } = host.active;
  if (foreground?.state === "stopping") await foreground.released.opened;
  if (host.brokenBy) failures.add(sessionLost(host.brokenBy));
}
