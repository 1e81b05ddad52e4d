import { CommandStartupError, SessionBrokenError } from "@shell-next/core";
import type { CommandExit } from "@shell-next/core/driver";
import { phrase } from "@shell-next/core/internal";
import type { Reply } from "../session/protocol.js";

/**
 * Reads the host's last reply to a command.
 *
 * @param reply - The reply.
 * @returns How the command ended.
 */
export function readExit(reply: Reply): CommandExit {
  const [verdict, detail, lastSuccess, nativeExitCode, terminatingError = null] = reply;
  if (verdict === "exited") {
    return {
      status: {
        code: Number(detail),
        lastSuccess: lastSuccess === "1",
        nativeExitCode: nativeExitCode ? Number(nativeExitCode) : null,
        terminatingError,
      },
    };
  }
  const status = { code: null };
  if (verdict === "stopped") return { status };
  return verdict === "refused"
    ? { status, startupError: new CommandStartupError(detail as string) }
    : {
        status,
        sessionLost: new SessionBrokenError(phrase`PowerShell's state is in doubt: ${detail}`),
      };
}
