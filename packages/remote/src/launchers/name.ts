import { createHash } from "node:crypto";

/** Hexadecimal digits of a digest that tell two lists of arguments apart. */
const DIGEST_DIGITS = 8;

/**
 * Names a machine for messages and for comparing configurations.
 *
 * @param title - The client, and the destination if that is known.
 * @param args - The client's other arguments. They may hold a token, so only a digest is shown.
 * @returns The name.
 */
export function nameOf(title: string, args: readonly string[]): string {
  if (args.length === 0) return title;
  const digest = createHash("sha256").update(JSON.stringify(args)).digest("hex");
  return `${title} (args ${digest.slice(0, DIGEST_DIGITS)})`;
}
