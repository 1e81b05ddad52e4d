import type { Interpreter } from "@shell-next/native";

/** How a batch file or a program ended. */
export interface Completion {
  /** The true ERRORLEVEL, a signed 32-bit number. */
  readonly code: number;
  /** False when cmd abandoned the line, as it does after a syntax error in a batch file. */
  readonly returned: boolean;
}

/** The largest ERRORLEVEL: cmd keeps it in a signed 32-bit integer. */
const MAX_LEVEL: number = 2 ** 31 - 1;

/**
 * The lines that cmd reads from its standard input. Each is written only once cmd has answered the
 * one before, so at most one is ever waiting in the pipe.
 */
export class Control {
  /** How many commands have ended. Only they change what users can see of the shell's state. */
  finished: number = 0;
  readonly #interpreter: Interpreter;

  /**
   * Takes charge of an interpreter's input.
   *
   * @param interpreter - A cmd.exe that is waiting for a command.
   */
  constructor(interpreter: Interpreter) {
    this.#interpreter = interpreter;
  }

  /**
   * Has cmd expand some text, after any built-in commands.
   *
   * @param text - What to echo.
   * @param before - Commands to run first, each ending in `&`.
   * @returns What cmd echoed.
   */
  echo(text: string, before: string = ""): Promise<string> {
    return this.#interpreter.request((id) => `${before}${this.#reply(id, text)}\r\n`);
  }

  /**
   * Runs a batch file or a program, from an ERRORLEVEL of 0. The status is asked for on a line of its
   * own, which cmd reads only when it has left every batch file, however it left them.
   *
   * @param command - The command, with its redirections.
   * @returns How it ended.
   */
  async run(command: string): Promise<Completion> {
    let returned = false;
    let statusLine: string;
    const order = await this.#interpreter.request(
      (id) => {
        statusLine = this.#compare(id, 0);
        // Only a call of nothing, with its space, clears ERRORLEVEL and has no other effect.
        return `echo off& ${this.#reply(id, "read")}& (call )& ${command}& ${this.#reply(id, "returned")}\r\n`;
      },
      (body) => {
        if (body === "read") this.#interpreter.send(statusLine);
        returned ||= body === "returned";
        return body === "read" || body === "returned";
      },
    );
    this.finished++;
    return { code: await this.#findErrorLevel(order), returned };
  }

  /**
   * Finds ERRORLEVEL by comparisons, because a script can hide `%ERRORLEVEL%` behind a variable of
   * that name. The guesses move out from 0, so that common codes take the fewest.
   *
   * @param first - How it compared with 0.
   * @returns The level.
   */
  async #findErrorLevel(first: string): Promise<number> {
    let [low, high, guess, order] = [-MAX_LEVEL - 1, MAX_LEVEL, 0, first];
    while (order !== "equal") {
      if (order === "above") low = guess + 1;
      else high = guess - 1;
      if (low === high) return low;
      const middle = Math.floor((low + high) / 2);
      guess = low > 0 ? Math.min(middle, low * 2 - 1) : Math.max(middle, high * 2 + 1);
      order = await this.#interpreter.request((id) => this.#compare(id, guess));
    }
    return guess;
  }

  /**
   * Builds a comparison of ERRORLEVEL.
   *
   * @param id - The request's id.
   * @param level - What to compare it with; less than the largest level.
   * @returns The line.
   */
  #compare(id: number, level: number): string {
    const [above, equal, below] = ["above", "equal", "below"].map((word) => this.#reply(id, word));
    return `if errorlevel ${level + 1} (${above}) else (if errorlevel ${level} (${equal}) else (${below}))\r\n`;
  }

  /**
   * Builds the command that replies. A caret splits the token, so that a line which cmd echoes is not taken for one.
   *
   * @param id - The request's id.
   * @param body - The reply's body.
   * @returns The command.
   */
  #reply(id: number, body: string): string {
    const token = this.#interpreter.token.replace(/^./, "$&^");
    return `echo ${token}[${id}:${body}]${token}`;
  }
}
