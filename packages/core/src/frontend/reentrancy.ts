import { AsyncLocalStorage } from "node:async_hooks";

/** The commands whose callbacks enclose the running code. */
const SCOPES: AsyncLocalStorage<readonly object[]> = new AsyncLocalStorage();

/** How many callbacks are running. Tracking slows every promise in the host, so it is off at 0. */
let running: number = 0;

/**
 * Runs a callback that a command waits for, so that a call back into the session can be refused.
 *
 * @param owner - The command.
 * @param callback - The callback.
 * @returns Its value.
 */
export async function runInScope<Value>(
  owner: object,
  callback: () => Promise<Value>,
): Promise<Value> {
  running++;
  try {
    return await SCOPES.run([...(SCOPES.getStore() ?? []), owner], callback);
  } finally {
    if (--running === 0) SCOPES.disable();
  }
}

/**
 * Tells whether the running code was called from a command's callback.
 *
 * @param owner - The command.
 * @returns Whether waiting for that command would be waiting for oneself.
 */
export function isInScope(owner: object): boolean {
  return SCOPES.getStore()?.includes(owner) === true;
}
