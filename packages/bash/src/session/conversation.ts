import type { CommandObserver, CommandRequest } from "@shell-next/core/driver";
import type { Conversation, DialectCommand } from "@shell-next/native";
import { createCommand } from "../command/create.js";
import { readExports } from "../syntax/declarations.js";
import { folderWord, type Shell, variableWord } from "./shell.js";

/** A name that Bash can hold as a variable. */
export const IDENTIFIER = /^[A-Za-z_]\w*$/;

/**
 * Recognizes an exported function.
 *
 * @param name - The name of an environment variable.
 * @returns Whether Bash reads its value as a function.
 */
export function isFunction(name: string): boolean {
  return name.startsWith("BASH_FUNC_");
}

/** The state operations of one Bash, none of which forks. */
export class BashConversation implements Conversation {
  /** Gives an EXIT trap somewhere to write. */
  readonly farewell = "\\builtin unset -f exec;\\exec </dev/null >/dev/null 2>&1;\\builtin exit\n";
  readonly #shell: Shell;
  /** Variables whose names Bash cannot hold, but passes on to every program. */
  readonly #passedOn: ReadonlyMap<string, string>;

  /**
   * Starts with an idle shell.
   *
   * @param shell - The shell.
   * @param env - The environment that it was started with.
   */
  constructor(shell: Shell, env: Readonly<Record<string, string>>) {
    this.#shell = shell;
    const isPassedOn = (name: string): boolean => !IDENTIFIER.test(name) && !isFunction(name);
    this.#passedOn = new Map(Object.entries(env).filter(([name]) => isPassedOn(name)));
  }

  /**
   * Makes the object for one command.
   *
   * @param request - The command.
   * @param observer - Hears how it goes.
   * @returns The object.
   */
  createCommand(request: CommandRequest, observer: CommandObserver): DialectCommand {
    return createCommand(this.#shell, request, observer);
  }

  /**
   * Changes the folder.
   *
   * @param path - The folder.
   */
  async chdir(path: string): Promise<void> {
    await this.#shell.line.ask(`builtin cd -- ${folderWord(path)}`);
  }

  /**
   * Exports or removes a variable.
   *
   * @param name - An identifier.
   * @param value - Its value, or undefined to remove it.
   */
  async setEnv(name: string, value: string | undefined): Promise<void> {
    await this.#shell.line.ask(`sn_set ${variableWord(name, value)}`);
  }

  /**
   * Reads the folder.
   *
   * @returns Its path, by the links that led there.
   */
  async getCwd(): Promise<string> {
    return (await this.#shell.line.ask("builtin pwd")).slice(0, -1);
  }

  /**
   * Reads an exported variable.
   *
   * @param name - Its name.
   * @returns Its value, if it has one.
   */
  async getEnv(name: string): Promise<string | undefined> {
    if (!IDENTIFIER.test(name)) return this.#passedOn.get(name);
    return readExports(await this.#shell.line.ask(`sn_get ${name}`)).get(name);
  }

  /**
   * Reads the exported variables.
   *
   * @returns All of them.
   */
  async getEnvironment(): Promise<Record<string, string>> {
    const declared = readExports(await this.#shell.line.ask("builtin declare -px"));
    return Object.fromEntries([...this.#passedOn, ...declared]);
  }

  /** Checks that the shell answers. */
  async ping(): Promise<void> {
    await this.#shell.line.ask("builtin");
  }

  /** Frees the script file and the probe. */
  release(): void {
    this.#shell.line.close();
    this.#shell.wire.close();
  }
}
