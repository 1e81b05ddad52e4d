import type { SecretLists } from "./redactor.js";

/** What a session must not show. Its commands share these lists, and so what is compiled from them. */
export class SessionSecrets {
  readonly #added: string[] = [];
  readonly #known = new Set<string>();
  #configured: readonly string[] = [];

  /**
   * Adds a secret that was found at run time. Running commands hide it too.
   *
   * @param secret - The value.
   */
  add(secret: string): void {
    if (!this.#known.has(secret)) this.#added.push(secret);
    this.#known.add(secret);
  }

  /**
   * Lists the secrets.
   *
   * @param configured - Those that the caller's configuration has now, in a list that will not change.
   * @returns Those and the added ones.
   */
  lists(configured: readonly string[]): SecretLists {
    const last = this.#configured;
    if (last.length !== configured.length || last.some((secret, at) => secret !== configured[at]))
      this.#configured = configured;
    return [this.#configured, this.#added];
  }
}
