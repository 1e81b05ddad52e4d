import type { MachineConnection } from "@shell-next/native";
import { quote } from "../syntax/quote.js";
import { DETACHED, type StepResult, type Steps, TO_COMMAND, TO_HOST } from "./steps.js";

/** Gives the answer to a prompt, or undefined to end the call there. A rejection also ends it. */
export type Answer = () => Promise<Uint8Array | undefined>;

/** How a call that was free to ask for a password ended. */
export interface Reply extends StepResult {
  /** How many times it asked. */
  readonly prompts: number;
}

/** Makes sudo's messages English, so that the host can read them. */
const ENGLISH = "\\builtin export LC_ALL=C;";

/** Calls sudo for one target user, in the steps of one command. */
export class Sudo {
  /** Code that each call runs first, in its own subshell. */
  setup = "";
  readonly #steps: Steps;
  readonly #machine: MachineConnection;
  readonly #target: string;
  /** The id of the sudo that may be about to ask for a password, or is waiting for one. */
  #asking: number | undefined;

  /**
   * Calls nothing yet.
   *
   * @param steps - The shell.
   * @param machine - Where it runs.
   * @param user - The target user, if not root.
   */
  constructor(steps: Steps, machine: MachineConnection, user: string | undefined) {
    this.#steps = steps;
    this.#machine = machine;
    this.#target = user === undefined ? "" : ` -u ${quote(user)}`;
  }

  /** What sudo asks for a password with. */
  get prompt(): string {
    return this.#steps.prompt;
  }

  /**
   * Makes a call that runs no command of the user's, and answers its prompts over a private pipe.
   * This is also how to learn that a password is needed: under `noninteractive_auth`, PAM counts
   * a `sudo -n` that needs one as a failed login.
   *
   * @param words - Its arguments.
   * @param answer - Gives the passwords.
   * @returns How it ended, and what it said, in English.
   * @throws What `answer` rejects with.
   */
  async ask(words: string, answer: Answer): Promise<Reply> {
    const steps = this.#steps;
    const pipe = await this.#machine.openInput();
    let prompts = 0;
    let answering: Promise<void> | undefined;
    const respond = async (): Promise<void> => {
      let password: Uint8Array | undefined;
      try {
        password = await answer();
      } finally {
        if (password) void pipe.write(Buffer.concat([password, Buffer.from("\n")]));
        else await this.abandon().then(() => pipe.close());
      }
    };
    try {
      const call = this.#call(`-S -p '${steps.prompt}' ${words}`, ENGLISH);
      const result = await steps.run(`${call} ${TO_HOST} <${quote(pipe.path)}`, {
        started: (pid) => {
          this.#asking = pid;
        },
        prompted() {
          prompts += 1;
          answering = respond();
          answering.catch(() => {});
        },
      });
      this.#asking = undefined;
      await answering;
      return { ...result, prompts };
    } finally {
      this.#asking = undefined;
      pipe.release();
    }
  }

  /**
   * Kills a sudo that may be waiting for a password. PAM would count the end of its input, or any
   * signal that it can catch, as a wrong password, and a few of those lock the account.
   */
  async abandon(): Promise<void> {
    const pid = this.#asking;
    if (pid !== undefined) await Promise.allSettled([this.#machine.signal([[pid, "SIGKILL"]])]);
  }

  /**
   * Gets a sample of how `sudo -n` refuses for want of a password, in the session's language.
   *
   * @returns That, or a status of 0 if this user never needs one.
   */
  sampleRefusal(): Promise<StepResult> {
    return this.#steps.run(`${this.#call("-n -k -v", "")} ${TO_HOST}`);
  }

  /**
   * Runs the command, on its own streams.
   *
   * @param words - The arguments after sudo's own way of getting a password.
   * @param started - Hears sudo's process id.
   * @param passwordPath - A pipe that sudo reads to its end before the command's input, where it
   *   keeps no ticket. Without one, it may not ask.
   * @returns The status.
   */
  async run(words: string, started: (pid: number) => void, passwordPath?: string): Promise<number> {
    const steps = this.#steps;
    // sudo reads a password a byte at a time, so it leaves all that follows for the command.
    const feed = (path: string): string =>
      `< <(\\builtin exec cat -- ${quote(path)} - ${DETACHED})`;
    const all = passwordPath
      ? `-S -p '${steps.prompt}' ${words} ${feed(passwordPath)}`
      : `-n ${words}`;
    return (await steps.run(`${this.#call(all, "")} ${TO_COMMAND}`, { started })).code;
  }

  /**
   * Writes a call. `exec` passes over functions, and leaves the shell as sudo's parent.
   *
   * @param words - Its arguments.
   * @param language - Code that sets the language, if any.
   * @returns A subshell.
   */
  #call(words: string, language: string): string {
    const before = this.#steps.reportPid + this.setup + language;
    return `(${before}\\builtin exec sudo${this.#target} ${words})`;
  }
}
