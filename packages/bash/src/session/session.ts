import { MainInterpreter, type PosixEnclosure, startInterpreter } from "@shell-next/native";
import type { LoadableState } from "../state/load.js";
import { greet } from "./greeting.js";
import type { Shell } from "./shell.js";
import { copyState } from "./state-transfer.js";

/**
 * A session's shells. One holds its state. Others run a terminal command or a detached one, or take over
 * from a shell that a guarded command has ended.
 */
export class BashSession {
  readonly enclosure: PosixEnclosure;
  readonly main: MainInterpreter;
  /** The environment that each of its shells starts with. */
  readonly #env: Readonly<Record<string, string>>;
  readonly #shells = new Set<Shell>();
  #shell: Shell;

  /**
   * Starts with one shell.
   *
   * @param shell - The shell.
   * @param env - The environment that it was started with.
   */
  constructor(shell: Shell, env: Readonly<Record<string, string>>) {
    this.enclosure = shell.interpreter.enclosure;
    this.main = new MainInterpreter(shell.interpreter);
    this.#env = env;
    this.#shell = shell;
    this.#shells.add(shell);
  }

  /** The shell that holds the session's state. */
  get shell(): Shell {
    return this.#shell;
  }

  /**
   * Makes the session depend on a shell, after `main.suspend()`.
   *
   * @param shell - The shell from before that, or its successor.
   */
  resume(shell: Shell): void {
    this.#shell = shell;
    this.main.resume(shell.interpreter);
  }

  /**
   * Starts one more Bash, in an OS session of its own.
   *
   * @param state - The state to give it.
   * @param terminal - The device that is to be its controlling terminal, if any.
   * @returns The shell, which is closed by `closeShell` or with the session.
   */
  async startShell(state: LoadableState, terminal?: string): Promise<Shell> {
    const wire = await this.enclosure.machine.openWire();
    const { file } = this.#shell.interpreter;
    const request = { file, args: [wire.requestPath], cwd: "/", env: this.#env, wire, terminal };
    const shell = await startInterpreter(this.enclosure, request)
      .then((interpreter) => greet(interpreter, wire))
      .catch((error) => {
        wire.close();
        throw error;
      });
    this.#shells.add(shell);
    await copyState(shell, state);
    return shell;
  }

  /**
   * Kills a shell that is no longer needed. What it started stays in the session.
   *
   * @param shell - The shell.
   */
  async closeShell(shell: Shell): Promise<void> {
    this.#shells.delete(shell);
    await shell.close();
  }

  /** Frees every shell, once the session's processes have been ended. */
  async close(): Promise<void> {
    await Promise.all([...this.#shells].map((shell) => this.closeShell(shell)));
  }
}
