import type { CommandObserver, CommandRequest } from "@shell-next/core/driver";
import type { DialectCommand } from "@shell-next/native";
import type { BashSession } from "../session/session.js";
import { ElevatedCommand } from "../sudo/elevated-command.js";
import { withCleanScript } from "../syntax/saved-text.js";
import { placeCommand } from "./placement.js";

/**
 * Makes the object for one command.
 *
 * @param session - The session.
 * @param request - The command.
 * @param observer - Hears how it goes.
 * @returns The object.
 */
export function createCommand(
  session: BashSession,
  request: CommandRequest,
  observer: CommandObserver,
): DialectCommand {
  const clean = withCleanScript(request);
  return clean.elevation
    ? new ElevatedCommand(session, clean, observer)
    : placeCommand(session, clean, observer);
}
