import type { CommandRequest } from "@shell-next/core/driver";
import type { StreamPaths } from "@shell-next/native";
import { encodeChanges } from "../session/protocol.js";

/**
 * Says how the host is to run a command.
 *
 * @param request - The command and its options.
 * @returns Its name for that mode.
 */
function modeOf(request: CommandRequest): string {
  if (request.background) return "background";
  return request.guarded ? "guarded" : "";
}

/**
 * Encodes the request that runs a command.
 *
 * @param request - The command and its options.
 * @param mark - What its processes are to carry.
 * @param paths - Its pipes, or its terminal.
 * @param words - The script and the programs that it may not call, or the program and its arguments.
 * @returns The fields.
 */
export function encodeRequest(
  request: CommandRequest,
  mark: string,
  paths: StreamPaths,
  words: readonly string[],
): string[] {
  const changes = encodeChanges(request.env);
  return [
    request.command.kind,
    modeOf(request),
    request.terminal ? "terminal" : "",
    mark,
    paths.stdin ?? "",
    paths.stdout,
    paths.stderr ?? "",
    request.cwd ?? "",
    String(changes.length),
    ...changes,
    ...words,
  ];
}
