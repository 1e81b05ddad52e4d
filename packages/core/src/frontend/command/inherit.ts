import { Redactor, type SecretLists } from "../../diagnostics/redactor.js";
import { CapabilityError, ConfigurationError } from "../../errors/families.js";
import { verbatim } from "../../errors/phrase.js";
import { findHostDisplay, HostTerminal } from "../../input/host-terminal.js";
import type { Settings } from "../../models/settings.js";
import type { CommandHost } from "./host.js";

/**
 * Turns `terminal: "inherit"` into an ordinary terminal command whose input is the host's keyboard, so
 * that it works on every driver that has terminals, remote ones included.
 *
 * @param host - The session.
 * @param settings - The command's settings.
 * @param background - Whether it is a background job.
 * @param secrets - What to mask on the host's terminal.
 * @returns The settings to run it with, and the host's terminal unless the runtime does without one.
 * @throws {ShellError} For a background job, or when the host has no terminal.
 */
export function inheritTerminal(
  host: CommandHost,
  settings: Settings,
  background: boolean,
  secrets: SecretLists,
): [Settings, HostTerminal | undefined] {
  if (background) {
    const advice = "a background job cannot keep the host's terminal; use submit";
    throw new ConfigurationError(verbatim(`terminal: "inherit" is refused: ${advice}`));
  }
  const { usesHostTerminal = true } = host.runtime;
  const display = usesHostTerminal ? findHostDisplay() : undefined;
  if (usesHostTerminal && !display) {
    const advice = "use terminal: true with a plan, or input: process.stdin with tee: true";
    throw new CapabilityError(
      verbatim(`terminal: "inherit" is refused, as this program is not in a terminal: ${advice}`),
    );
  }
  const redactor = settings.capture.redact === false ? undefined : new Redactor(secrets);
  const terminal = display && new HostTerminal(display, host.clock, redactor);
  const replaced = {
    terminal: terminal?.size ?? true,
    input: terminal?.keyboard,
    stdin: undefined,
  };
  return [{ ...settings, ...replaced }, terminal];
}
