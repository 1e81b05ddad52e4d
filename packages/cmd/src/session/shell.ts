import { SessionProtocolError, SessionStartupError, SessionStateError } from "@shell-next/core";
import type { Containment } from "@shell-next/core/driver";
import { phrase, verbatim } from "@shell-next/core/internal";
import { findVariable, type Interpreter, systemProgram } from "@shell-next/native";
import type {
  ProcessState,
  StateReader,
  WindowsEnclosure,
  WindowsScope,
} from "@shell-next/windows-job";
import { cdStatement, RESERVED_NAME, type Statement, setStatement } from "../syntax/statement.js";
import { Control } from "./control.js";
import { provideHelper } from "./helpers.js";
import { sendUnicode } from "./unicode.js";

/**
 * Lists the variables that cmd starts with, because no control line could carry their values.
 *
 * @param folder - The private folder.
 * @returns The variables.
 */
export function protocolVariables(folder: string): Record<string, string> {
  return { sn_folder: folder, sn_lf: "\n" };
}

/** One live cmd.exe: its folder, its environment, and the statements that change them. */
export class CmdShell {
  readonly interpreter: Interpreter<WindowsEnclosure>;
  readonly control: Control;
  /** The processes of the latest command. */
  scope!: WindowsScope;
  #runsProgram = false;
  readonly #readState: StateReader;
  #known: { readonly finished: number; readonly state: ProcessState } | undefined;

  /**
   * Takes charge of an interpreter.
   *
   * @param interpreter - A cmd.exe that is waiting for a command.
   * @param readState - Reads its state from outside: what `set` prints cannot be parsed exactly.
   */
  constructor(interpreter: Interpreter<WindowsEnclosure>, readState: StateReader) {
    this.interpreter = interpreter;
    this.control = new Control(interpreter);
    this.#readState = readState;
    this.beginCommand(false);
  }

  /**
   * Counts what the shell starts from now on as a new command's.
   *
   * @param isProgram - Whether the shell will only wait for a program, and so can outlive its kill.
   */
  beginCommand(isProgram: boolean): void {
    const { enclosure, pid } = this.interpreter;
    this.scope = enclosure.watchCommand({ interpreter: pid });
    this.#runsProgram = isProgram;
  }

  /**
   * Kills the latest command's processes, and the shell too unless that was a program.
   *
   * @returns What a check then found.
   */
  killCommand(): Promise<Containment> {
    return this.#runsProgram ? this.scope.kill() : this.scope.killWithInterpreter();
  }

  /**
   * Reads the state of the idle shell, once after each command.
   *
   * @returns The folder, and the variables without cmd's hidden ones or the protocol's.
   * @throws {SessionProtocolError} When a script changed a variable that the protocol needs.
   */
  state(): ProcessState {
    const { finished } = this.control;
    if (this.#known?.finished === finished) return this.#known.state;
    const { cwd, variables } = this.#readState(this.interpreter.pid);
    for (const [name, value] of Object.entries(
      protocolVariables(this.interpreter.enclosure.folder),
    )) {
      if (findVariable(variables, name)?.[1] !== value) {
        throw new SessionProtocolError(
          phrase`A script changed ${verbatim(name)}, which is reserved on cmd`,
        );
      }
    }
    const visible = variables.filter(
      ([name]) => !name.startsWith("=") && !RESERVED_NAME.test(name),
    );
    this.#known = { finished, state: { cwd, variables: visible } };
    return this.#known.state;
  }

  /**
   * Reads one variable of the idle shell.
   *
   * @param name - Its name, in any case.
   * @returns Its value, if it has one.
   */
  getEnv(name: string): string | undefined {
    return findVariable(this.state().variables, name)?.[1];
  }

  /**
   * Makes UTF-8 the code page of the shell's own console, with which cmd reads batch files and writes.
   *
   * @returns A promise that resolves once it is set.
   * @throws {SessionProtocolError} When it could not be set.
   */
  async useUtf8(): Promise<void> {
    // chcp reads its input to the end, so it must not be given the shell's.
    const { code } = await this.control.run(`"${systemProgram("chcp.com")}" 65001 >nul <nul`);
    if (code !== 0)
      throw new SessionProtocolError(phrase`chcp 65001 failed with exit code ${code}`);
  }

  /**
   * Checks that batch files can run from the private folder. If not, cmd's complaint would pass for
   * the exit code of every command.
   *
   * @returns A promise that resolves once one has run.
   * @throws {SessionStartupError} When it did not.
   */
  async checkBatchFiles(): Promise<void> {
    if (await this.enter(".")) return;
    throw new SessionStartupError(
      phrase`cmd may not run batch files in ${this.interpreter.enclosure.folder}. If AppLocker or another policy blocks scripts there, point TEMP at a folder that it allows`,
    );
  }

  /**
   * Gets the shell ready for a statement, which must be the next thing it runs.
   *
   * @param statement - The statement.
   * @returns The command that runs it.
   */
  async stage(statement: Statement): Promise<string> {
    const { enclosure } = this.interpreter;
    const { folder } = enclosure;
    enclosure.repairFolder();
    // Without its variable, the helper's path would name some other file.
    this.state();
    if (statement.nonAscii) await sendUnicode(this.control, folder, statement.nonAscii);
    return `${await provideHelper(folder, "perform.cmd")} ${statement.line}`;
  }

  /**
   * Changes the folder, and the drive with it.
   *
   * @param path - The folder.
   * @returns Whether the shell is now there.
   */
  async enter(path: string): Promise<boolean> {
    return (await this.control.run(await this.stage(cdStatement(path)))).code === 0;
  }

  /**
   * Changes the folder, or fails.
   *
   * @param path - The folder.
   * @returns A promise that resolves once the shell is there.
   * @throws {SessionStateError} When cmd cannot enter it.
   */
  async chdir(path: string): Promise<void> {
    if (!(await this.enter(path)))
      throw new SessionStateError(phrase`cmd cannot enter the folder ${path}`);
  }

  /**
   * Sets or removes a variable, and reads it back.
   *
   * @param name - The variable.
   * @param value - Its new value, or undefined to remove it.
   * @returns A promise that resolves once it is set.
   * @throws {SessionStateError} When cmd did not take the value.
   */
  async setEnv(name: string, value: string | undefined): Promise<void> {
    await this.control.run(await this.stage(setStatement(name, value)));
    if (this.getEnv(name) !== value) {
      throw new SessionStateError(phrase`cmd did not set the variable ${name} as asked`);
    }
  }
}
