import { isDeepStrictEqual } from "node:util";
import type { Backend } from "../contract/backend.js";
import { DESCRIBE, Described, type Description, maskFields } from "../diagnostics/inspect.js";
import { createMask } from "../diagnostics/mask.js";
import { ConfigurationError } from "../errors/families.js";
import { phrase, verbatim } from "../errors/phrase.js";
import { type Checkpoint, checkCheckpoint } from "./checkpoint.js";
import { type Command, checkCommand } from "./commands.js";
import { checkEnvironment, type Environment } from "./environment.js";
import { checkCapture, checkCommandOptions } from "./option-checks.js";
import type { Capture, CommandOptions, Optional } from "./options.js";
import { checkPassword } from "./privilege.js";
import type { SessionClass } from "./session.js";
import { BASE_SETTINGS, mergeCapture } from "./settings.js";
import {
  type Check,
  checkBoolean,
  checkDuration,
  checkPath,
  fieldsOf,
  listOf,
  oneOf,
  where,
} from "./validation.js";

/** The fields of a `SessionConfig`, which describes each. Only `backend` is required. */
export type SessionConfigInit = { backend: Backend } & {
  -readonly [Key in Exclude<
    keyof SessionConfig,
    "backend" | keyof Described | "equals" | "toJSON"
  >]?: (Key extends keyof WiderFields ? WiderFields[Key] : SessionConfig[Key]) | undefined;
};

/** The fields that may be given in more forms than they are stored in. */
interface WiderFields {
  capture: Optional<Capture>;
  cwd: string | URL;
}

/** Milliseconds to open and to close: enough for a cold PowerShell, and for a full stop sequence. */
const LIFECYCLE_TIMEOUTS = { startup: 30_000, shutdown: 10_000 } as const;

/** Accepts what a backend factory returns, and names the slip of not calling it. */
const checkBackend: Check<Backend> = where(
  "a backend, such as the result of bash()",
  (value: Backend | undefined) =>
    typeof value?.open === "function" && value.capabilities !== undefined,
);

/** Checks the fields of a configuration, each on its own. */
const checkFields: Check<SessionConfigInit> = fieldsOf<SessionConfigInit>({
  backend: checkBackend,
  cwd: checkPath,
  env: checkEnvironment,
  inheritEnv: checkBoolean,
  restore: checkCheckpoint,
  startup: listOf(checkCommand),
  defaults: checkCommandOptions,
  capture: checkCapture,
  concurrency: oneOf("reject", "queue"),
  closePolicy: oneOf("stop", "wait"),
  startupTimeout: checkDuration,
  shutdownTimeout: checkDuration,
  secrets: listOf((value, name) => {
    if (typeof value === "string") return value;
    throw new ConfigurationError(phrase`${verbatim(name)} must be a string`);
  }),
  sudoPassword: (value) => value as string,
  _sessionCls: where("a session class", (value) => typeof value === "function"),
});

/** How to open a session. It is read at open; `sudoPassword` and `secrets` again for each command. */
export class SessionConfig extends Described {
  backend: Backend;
  /** The first folder. Defaults to the host's. */
  cwd: string | undefined;
  /** Changes to the environment. An `undefined` value removes the variable. */
  env: Environment;
  /** Whether `env` is laid over the host's environment, or stands alone. */
  inheritEnv: boolean;
  /** The state to start from, in place of the host's. `cwd`, `env` and `startup` then apply to it. */
  restore: Checkpoint | undefined;
  /** Commands run at open, without `defaults`. No profile or rc file is read otherwise. */
  startup: readonly Command[];
  /** Options merged field by field under each call's. State operations ignore them. */
  defaults: CommandOptions;
  capture: Capture;
  /** What a second command meets: a `SessionBusyError`, or a first-in, first-out queue. */
  concurrency: "reject" | "queue";
  /** What closing does to a running command. `wait` lasts `shutdownTimeout`, and then stops it. */
  closePolicy: "stop" | "wait";
  /** Milliseconds to start the shell and run `startup`. */
  startupTimeout: number;
  /** Milliseconds that closing allows commands before it kills them. */
  shutdownTimeout: number;
  /** Values hidden in error messages, inspect output, diagnostics and recordings. */
  secrets: readonly string[];
  /** For elevated commands that have no provider. It reads back as bytes, and is checked when set. */
  declare sudoPassword: string | Uint8Array | undefined;
  /** The test injection point. */
  _sessionCls: SessionClass | undefined;

  /**
   * Validates and copies the fields.
   *
   * @param init - The fields, or another `SessionConfig`.
   * @throws {ConfigurationError} When a field is unknown or not valid.
   */
  constructor(init: SessionConfigInit) {
    super();
    const fields = checkFields(init, "config");
    this.backend = checkBackend(fields.backend, "config.backend");
    this.cwd = fields.cwd as string | undefined;
    this.env = fields.env ?? {};
    this.inheritEnv = fields.inheritEnv ?? true;
    this.restore = fields.restore;
    this.startup = fields.startup ?? [];
    this.defaults = fields.defaults ?? {};
    this.capture = mergeCapture(BASE_SETTINGS.capture, fields.capture ?? {});
    this.concurrency = fields.concurrency ?? "reject";
    this.closePolicy = fields.closePolicy ?? "stop";
    this.startupTimeout = fields.startupTimeout ?? LIFECYCLE_TIMEOUTS.startup;
    this.shutdownTimeout = fields.shutdownTimeout ?? LIFECYCLE_TIMEOUTS.shutdown;
    this.secrets = fields.secrets ?? [];
    this._sessionCls = fields._sessionCls;
    if (Symbol.asyncIterator in Object(this.defaults.input)) {
      throw new ConfigurationError(
        phrase`config.defaults.input cannot be a stream, which only one command could read`,
      );
    }
    // An own accessor survives `{ ...config }`, and no formatter reads it.
    let password: Uint8Array | undefined;
    Object.defineProperty(this, "sudoPassword", {
      enumerable: true,
      get: () => password?.slice(),
      set: (value) => {
        password = value == null ? undefined : checkPassword(value, "sudoPassword");
      },
    });
    this.sudoPassword = fields.sudoPassword;
  }

  /**
   * Compares by value, apart from `sudoPassword` and `_sessionCls`.
   *
   * @param other - Any value.
   * @returns Whether it is a `SessionConfig` for the same session.
   */
  equals(other: unknown): boolean {
    return other instanceof SessionConfig && isDeepStrictEqual(this.#identity(), other.#identity());
  }

  /**
   * Serializes for a log: no password, `secrets`, checkpoint, input, callback, stream or `_sessionCls`.
   *
   * @returns Plain data, in which any of `secrets` is masked.
   */
  toJSON(): Record<string, unknown> {
    return maskFields(JSON.parse(JSON.stringify(this.#shown())), this[DESCRIBE]().mask);
  }

  /**
   * Shows what `toJSON` does, with the names of variables and not their values.
   *
   * @returns The description.
   */
  [DESCRIBE](): Required<Description> {
    const { defaults, ...shown } = this.#shown();
    const names = { ...defaults, env: defaults.env && Object.keys(defaults.env) };
    const fields = { ...shown, env: Object.keys(this.env), defaults: names };
    return { label: "SessionConfig", fields, mask: createMask(secretsOf(this)) };
  }

  /**
   * Picks the fields that make two configurations the same.
   *
   * @returns Those fields.
   */
  #identity(): Record<string, unknown> {
    const { backend, sudoPassword, _sessionCls, ...fields } = this;
    const settings = JSON.parse(JSON.stringify(backend.settings ?? {}));
    return { backend: { name: backend.name, ...settings }, ...fields };
  }

  /**
   * Picks the fields that are safe and useful to show.
   *
   * @returns Those fields.
   */
  #shown(): { defaults: CommandOptions } {
    const { secrets, restore, ...fields } = this.#identity();
    const { input, signal, tee, privilege, ...defaults } = this.defaults;
    const request = privilege && { ...privilege, passwordProvider: undefined };
    return { ...fields, defaults: { ...defaults, tee: tee && true, privilege: request } };
  }
}

/**
 * Lists what a session must never show.
 *
 * @param config - Its configuration.
 * @returns A new list of its secrets and its password.
 */
export function secretsOf(config: SessionConfig): string[] {
  const password = config.sudoPassword as Uint8Array | undefined;
  return password ? [...config.secrets, Buffer.from(password).toString()] : [...config.secrets];
}
