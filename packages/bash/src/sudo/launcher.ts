import type { MachineConnection } from "@shell-next/native";
import type { Invocation } from "./invocation.js";
import type { OutputGate } from "./output-gate.js";
import { unexpectedReauthentication } from "./refusals.js";
import type { SudoProcess } from "./stop.js";
import type { Sudo } from "./sudo.js";

/** The status with which sudo refuses. */
const REFUSED: number = 1;

/** What a launcher needs of its command. */
export interface LaunchSite {
  readonly sudo: Sudo;
  readonly machine: MachineConnection;
  readonly gate: OutputGate;
  readonly hasTerminal: boolean;
  /** Is called just before each try. `isGranted` is false when sudo may still refuse. */
  starting(isGranted: boolean): void;
  /** Waits until the gate has seen the output written so far. */
  flush(): Promise<void>;
}

/** Runs the command through sudo, in whichever way the negotiation found. */
export class Launcher {
  /** The sudo that was last given the command, unless it was seen to refuse. */
  running: SudoProcess | undefined;
  readonly #site: LaunchSite;

  /**
   * Runs nothing yet.
   *
   * @param site - The command.
   */
  constructor(site: LaunchSite) {
    this.#site = site;
  }

  /**
   * Runs the command where sudo is expected to need no password.
   *
   * @param invocation - How to ask for it.
   * @returns Its status.
   * @throws {PrivilegeExecutionError} When sudo wanted one after all.
   */
  async withTicket(invocation: Invocation): Promise<number> {
    const { sudo, gate, flush } = this.#site;
    const code = await this.#run(invocation, true);
    // A Bash was started a moment ago in the same way, so its status is the script's.
    if (code !== REFUSED || invocation.program === undefined) return code;
    await flush();
    if (gate.said === undefined) return code;
    const sample = await sudo.sampleRefusal();
    if (sample.code === 0 || gate.said !== sample.text) return code;
    this.running = undefined;
    throw unexpectedReauthentication();
  }

  /**
   * Tries a program without a ticket.
   *
   * @param invocation - How to ask for it.
   * @returns Its status, or undefined if sudo wanted a password for it.
   */
  async ifExempt(invocation: Invocation): Promise<number | undefined> {
    const { sudo, gate, flush } = this.#site;
    const sample = await sudo.sampleRefusal();
    gate.expectRefusal(sample.text);
    const code = await this.#run(invocation, false);
    await flush();
    if (code !== REFUSED || gate.said !== sample.text) return code;
    this.running = undefined;
    gate.discard();
    return undefined;
  }

  /**
   * Runs the command where sudo keeps no ticket. The password is sent only once sudo has asked for
   * it, and the command's input only after that.
   *
   * @param invocation - How to ask for it.
   * @param password - One that sudo has accepted more than once, if it has taken any.
   * @returns Its status.
   * @throws {PrivilegeExecutionError} In a terminal, where all input is the command's.
   */
  async withPassword(invocation: Invocation, password: Uint8Array | undefined): Promise<number> {
    const { sudo, machine, gate, flush, hasTerminal } = this.#site;
    if (hasTerminal || !password) throw unexpectedReauthentication();
    const pipe = await machine.openInput();
    void gate.expectPrompt(sudo.prompt).then(async () => {
      await flush();
      gate.discard();
      await pipe.write(Buffer.concat([password, Buffer.from("\n")]));
      pipe.close();
    });
    try {
      return await this.#run(invocation, true, pipe.path);
    } finally {
      pipe.release();
    }
  }

  /**
   * Gives sudo the command.
   *
   * @param invocation - How to ask for it.
   * @param isGranted - Whether sudo is expected to run it.
   * @param passwordPath - Where sudo reads a password, if it is to.
   * @returns The status.
   */
  #run(invocation: Invocation, isGranted: boolean, passwordPath?: string): Promise<number> {
    const { sudo, starting } = this.#site;
    starting(isGranted);
    let started!: (pid: number | undefined) => void;
    const pid = new Promise<number | undefined>((resolve) => {
      started = resolve;
    });
    const ended = sudo
      .run(invocation.words, started, passwordPath)
      .finally(() => started(undefined));
    this.running = { pid, ended };
    return ended;
  }
}
