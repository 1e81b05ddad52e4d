import type { Environment, TerminalSize } from "@shell-next/core";
import type { CommandRequest } from "@shell-next/core/driver";
import { checkData } from "@shell-next/core/internal";
import type { MockShell } from "../driver/mock-shell.js";
import type { ShellState } from "../driver/shell-state.js";
import type { Bindings } from "../placeholders/bindings.js";
import { hasPlaceholder } from "../placeholders/placeholder.js";
import type { MockContext, MockData, MockOutput, MockStep } from "../scenario/expectation.js";
import { type Coroutine, forever, type Wait } from "./coroutine.js";
import { InputPipe } from "./input-pipe.js";
import { InputReader } from "./input-reader.js";
import { type OutputObserver, OutputWriter } from "./output-writer.js";

/** The step that ends the shell. */
export type ShellExit = Extract<MockStep, { loseSession: true }>;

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
  readonly bindings: Bindings;
  readonly pipe: InputPipe;
  readonly reader: InputReader;
  readonly writer: OutputWriter;
  /** A wait that lets the app react to what has happened so far. */
  readonly turn: Wait;
  /** Whether output passes through a terminal that writes each line feed as CRLF. */
  cooked = false;
  readonly #shell: MockShell;
  readonly #request: CommandRequest;
  /** The variables that its steps have changed. */
  #changes: Environment = {};

  /**
   * Copies the session's state for the command.
   *
   * @param shell - The session.
   * @param request - The command.
   * @param observer - Where it reports.
   * @param bindings - Its values for placeholders.
   */
  constructor(
    shell: MockShell,
    request: CommandRequest,
    observer: OutputObserver,
    bindings: Bindings,
  ) {
    this.bindings = bindings;
    const state = shell.state.fork();
    if (request.env) state.update(request.env);
    this.#shell = shell;
    this.#request = request;
    this.state = state;
    this.context = {
      command: request.command,
      session: shell.session.number,
      get cwd() {
        return state.cwd;
      },
      get env() {
        return state.env;
      },
      elevated: request.elevation !== undefined,
      targetIdentity: request.elevation?.targetIdentity,
      background: request.background,
      guarded: request.guarded,
      terminal: request.terminal,
    };
    this.turn = (resume) => shell.scenario.clock.soon(resume);
    this.pipe = new InputPipe(request.stdin);
    this.reader = new InputReader(this.pipe, shell.scenario, this.context, bindings);
    this.writer = new OutputWriter(observer, request.streams, this.turn);
  }

  /**
   * Plays steps, and lets the app react after each.
   *
   * @param steps - The steps.
   * @returns A coroutine that gives the `loseSession` step that cut them short, if any.
   */
  *play(steps: readonly MockStep[] = []): Coroutine<ShellExit | undefined> {
    for (const [index, step] of steps.entries()) {
      if ("loseSession" in step) return step;
      this.reader.place = `at steps[${index}]`;
      yield* this.#step(step);
      yield this.turn;
    }
    return undefined;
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
    data = this.bindings.fillData(data);
    if (this.cooked) data = toCrlf(data);
    return this.writer.write(
      stream,
      data,
      this.#shell.capabilities.logicalOutputStreams ? label : undefined,
    );
  }

  /**
   * Copies the command's changes to the session. Options `cwd` and `env` are undone when a command ends,
   * and any change to them with it.
   */
  keepState(): void {
    const { cwd, env = {} } = this.#request;
    const lasting = Object.entries(this.#changes).filter(([name]) => !Object.hasOwn(env, name));
    if (cwd === undefined) this.#shell.state.cwd = this.state.cwd;
    if (lasting.length > 0) this.#shell.state.update(Object.fromEntries(lasting));
  }

  /**
   * Plays one step.
   *
   * @param step - The step.
   * @returns The coroutine.
   */
  *#step(step: Exclude<MockStep, ShellExit>): Coroutine {
    if ("emit" in step) yield* this.emit(step.emit, step.stream, step.logicalStream);
    else if ("receive" in step) {
      const { receive, secret = false } = step;
      if (receive instanceof RegExp) yield* this.reader.line(receive, secret);
      else if (hasPlaceholder(Buffer.from(receive).toString()))
        yield* this.reader.template(receive, secret, step);
      else yield* this.reader.exactly(receive, secret);
    } else if ("receiveAny" in step) {
      yield* step.receiveAny === "send" ? this.reader.anySend() : this.reader.toEnd(true);
    } else if ("receiveEof" in step) yield* this.reader.toEnd(false);
    else if ("closeStdin" in step) this.pipe.close();
    else if ("receiveSignal" in step) yield* this.reader.control(step.receiveSignal);
    else if ("receiveDetach" in step) yield* this.reader.control("detach");
    else if ("advance" in step)
      yield (resume) => this.#shell.scenario.clock.delay(step.advance, resume);
    else if ("progress" in step) this.#request.transfer?.progress(step.progress);
    else if ("hang" in step) yield forever;
    else if ("fault" in step) this.writer.injectFault(step.stream, step.fault);
    else if ("chdir" in step) this.state.cwd = this.state.resolve(this.bindings.fill(step.chdir));
    else {
      const changes = this.bindings.fillEnvironment(step.setEnv);
      this.state.update(changes);
      this.#changes = { ...this.#changes, ...changes };
    }
  }
}
