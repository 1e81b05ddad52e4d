import { ProcessCommand } from "../../models/commands.js";
import { checkPrivilege } from "../../models/privilege.js";
import { stopped } from "../../models/reason.js";
import { BASE_SETTINGS, mergeSettings } from "../../models/settings.js";
import type { Transfer, TransferOptions, TransferProgress } from "../../models/transfer.js";
import {
  type Check,
  checkDuration,
  checkPath,
  checkSignal,
  fieldsOf,
  where,
} from "../../models/validation.js";
import { requireCapability } from "../command/admission.js";
import type { Execution } from "../command/execution.js";
import type { SessionCore } from "./session-core.js";

/** Accepts the options of a transfer. */
const checkOptions: Check<TransferOptions> = fieldsOf<TransferOptions>({
  signal: checkSignal,
  timeout: checkDuration,
  privilege: checkPrivilege,
  onProgress: where("a function", (value) => typeof value === "function"),
});

/**
 * Copies a file or a folder. It runs as the command `upload FROM TO` or `download FROM TO`, so it
 * queues, stops, elevates and is mocked as any command is.
 *
 * @param core - The session.
 * @param call - Which way, and the caller's paths.
 * @param options - The caller's options.
 * @returns When the copy is in place.
 * @throws {ShellError} When it is refused or fails; or whatever `onProgress` threw.
 */
export async function transfer(
  core: SessionCore,
  call: { readonly direction: Transfer["direction"]; readonly from: unknown; readonly to: unknown },
  options: unknown = {},
): Promise<void> {
  const { direction } = call;
  const [from, to] = [checkPath(call.from, "The source"), checkPath(call.to, "The destination")];
  const { onProgress, ...commandOptions } = checkOptions(options, "options");
  requireCapability(core.backend, "fileTransfer", direction);
  const thrown: unknown[] = [];
  let execution: Execution | undefined;
  const fail = (error: unknown): void => {
    thrown.push(error);
    queueMicrotask(() => execution?.terminate(stopped("was stopped")));
  };
  const progress = (report: TransferProgress): void => {
    try {
      if (thrown.length === 0) Promise.resolve(onProgress?.(report)).catch(fail);
    } catch (error) {
      fail(error);
    }
  };
  // The defaults about input, output and terminals have no meaning for a transfer.
  const { cwd, privilege, signal, tags, timeout, timeouts } = core.fixed.defaults;
  const defaults = mergeSettings(BASE_SETTINGS, { cwd, privilege, signal, timeout });
  execution = core.submit("run", new ProcessCommand(direction, [from, to]), commandOptions, {
    ...mergeSettings(defaults, { tags: { ...tags }, timeouts: { ...timeouts } }),
    check: true,
    transfer: { direction, from, to, progress },
  });
  await execution.finished.opened;
  if (thrown.length > 0) throw thrown[0];
  execution.deliver();
}
