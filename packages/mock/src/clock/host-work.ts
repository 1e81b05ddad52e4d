import { type AsyncHook, createHook, type HookCallbacks } from "node:async_hooks";

/** The first Node whose hooks can leave promises alone. In older ones, any hook slows them all. */
const FIRST_CHEAP_HOOKS: number = 24;

/** The pending reads and writes of whole files, which Node 26 does not list as active resources. */
const fileJobs: Set<number> = new Set();

/** Does nothing until it is enabled. */
const hook: AsyncHook = createHook({
  trackPromises: false,
  init(id: number, type: string, ...[, resource]: [number, object]): void {
    // A plain request is listed, and never calls back if its arguments are then refused.
    if (type === "FSREQCALLBACK" && resource.constructor.name !== "FSReqCallback") fileJobs.add(id);
  },
  before: (id: number): void => void fileJobs.delete(id),
} as HookCallbacks);

/** Starts to follow file jobs, if that has not begun. */
export function watchFileJobs(): void {
  if (Number.parseInt(process.versions.node, 10) >= FIRST_CHEAP_HOOKS) hook.enable();
}

/**
 * Looks for real work that is sure to end soon.
 *
 * @returns Whether a file operation, a name lookup or an immediate is pending.
 */
export function isHostBusy(): boolean {
  if (fileJobs.size > 0) return true;
  return process.getActiveResourcesInfo().some((kind) => /Req|Immediate/.test(kind));
}
