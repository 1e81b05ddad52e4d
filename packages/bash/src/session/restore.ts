import { SessionStartupError } from "@shell-next/core";
import type { DriverContext } from "@shell-next/core/driver";
import { phrase } from "@shell-next/core/internal";
import type { StoredState } from "../state/check.js";
import { fromBytes } from "../state/words.js";
import type { Shell } from "./shell.js";
import { copyState, loadState } from "./state-transfer.js";

/**
 * Gives a new shell a checkpoint's state.
 *
 * @param shell - The shell.
 * @param context - Has the state, which has been checked, and any folder to take the place of its own.
 * @throws A `SessionStartupError` if a stored state's folder cannot be entered.
 */
export async function restoreCheckpoint(shell: Shell, context: DriverContext): Promise<void> {
  const state = context.restore as StoredState;
  if (context.isFork) return copyState(shell, state);
  const folder = context.cwd ? { ...state.folder, path: "." } : state.folder;
  if (await loadState(shell, { ...state, folder })) return;
  const path = fromBytes(folder.path);
  throw new SessionStartupError(
    phrase`The checkpoint's folder ${path} cannot be entered; give \`cwd\` to start in another`,
  );
}
