import { type Check, checkName, checkText, listOf, refuse } from "@shell-next/core/internal";

/** Accepts a client's own arguments. */
export const checkArguments: Check<readonly string[]> = listOf(checkText);

/**
 * Checks a destination, a container or a user, which may come from data such as an inventory.
 *
 * @param value - What should be its name.
 * @param name - The argument, for the message.
 * @returns The name.
 * @throws A `ConfigurationError` if a client could read it as an option, or as more than one word.
 */
export function checkTarget(value: unknown, name: string): string {
  const target = checkName(value, name);
  return /^-|[\s\p{Cc}]/u.test(target)
    ? refuse(name, "a name with no space, control character or leading hyphen", value)
    : target;
}
