import { COMMAND_CHANNEL, type CommandDiagnostic } from "../../diagnostics/channels.js";
import type { CommandResult } from "../../models/command-result.js";
import { summarize } from "../../models/commands.js";
import type { CommandHost } from "./host.js";
import type { CommandIo } from "./io.js";

/**
 * Tells any tracer of a step in a command's life.
 *
 * @param type - The step.
 * @param host - The session.
 * @param io - The command.
 * @param result - Its result, at the end.
 */
export function trace(
  type: CommandDiagnostic["type"],
  host: CommandHost,
  io: CommandIo,
  result?: CommandResult,
): void {
  if (!COMMAND_CHANNEL.hasSubscribers) return;
  const { request, settings, mask } = io;
  const tags = Object.entries(settings.tags).map(([key, tag]) => [
    key,
    typeof tag === "string" ? mask(tag) : tag,
  ]);
  COMMAND_CHANNEL.publish({
    type,
    sessionId: host.id,
    commandId: request.id,
    backend: host.backend.name,
    kind: request.command.kind,
    command: summarize(request.command, mask),
    tags: Object.fromEntries(tags),
    ...(result && {
      outcome: result.outcome,
      success: result.success,
      code: result.status.code,
      duration: result.timing.duration,
    }),
  } satisfies CommandDiagnostic);
}
