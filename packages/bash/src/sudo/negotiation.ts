import { posix } from "node:path";
import type { Elevation } from "@shell-next/core/driver";
import type { Invocation } from "./invocation.js";
import type { Launcher } from "./launcher.js";
import { NOT_IN_SUDOERS, passwordNeeded, refusal, unexpectedReauthentication } from "./refusals.js";
import type { Answer, Reply, Sudo } from "./sudo.js";

/** What the checks of an invocation found. */
interface Permission {
  readonly invocation: Invocation;
  /** Whether any of them asked for a password. */
  readonly wasAsked: boolean;
}

/** Finds out what sudo needs for one command, gives it that, and has the command run. */
export class Negotiation {
  readonly #sudo: Sudo;
  readonly #launcher: Launcher;
  readonly #source: Elevation["password"];
  /** The last password that was given, which is the right one once authentication is over. */
  #password: Uint8Array | undefined;

  /**
   * Calls nothing yet.
   *
   * @param sudo - Makes the calls.
   * @param launcher - Runs the command.
   * @param source - Gives the passwords, if there may be any.
   */
  constructor(sudo: Sudo, launcher: Launcher, source: Elevation["password"]) {
    this.#sudo = sudo;
    this.#launcher = launcher;
    this.#source = source;
  }

  /**
   * Runs the command, after an authentication phase if sudo needs one.
   *
   * @param wanted - How to ask for it.
   * @returns Its status.
   * @throws {ShellError} When it did not run.
   */
  async run(wanted: Invocation): Promise<number> {
    const launcher = this.#launcher;
    let permission = await this.#check(wanted);
    const wasListed = permission !== undefined;
    let code: number | undefined;
    if (permission) {
      if (await this.#hasTicket(permission)) return launcher.withTicket(permission.invocation);
      code = await this.#tryExemption(permission.invocation);
    }
    if (code !== undefined) return code;

    await this.#authenticate();
    permission = await this.#check(wanted);
    if (!permission) throw unexpectedReauthentication();
    const { invocation } = permission;
    if (await this.#hasTicket(permission)) return launcher.withTicket(invocation);
    // sudo keeps no ticket, as under timestamp_timeout=0.
    if (!wasListed) code = await this.#tryExemption(invocation);
    return code ?? launcher.withPassword(invocation, this.#password);
  }

  /**
   * Answers one call with the password that sudo has accepted, if there is one.
   *
   * @returns An answer that ends the call at a second prompt, which a one-time password leads to.
   */
  repeatPassword(): Answer {
    const passwords = [this.#password];
    return async () => passwords.pop();
  }

  /**
   * Makes a call with no new password.
   *
   * @param words - Its arguments.
   * @returns Its reply, or undefined if it needed a new password.
   */
  async #askAgain(words: string): Promise<Reply | undefined> {
    const reply = await this.#sudo.ask(words, this.repeatPassword());
    return reply.prompts > (this.#password ? 1 : 0) ? undefined : reply;
  }

  /**
   * Asks sudo whether it would run the command.
   *
   * @param invocation - How to ask for it.
   * @returns The way that it allows, or undefined if it will not say without a new password.
   * @throws {ShellError} When it would not.
   */
  async #check(invocation: Invocation): Promise<Permission | undefined> {
    const { fallback } = invocation;
    let wasAsked = false;
    for (const { words, shows } of invocation.checks) {
      const reply = (await this.#askAgain(words)) ?? (await this.#findRefusal(words));
      if (!reply) return undefined;
      wasAsked ||= reply.prompts > 0;
      if (reply.code === 0 && (shows?.test(reply.text) ?? true)) continue;
      if (fallback?.after.test(reply.text)) return this.#check(fallback.invocation);
      throw refusal(reply, invocation.description);
    }
    return { invocation, wasAsked };
  }

  /**
   * Looks for a refusal behind a request for a password. sudo asks for one even before it refuses
   * to run a command, but may list that command without.
   *
   * @param words - The arguments of the call that asked.
   * @returns The failed listing, if there is one.
   */
  async #findRefusal(words: string): Promise<Reply | undefined> {
    const listing = words.startsWith("-l") ? undefined : await this.#askAgain(`-l ${words}`);
    return listing?.code ? listing : undefined;
  }

  /**
   * Tells whether the command will need no password. One NOPASSWD rule lets a user ask about any
   * program without one, whereas `-v` wants a ticket unless every rule is NOPASSWD.
   *
   * @param permission - What the checks found.
   * @returns Whether that is certain.
   * @throws {PrivilegeExecutionError} When sudo no longer takes the password that it took before.
   */
  async #hasTicket(permission: Permission): Promise<boolean> {
    if (permission.wasAsked) return false;
    if (permission.invocation.program === undefined) return true;
    const reply = await this.#askAgain("-v");
    if (this.#password && reply?.code !== 0) throw unexpectedReauthentication();
    return reply?.prompts === 0;
  }

  /**
   * Tries a program that may have a NOPASSWD rule, which nothing but a try can show. Where PAM would
   * count a refusal as a failed login, it is tried only if some such rule could be for it.
   *
   * @param invocation - How to ask for it.
   * @returns Its status, or undefined if it needs a password.
   */
  async #tryExemption(invocation: Invocation): Promise<number | undefined> {
    const { program } = invocation;
    if (program === undefined) return undefined;
    const listing = (await this.#sudo.ask("-l", this.repeatPassword())).text;
    const exempt = [...listing.matchAll(/NOPASSWD:.*(\n {8}.*)*/g)]
      .map(([rules]) => rules)
      .join("\n");
    const mayBeExempt =
      exempt.includes(posix.basename(program)) ||
      /\bALL\b|[*?[^]|\/(,|$)/m.test(exempt) ||
      /!authenticate/.test(listing);
    const isCounted = /[^!]noninteractive_auth/.test(listing);
    return isCounted && !mayBeExempt ? undefined : this.#launcher.ifExempt(invocation);
  }

  /**
   * Gets the shell a ticket. sudo is run again when it gives up before the caller's attempts are spent.
   *
   * @throws {PrivilegeError} When no password is accepted, or sudo refuses the user.
   */
  async #authenticate(): Promise<void> {
    const source = this.#source;
    const answer: Answer = async () => {
      this.#password = await source?.();
      return this.#password;
    };
    for (;;) {
      const reply = await this.#sudo.ask("-v", answer);
      if (reply.code === 0) return;
      if (reply.prompts === 0 || NOT_IN_SUDOERS.test(reply.text)) throw refusal(reply);
      if (!source) throw passwordNeeded();
    }
  }
}
