import type { OpenableSession, ShellSession } from "../models/session.js";
import { SessionConfig, type SessionConfigInit } from "../models/session-config.js";
import { refuse } from "../models/validation.js";
import { ManagedSession } from "./session/managed-session.js";

/**
 * Opens a session, which the caller closes with `await using` or `close()`.
 *
 * @param config - A `SessionConfig`, or the object that its constructor takes.
 * @returns The session.
 * @throws {ConfigurationError} When the configuration is not valid.
 * @throws {SessionStartupError} When the shell cannot be started, or a `startup` command fails.
 */
export function useShellSession(config: SessionConfigInit): Promise<ShellSession>;
/**
 * Opens a session for a callback, and closes it however the callback ends.
 *
 * @param config - A `SessionConfig`, or the object that its constructor takes.
 * @param scope - What to do with the session.
 * @returns The callback's value.
 * @throws {ConfigurationError} When the configuration is not valid.
 * @throws {SessionStartupError} When the shell cannot be started, or a `startup` command fails.
 */
export function useShellSession<Value>(
  config: SessionConfigInit,
  scope: (shell: ShellSession) => Value,
): Promise<Awaited<Value>>;
export async function useShellSession(
  config: SessionConfigInit,
  scope?: (shell: ShellSession) => unknown,
): Promise<unknown> {
  if (scope !== undefined && typeof scope !== "function")
    refuse("The second argument", "a callback", scope);
  const checked = config instanceof SessionConfig ? config : new SessionConfig(config);
  const session: OpenableSession = new (checked._sessionCls ?? ManagedSession)(checked);
  await session.open();
  if (!scope) return session;
  let value: unknown;
  try {
    value = await scope(session);
  } finally {
    await session.close();
  }
  session.verify?.();
  return value;
}
