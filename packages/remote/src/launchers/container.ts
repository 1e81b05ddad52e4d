import { basename } from "node:path";
import { type Check, checkName, fieldsOf } from "@shell-next/core/internal";
import type { Machine } from "@shell-next/native";
import type { ClientCommand } from "../link/client.js";
import { checkLinkTimeout, defineMachine, type LinkOptions } from "../machine/machine.js";
import { checkArguments, checkTarget } from "./checks.js";
import { nameOf } from "./name.js";

/** What `container()` takes. */
export interface ContainerOptions extends LinkOptions {
  /** `docker`, `podman`, or the path of either. Defaults to `docker`. */
  readonly engine?: string;
  /** The engine's own arguments, which go before `exec`, such as `["--context", "staging"]`. */
  readonly args?: readonly string[];
  /** Who runs the shell, as `name`, `uid` or `uid:gid`. Defaults to the container's user. */
  readonly user?: string;
}

/** Asks podman for a terminal, from which no keys detach. */
const TERMINAL_OPTIONS: readonly string[] = ["-t", "--detach-keys="];

/** Accepts those options. */
const checkOptions: Check<ContainerOptions> = fieldsOf<ContainerOptions>({
  engine: checkName,
  args: checkArguments,
  user: checkTarget,
  linkTimeout: checkLinkTimeout,
});

/**
 * Names a running container, without I/O.
 *
 * @param name - Its name or id.
 * @param options - Which engine, and which user.
 * @returns The value for `bash({ machine })`.
 * @throws A `ConfigurationError` for a name that could be an option, or an unknown or invalid option.
 */
export function container(name: string, options: ContainerOptions = {}): Machine {
  checkTarget(name, "container(): name");
  const checked = checkOptions(options, "container()");
  const { engine = "docker", args = [], user } = checked;
  const asUser = user === undefined ? [] : [`--user=${user}`];
  const title = [basename(engine), "exec", ...asUser, name].join(" ");
  const commandWith =
    (mode: readonly string[]) =>
    (command: readonly string[]): ClientCommand => ({
      argv: [engine, ...args, "exec", "-i", ...mode, ...asUser, name, ...command],
    });
  // Docker refuses to make a terminal unless its own input is one.
  const inTerminal = basename(engine).startsWith("podman")
    ? commandWith(TERMINAL_OPTIONS)
    : undefined;
  return defineMachine(nameOf(title, args), checked, commandWith([]), inTerminal);
}
