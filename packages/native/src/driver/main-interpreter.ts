import type { InterpreterProcess, Loss } from "./interpreter-process.js";

/**
 * The interpreter that holds a session's state, whose end breaks the session. A guarded command
 * suspends that rule while it runs, and names the interpreter that is to go on.
 */
export class MainInterpreter {
  /** Told of the end of the current interpreter, unless that is suspended. */
  onLoss: ((loss: Loss) => void) | undefined;
  #current: InterpreterProcess;
  #isSuspended = false;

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

  /** How the session lost its interpreter, if it has. */
  get loss(): Loss | undefined {
    return this.#isSuspended ? undefined : this.#current.loss;
  }

  /** Lets the current interpreter end without breaking the session, until `resume`. */
  suspend(): void {
    this.#isSuspended = true;
    this.#current.onLoss = undefined;
  }

  /**
   * Makes the session depend on an interpreter again. If that has ended, the loss is reported now.
   *
   * @param interpreter - The one from before `suspend`, or its successor.
   */
  resume(interpreter: InterpreterProcess): void {
    this.#isSuspended = false;
    this.#current = interpreter;
    interpreter.onLoss = (loss) => this.onLoss?.(loss);
    if (interpreter.loss) interpreter.onLoss(interpreter.loss);
  }
}
