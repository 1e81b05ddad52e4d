import { win32 } from "node:path";
import { CommandStartupError } from "@shell-next/core";
import type { CommandRequest } from "@shell-next/core/driver";
import { phrase } from "@shell-next/core/internal";
import { findVariable, type LaunchState, mergeEnvironment } from "@shell-next/native";
import type { ProcessState } from "@shell-next/windows-job";
import { setStatement } from "../syntax/statement.js";
import type { CmdShell } from "./shell.js";

/**
 * One command's own folder and variables. They are set and then put back, since `endlocal` would
 * also undo the changes that a script makes on purpose.
 */
export class Overrides {
  /** The state in which the command will run. */
  readonly during: LaunchState;
  readonly #shell: CmdShell;
  readonly #before: ProcessState;
  readonly #request: CommandRequest;

  /**
   * Notes the state to come back to, and changes nothing yet.
   *
   * @param shell - The idle shell.
   * @param request - The command.
   * @throws {CommandStartupError} When something that would be replaced could not be put back.
   */
  constructor(shell: CmdShell, request: CommandRequest) {
    this.#shell = shell;
    this.#request = request;
    this.#before = shell.state();
    const { cwd, variables } = this.#before;
    this.during = {
      cwd: win32.resolve(cwd, request.cwd ?? "."),
      env: mergeEnvironment(Object.fromEntries(variables), request.env ?? {}, true),
    };
    try {
      for (const [name, value] of Object.entries(request.env ?? {})) {
        const present = findVariable(variables, name)?.[1];
        if (present !== value) setStatement(name, present);
      }
    } catch (cause) {
      throw new CommandStartupError(phrase`option env could not be undone. ${cause}`, { cause });
    }
  }

  /**
   * Makes the changes. The folder comes first, so that nothing is changed when it is missing.
   *
   * @returns Why the command cannot start, if it cannot.
   */
  async apply(): Promise<CommandStartupError | undefined> {
    const { cwd, env = {} } = this.#request;
    if (cwd !== undefined && !(await this.#shell.enter(this.during.cwd))) {
      return new CommandStartupError(phrase`cmd cannot enter the folder ${cwd}`);
    }
    for (const [name, value] of Object.entries(env)) await this.#set(name, value);
    return undefined;
  }

  /**
   * Puts back what `apply` replaced.
   *
   * @returns A promise that rejects when the shell is left in another state.
   */
  async restore(): Promise<void> {
    const { cwd, env = {}, guarded } = this.#request;
    // Damage to the protocol's variables is otherwise found by the next command, too late to undo.
    if (guarded) this.#shell.state();
    for (const name of Object.keys(env)) {
      const [spelling = name, value] = findVariable(this.#before.variables, name) ?? [];
      await this.#set(spelling, value);
    }
    if (cwd !== undefined) await this.#shell.chdir(this.#before.cwd);
  }

  /**
   * Sets a variable unless it has that value, as most do in a copy of the host's environment.
   *
   * @param name - The variable.
   * @param value - Its value, or undefined to remove it.
   * @returns A promise that resolves once it is so.
   */
  async #set(name: string, value: string | undefined): Promise<void> {
    if (this.#shell.getEnv(name) !== value) await this.#shell.setEnv(name, value);
  }
}
