import type { InterpreterProcess, Loss } from "./interpreter-process.js";

/**
 * The interpreter that holds a session's state, whose end breaks the session. A guarded command
 * suspends that rule while it runs, and names the interpreter that is to go on.
 */
export class MainInterpreter {
  /** Told of the end of the current interpreter, unless that is suspended. */
  onLoss: ((loss: Loss) => void) | undefined;
  #current: InterpreterProcess;

  /**
   * Starts watching for the end of the first interpreter.
   *
   * @param first - The interpreter that the session opened with.
   */
  constructor(first: InterpreterProcess) {
    this.#current = first;
    this.resume(first);
  }

  /** The interpreter, which may have ended. */
  get current(): InterpreterProcess {
    return this.#current;
  }

  /** Lets the current interpreter end without breaking the session, until `resume`. */
  suspend(): void {
    this.#current.onLoss = undefined;
  }

  /**
   * Makes the session depend on an interpreter again.
   *
   * @param interpreter - The one from before `suspend`, or its successor.
   */
  resume(interpreter: InterpreterProcess): void {
    this.#current = interpreter;
    interpreter.onLoss = (loss) => this.onLoss?.(loss);
  }
}
