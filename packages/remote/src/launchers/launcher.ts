import { basename } from "node:path";
import { checkName, fieldsOf } from "@shell-next/core/internal";
import type { Machine } from "@shell-next/native";
import { checkLinkTimeout, defineMachine, type LinkOptions } from "../machine/machine.js";
import { checkArguments } from "./checks.js";
import { nameOf } from "./name.js";

/**
 * Names a machine that is reached through any program, without I/O.
 *
 * @param argv - A prefix that runs the words after it with its standard streams attached and no
 *   terminal, such as `["kubectl", "exec", "-i", "pod", "--"]`.
 * @param options - The link's options.
 * @returns The value for `bash({ machine })`.
 * @throws A `ConfigurationError` for an empty prefix, or an unknown or invalid option.
 */
export function launcher(argv: readonly string[], options: LinkOptions = {}): Machine {
  const prefix = checkArguments(argv, "launcher(): argv");
  const program = checkName(prefix[0], "launcher(): argv[0]");
  const checked = fieldsOf<LinkOptions>({ linkTimeout: checkLinkTimeout })(options, "launcher()");
  return defineMachine(nameOf(basename(program), prefix.slice(1)), checked, (command) => ({
    argv: [...prefix, ...command],
  }));
}
