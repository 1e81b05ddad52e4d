import { basename } from "node:path";
import { type Check, checkName, fieldsOf } from "@shell-next/core/internal";
import type { Machine } from "@shell-next/native";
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
  return defineMachine(nameOf(title, args), checked, (command) => ({
    argv: [engine, ...args, "exec", "-i", ...asUser, name, ...command],
  }));
}
