import { createHash } from "node:crypto";
import type { Environment } from "@shell-next/core";
import { MASKED } from "@shell-next/core/internal";
import type { Bindings } from "../placeholders/bindings.js";
import { hasPlaceholder, PLACEHOLDER } from "../placeholders/placeholder.js";

/**
 * The folder, under `cwd`, and the variables, under `$NAME`, that came with one call. A replay does not
 * require them. It binds placeholders from them, and tells equal commands in a pool apart by them.
 */
export type Hints = Readonly<Record<string, string>>;

/** Hex digits of a digest: enough to tell jobs apart, and too few to give a variable's value away. */
const DIGEST_LENGTH: number = 4;

/**
 * Lists what the app gave with a call.
 *
 * @param given - The folder and variables of a command, a session or a state operation.
 * @returns The hints, without the variables that the app only passed on from the host.
 */
export function hintsOf(given: { cwd?: string | undefined; env?: Environment | undefined }): Hints {
  const hints: Record<string, string> = given.cwd === undefined ? {} : { cwd: given.cwd };
  for (const [name, value] of Object.entries(given.env ?? {})) {
    if (value !== undefined && value !== process.env[name]) hints[`$${name}`] = value;
  }
  return hints;
}

/**
 * Shortens a value to something that can be compared but not read.
 *
 * @param value - The value.
 * @returns Text such as `#1f3a`.
 */
function digest(value: string): string {
  return `#${createHash("sha256").update(value).digest("hex").slice(0, DIGEST_LENGTH)}`;
}

/**
 * Leaves of a template only what it takes to find its placeholders, since a variable can hold a password.
 *
 * @param template - The template.
 * @returns Its placeholders and the punctuation next to them, with `***` for the rest.
 */
function outline(template: string): string {
  const hide = (text: string): string => text.replace(/^(\W?).*?(\W?)$/s, `$1${MASKED}$2`);
  return template
    .split(PLACEHOLDER)
    .map((part, index) => (index % 2 || /^\W?$/.test(part) ? part : hide(part)))
    .join("");
}

/**
 * Picks the hints that a recording keeps.
 *
 * @param hints - What the app gave.
 * @param rewrite - Hides secrets and puts placeholders in.
 * @param pooled - Whether the session is one of a pool.
 * @returns The outline of those with a placeholder and, in a pool, a digest of each other; or undefined for none.
 */
export function writeHints(
  hints: Hints,
  rewrite: (text: string) => string,
  pooled: boolean,
): Hints | undefined {
  const kept = Object.entries(hints).flatMap(([name, value]) => {
    const template = rewrite(value);
    if (hasPlaceholder(template)) return [[name, outline(template)]];
    return pooled ? [[name, digest(template)]] : [];
  });
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

/**
 * Measures how far a call is from a recorded one.
 *
 * @param recorded - The recorded call's hints.
 * @param actual - This call's.
 * @param bindings - The values of placeholders.
 * @returns How many recorded hints differ, or would need a placeholder to change.
 */
export function countDifferences(recorded: Hints = {}, actual: Hints, bindings: Bindings): number {
  return Object.entries(recorded).filter(([name, hint]) => {
    const value = actual[name] ?? "";
    if (!hasPlaceholder(hint)) return hint !== digest(value);
    const { differsAt, rebinds } = bindings.compare([hint], [value], { wildcards: true });
    return differsAt >= 0 || rebinds;
  }).length;
}

/**
 * Binds the placeholders in a recorded call's hints, where this call's fit them.
 *
 * @param recorded - The recorded call's hints.
 * @param actual - This call's.
 * @param bindings - The values of placeholders.
 */
export function bindHints(recorded: Hints = {}, actual: Hints, bindings: Bindings): void {
  for (const [name, hint] of Object.entries(recorded))
    bindings.bind([hint], [actual[name] ?? ""], { wildcards: true });
}
