import { CommandStartupError, SessionStateError } from "@shell-next/core";
import type { CommandObserver, CommandRequest } from "@shell-next/core/driver";
import { phrase } from "@shell-next/core/internal";
import type { Conversation, DialectCommand, MainInterpreter } from "@shell-next/native";
import { createCommand } from "../command/create.js";
import { changingVariables, folderWord } from "../protocol/overrides.js";
import type { StoredState } from "../state/check.js";
import { readExports } from "../syntax/declarations.js";
import type { BashSession } from "./session.js";
import { readState } from "./state-transfer.js";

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

/** What the native driver asks of a Bash session. Of its state operations, only `checkpoint` forks. */
export class BashConversation implements Conversation {
  /** Gives an EXIT trap somewhere to write. */
  readonly farewell = "\\builtin unset -f exec;\\exec </dev/null >/dev/null 2>&1;\\builtin exit\n";
  readonly main: MainInterpreter;
  readonly #session: BashSession;
  /** Variables whose names Bash cannot hold, but passes on to every program. */
  readonly #passedOn: ReadonlyMap<string, string>;

  /**
   * Starts with an idle shell.
   *
   * @param session - The session.
   * @param env - The environment that it was started with.
   */
  constructor(session: BashSession, env: Readonly<Record<string, string>>) {
    this.main = session.main;
    this.#session = session;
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
    return createCommand(this.#session, request, observer);
  }

  /**
   * Changes the folder.
   *
   * @param path - The folder.
   */
  async chdir(path: string): Promise<void> {
    await this.#ask(`\\builtin cd -- ${folderWord(path)}`);
  }

  /**
   * Exports or removes a variable.
   *
   * @param name - An identifier.
   * @param value - Its value, or undefined to remove it.
   */
  async setEnv(name: string, value: string | undefined): Promise<void> {
    await this.#ask(changingVariables([[name, value]]));
  }

  /**
   * Reads the folder.
   *
   * @returns Its path, by the links that led there.
   */
  async getCwd(): Promise<string> {
    return (await this.#ask("\\builtin pwd")).slice(0, -1);
  }

  /**
   * Reads an exported variable.
   *
   * @param name - Its name.
   * @returns Its value, if it has one.
   */
  async getEnv(name: string): Promise<string | undefined> {
    if (!IDENTIFIER.test(name)) return this.#passedOn.get(name);
    return readExports(await this.#ask(`[[ ! -v ${name} ]]||\\builtin declare -p ${name}`)).get(
      name,
    );
  }

  /**
   * Reads the exported variables.
   *
   * @returns All of them.
   */
  async getEnvironment(): Promise<Record<string, string>> {
    const declared = readExports(await this.#ask("\\builtin declare -px"));
    return Object.fromEntries([...this.#passedOn, ...declared]);
  }

  /**
   * Reads the state, and changes none of it.
   *
   * @returns What a checkpoint holds.
   * @throws A `SessionStateError` if the shell could not write it out.
   */
  async checkpoint(): Promise<StoredState> {
    const { limits, traps, ...state } = await readState(this.#session.shell).catch((error) => {
      // Any other kind of error would break the session.
      throw error instanceof CommandStartupError ? new SessionStateError(phrase`${error}`) : error;
    });
    return state;
  }

  /** Checks that the shell answers. */
  async ping(): Promise<void> {
    await this.#ask("((1))");
  }

  /** Frees the shells' pipes and files. */
  async release(): Promise<void> {
    await this.#session.close();
  }

  /**
   * Runs a few builtins in the shell that holds the state.
   *
   * @param code - The code.
   * @returns What it printed.
   */
  #ask(code: string): Promise<string> {
    return this.#session.shell.requests.ask(code);
  }
}
