import type { Driver, DriverContext } from "@shell-next/core/driver";
import type { StoredState } from "./check.js";
import { loadProfile } from "./profile.js";
import { loadState, saveState } from "./transfer.js";

/**
 * Gives a new shell its first state, from a checkpoint or else from the user's profile, and lets it
 * make checkpoints.
 *
 * @param driver - The shell, which is closed if this fails.
 * @param context - What the session starts from.
 * @param profile - Whether to read the profile.
 * @returns The same driver.
 */
export async function withState(
  driver: Driver,
  context: DriverContext,
  profile: boolean,
): Promise<Driver> {
  const { cwd, env, signal } = context;
  const state = context.restore as StoredState | undefined;
  driver.checkpoint = () => saveState(driver);
  if (!state && !profile) return driver;
  let closing: Promise<unknown> | undefined;
  const close = (): Promise<unknown> => (closing ??= driver.close(0));
  signal.addEventListener("abort", close);
  try {
    signal.throwIfAborted();
    if (!state) await loadProfile(driver, env);
    else
      await loadState(driver, cwd ? { ...state, folder: { ...state.folder, path: "." } } : state);
    signal.throwIfAborted();
    return driver;
  } catch (error) {
    await close();
    throw error;
  } finally {
    signal.removeEventListener("abort", close);
  }
}
