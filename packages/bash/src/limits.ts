import { CapabilityError, ConfigurationError } from "@shell-next/core";
import type { CommandRequest } from "@shell-next/core/driver";
import { phrase, verbatim } from "@shell-next/core/internal";
import { IDENTIFIER } from "./session/conversation.js";
import { needsLoader } from "./sudo/invocation.js";

/** Bytes in the longest argument or `NAME=value` that Linux passes to a program. */
const MAX_WORD_BYTES = 131_071;

/** Bytes in the longest argument list that Linux takes under its usual stack limit of 8 MiB. */
const MAX_LIST_BYTES = 2_097_152;

/** Bytes that each argument costs besides its text: a pointer and a NUL. */
const WORD_OVERHEAD_BYTES = 9;

/** Variables that Bash sets for itself, and that no command can be given. */
const BASH_OWN: readonly string[] = [
  "_",
  "BASHOPTS",
  "BASH_SOURCE",
  "BASH_VERSINFO",
  "PPID",
  "SHELLOPTS",
];

/**
 * Refuses what a terminal cannot be combined with.
 *
 * @param request - Any command.
 * @throws {CapabilityError} For an elevated command that needs its stdin.
 */
function checkTerminal(request: CommandRequest): void {
  if (!request.terminal || !request.elevation) return;
  if (needsLoader(request)) {
    throw new CapabilityError(
      phrase`In a terminal, only a ProcessCommand without env can be elevated: run bash -c or env as the program`,
    );
  }
}

/**
 * Refuses an argument list that the system would.
 *
 * @param request - The command.
 * @throws A `ConfigurationError` that names the limit.
 */
export function checkCommand(request: CommandRequest): void {
  checkTerminal(request);
  const { command } = request;
  if (command.kind === "script") return;
  let total = 0;
  for (const word of [command.executable, ...command.args]) {
    const size = Buffer.byteLength(word);
    total += size + WORD_OVERHEAD_BYTES;
    if (size > MAX_WORD_BYTES) {
      throw new ConfigurationError(
        phrase`An argument is too long: it has ${size} bytes, and the limit is ${MAX_WORD_BYTES}`,
      );
    }
  }
  if (total > MAX_LIST_BYTES) {
    throw new ConfigurationError(
      phrase`The argument list is too long: it takes ${total} bytes, and the limit is ${MAX_LIST_BYTES}`,
    );
  }
}

/**
 * Refuses a variable that Bash cannot hold, or that would keep every program from starting.
 *
 * @param name - Its name.
 * @param value - Its value, or undefined to remove it.
 * @throws A `ConfigurationError` that names the cause, and never the value.
 */
export function checkVariable(name: string, value: string | undefined): void {
  if (!IDENTIFIER.test(name) || BASH_OWN.includes(name) || name.startsWith("sn_")) {
    throw new ConfigurationError(
      phrase`Bash cannot set the variable ${JSON.stringify(name)}: a name is letters, digits and underscores, starts with no digit, and is none of ${verbatim(BASH_OWN.join(", "))} and sn_*`,
    );
  }
  if (value !== undefined && Buffer.byteLength(value) + name.length >= MAX_WORD_BYTES) {
    throw new ConfigurationError(
      phrase`The variable ${name} is too long: with its name, the limit is ${MAX_WORD_BYTES} bytes`,
    );
  }
}
