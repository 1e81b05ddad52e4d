import type { Environment, TerminalSize } from "@shell-next/core";
import { type CommandObserver, type CommandRequest, checkData } from "@shell-next/core/driver";
import type { MockDriver } from "../driver/mock-driver.js";
import type { ShellState } from "../driver/shell-state.js";
import type { MockContext, MockData, MockOutput, MockStep } from "../scenario/expectation.js";
import { type Coroutine, forever, type Wait } from "./coroutine.js";
import { InputPipe } from "./input-pipe.js";
import { InputReader } from "./input-reader.js";
import { OutputWriter } from "./output-writer.js";

/**
 * Passes data through a terminal.
 *
 * @param data - What was written or typed.
 * @returns The same bytes, with each line feed as CRLF.
 */
export function toCrlf(data: MockData): Buffer {
  return Buffer.from(Buffer.from(data).toString("latin1").replaceAll("\n", "\r\n"), "latin1");
}

/** Plays steps as one command: with its pipes, and its own view of the session's state. */
export class StepPlayer {
  readonly context: MockContext & { terminal: TerminalSize | undefined };
  readonly state: ShellState;
  readonly pipe: InputPipe;
  readonly reader: InputReader;
  readonly writer: OutputWriter;
  /** A wait that lets the app react to what has happened so far. */
  readonly turn: Wait;
  /** Whether output passes through a terminal that writes each line feed as CRLF. */
  cooked = false;
  readonly #driver: MockDriver;
  readonly #request: CommandRequest;

  /**
   * Copies the session's state for the command.
   *
   * @param driver - The session.
   * @param request - The command.
   * @param observer - Where it reports.
   */
  constructor(driver: MockDriver, request: CommandRequest, observer: CommandObserver) {
    const state = driver.state.fork();
    if (request.env) state.update(request.env);
    this.#driver = driver;
    this.#request = request;
    this.state = state;
    this.context = {
      command: request.command,
      session: driver.session,
      get cwd() {
        return state.cwd;
      },
      get env() {
        return state.env;
      },
      elevated: request.elevation !== undefined,
      targetIdentity: request.elevation?.targetIdentity,
      background: request.background,
      terminal: request.terminal,
    };
    this.turn = (resume) => driver.scenario.clock.soon(resume);
    this.pipe = new InputPipe(request.stdin);
    this.reader = new InputReader(this.pipe, driver.scenario, this.context);
    this.writer = new OutputWriter(observer, request.streams, this.turn);
  }

  /**
   * Plays steps, and lets the app react after each.
   *
   * @param steps - The steps.
   * @returns A coroutine that says whether the shell is still there.
   */
  *play(steps: readonly MockStep[] = []): Coroutine<boolean> {
    for (const [index, step] of steps.entries()) {
      if ("loseSession" in step) return false;
      this.reader.place = `at steps[${index}]`;
      yield* this.#step(step);
      yield this.turn;
    }
    return true;
  }

  /**
   * Writes output.
   *
   * @param output - The data, or what makes it.
   * @param stream - The stream that the command writes to.
   * @param label - The logical stream, which only a backend that has them shows.
   * @returns The coroutine.
   */
  emit(output: MockOutput, stream?: "stdout" | "stderr", label?: string): Coroutine {
    let data =
      typeof output === "function"
        ? checkData(output(this.context), "The output of a function")
        : output;
    if (this.cooked) data = toCrlf(data);
    return this.writer.write(
      stream,
      data,
      this.#driver.capabilities.logicalOutputStreams ? label : undefined,
    );
  }

  /**
   * Plays one step.
   *
   * @param step - The step.
   * @returns The coroutine.
   */
  *#step(step: Exclude<MockStep, { loseSession: true }>): Coroutine {
    if ("emit" in step) yield* this.emit(step.emit, step.stream, step.logicalStream);
    else if ("receive" in step) {
      const { receive, secret = false } = step;
      yield* receive instanceof RegExp
        ? this.reader.line(receive, secret)
        : this.reader.exactly(receive, secret);
    } else if ("receiveAny" in step) {
      yield* step.receiveAny === "send" ? this.reader.anySend() : this.reader.toEnd(true);
    } else if ("receiveEof" in step) yield* this.reader.toEnd(false);
    else if ("closeStdin" in step) this.pipe.close();
    else if ("advance" in step)
      yield (resume) => this.#driver.scenario.clock.schedule(step.advance, resume);
    else if ("hang" in step) yield forever;
    else if ("fault" in step) this.writer.injectFault(step.stream, step.fault);
    else if ("chdir" in step) this.#change(this.state.resolve(step.chdir), {});
    else this.#change(this.state.cwd, step.setEnv);
  }

  /**
   * Changes the command's state and, for a script in the shell itself, the session's. Options `cwd`
   * and `env` are undone when the command ends, and any change to them with it.
   *
   * @param cwd - The folder.
   * @param changes - The variables to change.
   */
  #change(cwd: string, changes: Environment): void {
    const { command, isolated, background, terminal, elevation, env = {} } = this.#request;
    const { state, capabilities } = this.#driver;
    this.state.cwd = cwd;
    this.state.update(changes);
    const apart = command.kind === "process" || isolated || background || terminal || elevation;
    if (apart || !capabilities.persistentSessionState) return;
    if (this.#request.cwd === undefined) state.cwd = cwd;
    state.update(
      Object.fromEntries(Object.entries(changes).filter(([name]) => !Object.hasOwn(env, name))),
    );
  }
}
