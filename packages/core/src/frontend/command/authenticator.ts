import type { Elevation } from "../../contract/command.js";
import { ConfigurationError, PrivilegeAuthenticationError } from "../../errors/families.js";
import { phrase } from "../../errors/phrase.js";
import {
  checkPassword,
  type PasswordProvider,
  type PrivilegeRequest,
} from "../../models/privilege.js";
import type { PrivilegeReport } from "../../models/reports.js";
import { onAbort } from "../../time/abort.js";
import { runInScope } from "../reentrancy.js";

/** The report of every command that asks for no elevation. */
export const INHERITED: PrivilegeReport = Object.freeze({
  requirement: "inherited",
  targetIdentity: null,
  authenticated: false,
  attempts: 0,
});

/** The command that a password is for. */
export interface PasswordOwner {
  /** Its claim on the shell, which a provider must not wait for. */
  readonly scope: object;
  /** Adds a value to those that its messages hide. */
  hide(secret: Uint8Array): void;
}

/** Hands one elevated command its passwords, within its attempt limit and its lifetime. */
export class Authenticator {
  readonly elevation: Elevation;
  readonly #owner: PasswordOwner;
  readonly #limit: number;
  readonly #ended: AbortController = new AbortController();
  #attempts: number = 0;
  #authenticated: boolean = false;

  /**
   * Picks the source of passwords: the request's provider, else the session's password as it is now.
   *
   * @param request - The merged request.
   * @param sudoPassword - The session's password, if any.
   * @param owner - The command.
   * @throws {ConfigurationError} When the request has no requirement, or is interactive with no source.
   */
  constructor(
    request: PrivilegeRequest,
    sudoPassword: string | Uint8Array | undefined,
    owner: PasswordOwner,
  ) {
    const {
      requirement,
      targetIdentity,
      interactive,
      passwordProvider,
      strictCleanup = false,
    } = request;
    if (!requirement)
      throw new ConfigurationError(phrase`privilege.requirement must be "inherited" or "elevated"`);
    let provider = interactive === false ? undefined : passwordProvider;
    if (!passwordProvider && sudoPassword !== undefined) provider = () => sudoPassword;
    if (interactive && !provider) {
      throw new ConfigurationError(
        phrase`privilege.interactive needs a passwordProvider, or config.sudoPassword`,
      );
    }
    this.elevation = {
      targetIdentity,
      strictCleanup,
      password: provider && (() => this.#ask(provider)),
    };
    this.#owner = owner;
    this.#limit = request.attempts ?? 1;
  }

  /** Notes that elevation was granted. */
  granted(): void {
    this.#authenticated = true;
  }

  /** Stops waiting for a provider that has not answered. */
  end(): void {
    this.#ended.abort();
  }

  /**
   * Reports on the request.
   *
   * @returns The report.
   */
  report(): PrivilegeReport {
    return {
      requirement: "elevated",
      targetIdentity: this.elevation.targetIdentity ?? null,
      authenticated: this.#authenticated,
      attempts: this.#attempts,
    };
  }

  /**
   * Asks for the next password.
   *
   * @param provider - Its source.
   * @returns The password, which is hidden from then on.
   * @throws {PrivilegeAuthenticationError} When the attempts are spent, or no valid password comes.
   */
  async #ask(provider: PasswordProvider): Promise<Uint8Array> {
    if (this.#attempts === this.#limit) {
      throw new PrivilegeAuthenticationError(
        phrase`the password was not accepted (attempts: ${this.#limit})`,
      );
    }
    const { signal } = this.#ended;
    const ask = (): Promise<unknown> =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        onAbort(signal, () => reject(signal.reason));
        const request = {
          attempt: ++this.#attempts,
          targetIdentity: this.elevation.targetIdentity,
          signal,
        };
        Promise.resolve(provider(request)).then(resolve, reject);
      });
    try {
      const password = checkPassword(
        await runInScope(this.#owner.scope, ask),
        "The provider's password",
      );
      this.#owner.hide(password);
      return password;
    } catch (cause) {
      // The provider's own message is left in `cause`, since it might quote the password.
      const why =
        cause instanceof ConfigurationError
          ? phrase`${cause}`
          : phrase`the password provider failed`;
      throw new PrivilegeAuthenticationError(why, { cause });
    }
  }
}
