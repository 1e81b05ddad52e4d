import type {
  Awaitable,
  CommandExit,
  CommandObserver,
  CommandRequest,
  Containment,
} from "@shell-next/core/driver";
import type { ProcessScope } from "@shell-next/core/platform";
import {
  type DialectCommand,
  escalate,
  type Interpreter,
  PipeTransport,
  type StreamPaths,
  TerminalTransport,
  type Transport,
} from "@shell-next/native";
import { ask, type Reply } from "../session/protocol.js";
import type { System, Watch } from "../system/system.js";
import { barredPrograms } from "../template/unescaped-programs.js";
import { wordOrder } from "./order.js";
import { readExit } from "./status.js";
import { ScriptTransport } from "./transport.js";

/** One script or program, from its request to the host until its processes are accounted for. */
export class PowerShellCommand implements DialectCommand {
  readonly transport: Transport;
  job: ProcessScope | undefined;
  readonly #interpreter: Interpreter;
  readonly #system: System;
  readonly #request: CommandRequest;
  readonly #observer: CommandObserver;
  #words: readonly string[] = [];
  #watch: Watch | undefined;
  #id = 0;
  #over = false;
  #stopping: Promise<Containment> | undefined;

  /**
   * Does no I/O.
   *
   * @param interpreter - The host's process.
   * @param system - The operating system's ways.
   * @param request - The command.
   * @param observer - Hears of its output.
   */
  constructor(
    interpreter: Interpreter,
    system: System,
    request: CommandRequest,
    observer: CommandObserver,
  ) {
    this.#interpreter = interpreter;
    this.#system = system;
    this.#request = request;
    this.#observer = observer;
    if (request.terminal) {
      this.transport = new TerminalTransport(request.terminal, request.stdin, observer);
    } else if (request.command.kind === "script") {
      this.transport = new ScriptTransport(interpreter, request, observer);
    } else {
      this.transport = new PipeTransport(interpreter.enclosure, request, observer);
    }
  }

  /**
   * Words what is to run.
   *
   * @returns A promise, if the program has to be looked for first.
   */
  prepare(): Awaitable<void> {
    const { command } = this.#request;
    // PowerShell drops a byte order mark from a file, but not from text.
    const words =
      command.kind === "script"
        ? [command.text.replace(/^\ufeff/, ""), barredPrograms(command)]
        : this.#system.wordProgram(this.#interpreter, command, this.#request);
    const keep = (planned: readonly string[]): void => {
      this.#words = planned;
    };
    return words instanceof Promise ? words.then(keep) : keep(words);
  }

  /**
   * Runs the command.
   *
   * @param paths - Its pipes.
   * @returns How it ended.
   */
  async execute(paths: StreamPaths): Promise<CommandExit> {
    const watch = this.#system.watch(this.#interpreter.enclosure);
    this.#watch = watch;
    const reply: Reply = await ask(
      this.#interpreter,
      wordOrder(this.#request, watch.mark, paths, this.#words),
      (id) => (this.#id = id),
      (pid) => this.#started(watch, pid),
    ).finally(() => (this.#over = true));
    return this.#stopping
      ? { ...readExit(reply), containment: await this.#stopping }
      : readExit(reply);
  }

  /**
   * Stops the pipeline, and then its processes.
   *
   * @param graceMs - How long they have.
   */
  softStop(graceMs: number): void {
    this.#stopping = this.#stop(graceMs).catch((error) => ({ contained: false, errors: [error] }));
  }

  /** Lets go of the scopes. */
  release(): void {
    this.#watch?.scope.release();
    this.job?.release();
  }

  /**
   * Hears that a background job runs, or that a command has its terminal.
   *
   * @param watch - The command's processes.
   * @param pid - The first of them.
   */
  #started(watch: Watch, pid: number): void {
    if (this.transport instanceof TerminalTransport) this.transport.start();
    if (!this.#request.background) return;
    this.job = watch.setApart(pid);
    this.#observer.detached();
  }

  /**
   * Ends the command.
   *
   * @param graceMs - How long it has.
   * @returns Whether a check found its processes gone.
   */
  async #stop(graceMs: number): Promise<Containment> {
    // Were a program ended before the host confirms this, the script would go on to its next line.
    await ask(this.#interpreter, ["stop", String(this.#id)]);
    // A job that was still starting is set apart meanwhile.
    const scope = (): ProcessScope => this.job ?? (this.#watch as Watch).scope;
    return escalate(
      {
        signal: (signal) => this.#system.interrupt(scope(), signal),
        isEmpty: () => scope().isEmpty(),
      },
      graceMs,
      () => this.#over,
    );
  }
}
