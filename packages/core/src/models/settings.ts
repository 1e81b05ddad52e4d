import type { Capture, CommandOptions, Optional, Tags, Timeouts } from "./options.js";
import type { TerminalSize } from "./reports.js";
import type { Transfer } from "./transfer.js";

/** A command's options once every layer is merged. */
export interface Settings extends CommandOptions {
  readonly cwd?: string | undefined;
  readonly timeouts: Timeouts;
  readonly capture: Capture;
  readonly tags: Tags;
  /** Set for `upload` and `download`. */
  readonly transfer?: Transfer;
}

/** Cells of a terminal whose size is not given: what programs assume when they are not told. */
export const DEFAULT_TERMINAL: TerminalSize = Object.freeze({ columns: 80, rows: 24 });

/**
 * The bottom layer, in milliseconds and bytes. The deadlines are long enough for a loaded machine,
 * except `drain`, which every command that leaves a job on its pipes must wait out. `softStop` is Docker's
 * grace period, to which servers fit their shutdown. The tail holds
 * any error report, and a subscriber's allowance rides out a long garbage collection.
 */
export const BASE_SETTINGS: Settings = {
  timeouts: {
    acquire: Infinity,
    prepare: 10_000,
    softStop: 10_000,
    forceStop: 5000,
    drain: 250,
    finalize: 5000,
  },
  capture: {
    tailBytes: 65_536,
    headBytes: 0,
    discard: false,
    overload: "stop",
    overloadTimeout: 30_000,
    subscriberBytes: 16 * 1024 * 1024,
  },
  tags: Object.freeze({}),
};

/**
 * Lays one capture setting over another. Asking to keep something ends an inherited `discard`.
 *
 * @param under - The inherited setting.
 * @param over - The validated fields that take precedence.
 * @returns The merged setting.
 */
export function mergeCapture(under: Capture, over: Optional<Capture>): Capture {
  const keeps = over.directory || over.tailBytes || over.headBytes;
  return { ...under, discard: under.discard && !keeps, ...over } as Capture;
}

/**
 * Lays options over settings, field by field, nested fields included.
 *
 * @param under - The inherited settings.
 * @param over - Validated options, which have no `undefined` fields.
 * @returns The merged settings. `stdin` and `input` replace each other.
 */
export function mergeSettings(under: Settings, over: CommandOptions): Settings {
  const merged: Record<string, unknown> = { ...under, ...over };
  for (const key of ["timeouts", "tags", "env", "privilege"] as const) {
    if (over[key]) merged[key] = Object.freeze({ ...under[key], ...over[key] });
  }
  if (over.capture) merged.capture = mergeCapture(under.capture, over.capture);
  if (over.stdin) merged.input = undefined;
  return merged as unknown as Settings;
}
