import { ConfigurationError, type Environment } from "@shell-next/core";
import { type Check, fieldsOf, phrase } from "@shell-next/core/internal";
import type { Machine } from "@shell-next/native";
import type { ClientCommand } from "../link/client.js";
import {
  checkLinkTimeout,
  DEFAULT_LINK_TIMEOUT_MS,
  defineMachine,
  type LinkOptions,
} from "../machine/machine.js";
import { checkArguments, checkTarget } from "./checks.js";
import { nameOf } from "./name.js";

/** What `ssh()` takes. */
export interface SshOptions extends LinkOptions {
  /** OpenSSH's own options, such as `["-p", "2222", "-i", keyPath]`. */
  readonly args?: readonly string[];
}

/** Accepts those options. */
const checkOptions: Check<SshOptions> = fieldsOf<SshOptions>({
  args: checkArguments,
  linkTimeout: checkLinkTimeout,
});

/** Options that come first, since OpenSSH keeps the first value: never prompt, and run only our command. */
const FIXED_OPTIONS: readonly string[] = ["-o", "BatchMode=yes", "-o", "RemoteCommand=none"];

/**
 * Options that come last, for a terminal's connection. `-T` undoes a `-t` of the user's, which would
 * turn `-tt` into one that needs a terminal here. No key is an escape, and no port is forwarded twice.
 */
const TERMINAL_OPTIONS: readonly string[] = [
  "-T",
  "-tt",
  "-e",
  "none",
  "-o",
  "ClearAllForwardings=yes",
];

/** What the stock `ssh_config` of Debian, Red Hat or macOS sends with `SendEnv`, and what goes with a terminal. */
const SENT_BY_DEFAULT = /^(?:LANG|LANGUAGE|LC_\w+|XMODIFIERS|COLORTERM|NO_COLOR|TERM)$/;

/**
 * Makes the client's environment.
 *
 * @returns The changes that keep the host's variables at home, and a jump host from prompting.
 */
function clientEnvironment(): Environment {
  const hidden = Object.keys(process.env).filter((name) => SENT_BY_DEFAULT.test(name));
  const removals = Object.fromEntries(hidden.map((name) => [name, undefined]));
  return { ...removals, SSH_ASKPASS_REQUIRE: "never" };
}

/**
 * Quotes a word for the login shell, which may be sh, csh or fish.
 *
 * @param word - The word.
 * @returns It, in single quotes.
 * @throws A `ConfigurationError` for a character that those shells do not read alike.
 */
function quoteForLogin(word: string): string {
  if (!/['\\!\n]/.test(word)) return `'${word}'`;
  throw new ConfigurationError(
    phrase`Over SSH, option executable cannot hold a quote, a backslash, an exclamation mark or a line break`,
  );
}

/**
 * Names a host that the system's OpenSSH client reaches, without I/O. Its config files, agent, jump
 * hosts and host-key checks apply as usual.
 *
 * @param destination - `[user@]host`, an `ssh://` address, or an alias from the config.
 * @param options - More for the client.
 * @returns The value for `bash({ machine })`.
 * @throws A `ConfigurationError` for a destination that could be an option, or an unknown or invalid option.
 */
export function ssh(destination: string, options: SshOptions = {}): Machine {
  checkTarget(destination, "ssh(): destination");
  const checked = checkOptions(options, "ssh()");
  const { args = [], linkTimeout = DEFAULT_LINK_TIMEOUT_MS } = checked;
  // With this, a client on a dead link ends by itself even if the host has been killed.
  const keepAlive = ["-o", `ServerAliveInterval=${Math.ceil(linkTimeout / 1000)}`];
  const commandWith =
    (mode: readonly string[]) =>
    (command: readonly string[]): ClientCommand => {
      const line = `exec ${command.map(quoteForLogin).join(" ")}`;
      return {
        argv: ["ssh", ...FIXED_OPTIONS, ...args, ...keepAlive, ...mode, "--", destination, line],
        env: clientEnvironment(),
      };
    };
  const name = nameOf(`ssh ${destination}`, args);
  return defineMachine(name, checked, commandWith(["-T"]), commandWith(TERMINAL_OPTIONS));
}
